"""Cards that ask for a file or a task which the repository has lost."""

import os
import posixpath
import re
from collections import defaultdict

from culi_learn.language.mentions import paths_in
from culi_learn.language.stance import clauses
from culi_learn.language.words import sentences
from culi_learn.store.card import Card
from culi_learn.store.database import Database
from culi_learn.store.proposals import Proposal
from culi_learn.system.errors import CuliError
from culi_learn.system.git import Git
from culi_learn.upkeep.tidy.losses import Losses, Task

_TASK = re.compile(r"\b(make|just|npm|pnpm|yarn|bun)(?: run)? (\w(?:[\w:-]*\w)?)")
_MANIFESTS = {"make": "Makefile", "just": "justfile"}
_WENT = "(?:gone|removed|deleted|moved|renamed|replaced|migrated)"
_AUXILIARY = "(?:is|are|was|were|has|have|been|got|now)"


def find(db: Database, cards: list[Card]) -> list[Proposal]:
    by_project: dict[str, list[Card]] = defaultdict(list)
    for card in cards:
        if card.scope in ("project", "dir"):
            by_project[card.project].append(card)
    found = []
    for project, own in by_project.items():
        root = db.projects.checkout_of(project)
        if not root or not os.path.exists(os.path.join(root, ".git")):
            continue
        try:
            found += _stale_in(Losses(Git.at(root)), own)
        except (CuliError, OSError):
            continue  # with no history to read, nothing is known to be gone
    return found


def _stale_in(losses: Losses, cards: list[Card]) -> list[Proposal]:
    paths = {card.id: _paths_asked_for(card) for card in cards}
    deleted_at = losses.deleted({path for named in paths.values() for path in named})
    found = []
    for card in cards:
        gone = [path for path in paths[card.id] if _went_since(card, deleted_at.get(path))]
        for command in _TASK.finditer(card.text):
            task = Task(_MANIFESTS.get(command[1], "package.json"), command[2])
            if _is_asked_for(command[0], card.text) and losses.has_lost(task):
                gone.append(command[0])
        if gone:
            found.append(Proposal("stale", card.id, missing=gone[0]))
    return found


def _went_since(card: Card, deleted_at: float | None) -> bool:
    """Who names a file after it went knows that it did. An import has no time."""
    return deleted_at is not None and card.said_at < deleted_at


def _paths_asked_for(card: Card) -> list[str]:
    found = []
    if card.folder:
        found.append(card.folder)
    for path in paths_in(card.text):
        is_a_glob = not set("*{").isdisjoint(path)
        if is_a_glob or path not in card.text or not _is_asked_for(path, card.text):
            continue
        inside = posixpath.normpath(path)
        if not inside.startswith(("..", "/")) and inside != ".":
            found.append(inside)
    return found


def _is_asked_for(name: str, text: str) -> bool:
    """Whether it comes before any clause that refuses. A ban may follow its subject, as in
    "old.py must not return", and may go on over commas."""
    if _is_said_to_be_gone(name, text):
        return False
    for sentence in sentences(text):
        for asks_for, refuses in clauses(sentence):
            if refuses:
                break
            if name.casefold() in asks_for:
                return True
    return False


def _is_said_to_be_gone(name: str, text: str) -> bool:
    """The time cannot show this for an import, or if the deletion was committed after the card."""
    named = rf"`?{re.escape(name)}/?`?"
    as_subject = rf"{named} (?:{_AUXILIARY} )*{_WENT}\b"
    as_object = rf"\b{_WENT} (?:from |out of )?{named}"
    return re.search(f"{as_subject}|{as_object}", text, re.IGNORECASE) is not None
