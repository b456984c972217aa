"""Turn imported entries into cards."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from culi_learn.cards.admission import Intake
from culi_learn.cards.dictation import card_text
from culi_learn.language.programming import LANGUAGES
from culi_learn.privacy.checkout import EVERYWHERE, Checkout
from culi_learn.share import in_files
from culi_learn.share.sources import Found
from culi_learn.store.card import Card, Origin
from culi_learn.store.database import Database
from culi_learn.system.errors import UsageError
from culi_learn.system.home import is_within
from culi_learn.system.text import one_line

_LANGUAGE_NAMES = {"golang": "go", "py": "python", "js": "javascript", "node": "javascript"}
_LANGUAGE_NAMES |= {"ts": "typescript", "csharp": "c#", "cpp": "c++"}


@dataclass
class Imported:
    added: list[Card] = field(default_factory=list)
    known: int = 0
    skipped: list[tuple[str, str]] = field(default_factory=list)


def store(
    db: Database, found: Found, here: Checkout, others: list[Checkout], *, review_first: bool
) -> Imported:
    result = Imported(skipped=list(found.skipped))
    with db.transaction():
        intake = Intake(db)
        for where, entry in found.entries:
            for scope in entry.scopes:
                try:
                    draft = Card(card_text(entry.text), entry.kind, origin=Origin.IMPORT)
                    draft = _scoped(draft, one_line(scope), here, others)
                except (UsageError, ValueError) as error:
                    result.skipped.append((where, str(error).rstrip(".")))
                    continue
                if entry.active and draft.project == here.project and not review_first:
                    draft = replace(draft, status="active")
                outcome, card = intake.admit(draft)
                if outcome == "added":
                    result.added.append(card)
                elif outcome == "known":
                    result.known += 1
                else:
                    result.skipped.append((where, f"you rejected it as {card.id}"))
    return result


def note_loaded(db: Database, path: Path, here: Checkout) -> None:
    """A host that loads the imported file needs no hook to tell it the same."""
    folder = os.path.realpath(path.absolute().parent)
    below = [replace(here, folder=folder)] if is_within(folder, here.folder) else []
    for checkout in (*below, here, EVERYWHERE):
        in_files.record(db, checkout)


def _scoped(card: Card, written: str, here: Checkout, others: list[Checkout]) -> Card:
    word, _, value = (part.strip() for part in written.partition(":"))
    match word.lower(), bool(value):
        case "global", False:
            return replace(card, scope="global")
        case "project", False:
            return replace(card, project=here.project)
        case "repo", True:
            return replace(card, project=_project(value, here, others))
        case "lang", True:
            language = _LANGUAGE_NAMES.get(value.lower(), value.lower())
            if language not in LANGUAGES:
                raise ValueError(f"its language `{value}` is not one of {', '.join(LANGUAGES)}")
            return replace(card, scope="language", qualifier=language)
        case "branch", True if value.partition("@")[2]:
            name, _, glob = value.partition("@")
            project = _project(name, here, others) if name else here.project
            return replace(card, scope="branch", project=project, qualifier=glob)
    raise ValueError(
        f"its scope `{written}` is none of global, project, lang:X, repo:NAME and branch:REPO@GLOB"
    )


def _project(name: str, here: Checkout, others: list[Checkout]) -> str:
    for checkouts in ([here], others):
        if len(named := [c for c in checkouts if name.casefold() in _names(c)]) == 1:
            return named[0].project
    raise ValueError(f"it is for the repository `{name}`. Run the import there")


def _names(checkout: Checkout) -> set[str]:
    name = checkout.place.name.casefold()
    return {name, name.rpartition("/")[2], os.path.basename(checkout.place.root).casefold()}
