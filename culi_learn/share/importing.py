"""Turn the entries of a file or a folder into cards."""

import os
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from culi_learn.cards.admission import Intake, id_of
from culi_learn.cards.dictation import card_text
from culi_learn.hosts.registry import in_agents_shell
from culi_learn.privacy.checkout import EVERYWHERE, Checkout, all_checkouts, checkout_at
from culi_learn.privacy.consent import require_not_ignored
from culi_learn.redaction.redact import redact
from culi_learn.share import card_file, earlier_imports, folder_history, in_files, sources
from culi_learn.share.card_file import Entry
from culi_learn.share.earlier_imports import Draft
from culi_learn.share.sources import Skipped
from culi_learn.share.team import folder as team_folder
from culi_learn.store.card import Card, Origin
from culi_learn.store.database import Database
from culi_learn.system.config import Settings
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from culi_learn.system.paths import is_within
from culi_learn.system.text import one_line


@dataclass
class Imported:
    added: list[Card] = field(default_factory=list)
    known: int = 0
    placed: list[Card] = field(default_factory=list)  # known ones that got a folder or triggers
    skipped: list[Skipped] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    has_team_files: bool = False


def import_from(
    home: Home, db: Database, settings: Settings, path: Path, *, everywhere: bool
) -> Imported:
    """Into the working directory's project, unless a card names another scope."""
    require_not_ignored(home, db, str(path.resolve()))
    here = checkout_at(home, db, ".")
    found = sources.find(path, here.folder, everywhere=everywhere)
    is_the_teams = _leave_out_team_files(db, here, found)
    others = list(all_checkouts(home, db))
    needs_review = settings.review_first or in_agents_shell()

    result = Imported(skipped=list(found.skipped), passed_over=found.passed_over)
    result.has_team_files = is_the_teams
    drafts = []
    for where, entry in found.entries:
        for scope in entry.scopes:
            try:
                card = _draft(entry, one_line(scope), here, others)
            except (UsageError, ValueError) as error:
                result.skipped.append(Skipped(where, str(error).rstrip(".")))
                continue
            if entry.active and card.project == here.project and not needs_review:
                card = replace(card, status="active")
            drafts.append(Draft(where, card, _former_id(entry, card), entry.former_text))

    with db.transaction():
        if not in_agents_shell():  # narrowing a card would take it from most sessions
            result.placed = earlier_imports.give_places(db, here, drafts)
        _admit(db, drafts, result)
        _note_folders(db, here, found)
    order = {where: at for at, (where, _) in enumerate(found.entries)}
    result.skipped.sort(key=lambda skipped: order.get(skipped.where, -1))
    _note_loaded(db, path, here, [draft.card for draft in drafts])
    return result


def _leave_out_team_files(db: Database, here: Checkout, found: sources.Found) -> bool:
    """Once the person has joined, a copy would only go stale. Returns whether there are any."""
    shared = os.path.join(here.folder, team_folder.NAME)
    theirs = {where for where, _ in found.entries if is_within(os.path.realpath(where), shared)}
    if db.teams.is_joined(here.project):
        found.entries = [(where, entry) for where, entry in found.entries if where not in theirs]
    return bool(theirs)


def _note_folders(db: Database, here: Checkout, found: sources.Found) -> None:
    """So that no export puts a card back after its folder's owner has removed it."""
    texts_by_folder = defaultdict(list)
    for where, entry in found.entries:
        if os.path.isfile(where):  # a bullet's place has its line
            texts_by_folder[Path(os.path.abspath(where)).parent].append(entry.text)
    for folder, texts in texts_by_folder.items():
        folder_history.note_imported(db, here.project, folder, texts)


def _former_id(entry: Entry, card: Card) -> str:
    text = one_line(redact(entry.former_text)) or card.text
    if card.scope == "dir" and entry.former_text:
        return id_of(replace(card, text=text, scope="project", qualifier=""))
    return id_of(replace(card, text=text))


def _admit(db: Database, drafts: list[Draft], result: Imported) -> None:
    intake = Intake(db)
    for draft in drafts:
        outcome, card = intake.admit(draft.card, draft.former_id, draft.bare_text)
        if outcome == "added":
            result.added.append(card)
        elif outcome == "known":
            result.known += 1
        else:
            result.skipped.append(Skipped(draft.where, f"you rejected it as {card.id}"))


def _note_loaded(db: Database, path: Path, here: Checkout, cards: list[Card]) -> None:
    """A host that loads the imported file needs no hook to tell it the same.

    A nested file is noted for its own folder, since a session that starts above it is without it.
    """
    folders = {os.path.realpath(path.absolute().parent)}
    for card in cards:
        if card.scope == "dir" and card.project == here.project:
            folders.add(os.path.join(here.folder, *card.qualifier.split("/")))
    for folder in sorted(folders):
        if is_within(folder, here.folder):
            in_files.record(db, replace(here, folder=folder))
    in_files.record(db, here)
    in_files.record(db, EVERYWHERE)


def _draft(entry: Entry, written_scope: str, here: Checkout, others: list[Checkout]) -> Card:
    text = card_text(entry.text)
    named = card_file.parse_scope(written_scope)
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
        triggers=entry.triggers,
        placed_by=entry.placed_by,
        pinned=entry.pinned,
    )


def _project_named(name: str, here: Checkout, others: list[Checkout]) -> str:
    if _is_named(here, name):
        return here.project
    matching = [checkout for checkout in others if _is_named(checkout, name)]
    if len(matching) != 1:
        raise ValueError(
            f"it is for the repository `{name}`. Run the import there, or move all projects' "
            "cards, cloned or not, with `culi backup` and `culi restore`"
        )
    return matching[0].project


def _is_named(checkout: Checkout, name: str) -> bool:
    """By its name, with or without its owner's, or by its folder's."""
    full_name = checkout.place.name
    names = (full_name, full_name.rpartition("/")[2], os.path.basename(checkout.place.root))
    return name.casefold() in map(str.casefold, names)
