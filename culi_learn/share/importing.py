"""Turn the entries of a file or a folder into cards."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from culi_learn.cards import scopes
from culi_learn.cards.admission import Intake
from culi_learn.cards.dictation import card_text
from culi_learn.hosts.registry import in_agents_shell
from culi_learn.language.programming import LANGUAGES
from culi_learn.privacy.checkout import EVERYWHERE, Checkout, all_checkouts, checkout_at
from culi_learn.privacy.consent import require_not_ignored
from culi_learn.share import in_files, sources
from culi_learn.share.card_file import Entry
from culi_learn.share.sources import Skipped
from culi_learn.store.card import Card, Origin
from culi_learn.store.database import Database
from culi_learn.system.config import Settings
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home, is_within
from culi_learn.system.text import one_line


@dataclass
class Imported:
    added: list[Card] = field(default_factory=list)
    known: int = 0
    skipped: list[Skipped] = field(default_factory=list)


def import_from(
    home: Home, db: Database, settings: Settings, path: Path, *, everywhere: bool
) -> Imported:
    """Into the working directory's project, unless a card names another scope."""
    require_not_ignored(home, db, str(path.resolve()))
    found = sources.find(path, everywhere=everywhere)
    here = checkout_at(home, db, ".")
    others = list(all_checkouts(home, db))
    needs_review = settings.review_first or in_agents_shell()

    result = Imported(skipped=list(found.skipped))
    with db.transaction():
        intake = Intake(db)
        for where, entry in found.entries:
            for scope in entry.scopes:
                try:
                    draft = _draft(entry, one_line(scope), here, others)
                except (UsageError, ValueError) as error:
                    result.skipped.append(Skipped(where, str(error).rstrip(".")))
                    continue
                if entry.active and draft.project == here.project and not needs_review:
                    draft = replace(draft, status="active")
                outcome, card = intake.admit(draft)
                if outcome == "added":
                    result.added.append(card)
                elif outcome == "known":
                    result.known += 1
                else:
                    result.skipped.append(Skipped(where, f"you rejected it as {card.id}"))
    _note_loaded(db, path, here)
    return result


def _note_loaded(db: Database, path: Path, here: Checkout) -> None:
    """A host that loads the imported file needs no hook to tell it the same."""
    folder = os.path.realpath(path.absolute().parent)
    if is_within(folder, here.folder):
        in_files.record(db, replace(here, folder=folder))
    in_files.record(db, here)
    in_files.record(db, EVERYWHERE)


def _draft(entry: Entry, written_scope: str, here: Checkout, others: list[Checkout]) -> Card:
    text = card_text(entry.text)
    named = _parse_scope(written_scope)
    if named.scope in ("global", "language"):
        project = ""
    elif named.repository:
        project = _project_named(named.repository, here, others)
    else:
        project = here.project
    return Card(
        text,
        kind=entry.kind,
        scope=named.scope,
        project=project,
        qualifier=named.qualifier,
        origin=Origin.IMPORT,
    )


def _parse_scope(written: str) -> scopes.NamedScope:
    try:
        return scopes.parse(written, in_file=True)
    except scopes.UnknownLanguage as error:
        why = f"its language `{error.name}` is not one of {', '.join(LANGUAGES)}"
    except scopes.UnknownScope:
        spellings = "global, project, lang:X, repo:NAME and branch:REPO@GLOB"
        why = f"its scope `{written}` is none of {spellings}"
    raise ValueError(why)


def _project_named(name: str, here: Checkout, others: list[Checkout]) -> str:
    if _is_named(here, name):
        return here.project
    matching = [checkout for checkout in others if _is_named(checkout, name)]
    if len(matching) != 1:
        raise ValueError(f"it is for the repository `{name}`. Run the import there")
    return matching[0].project


def _is_named(checkout: Checkout, name: str) -> bool:
    """By its name, with or without its owner's, or by its folder's."""
    full_name = checkout.place.name
    names = (full_name, full_name.rpartition("/")[2], os.path.basename(checkout.place.root))
    return name.casefold() in map(str.casefold, names)
