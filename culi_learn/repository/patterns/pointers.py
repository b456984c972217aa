"""Pattern cards. There is one to a branch and file, and its evidence quotes the file's path."""

import time
from collections.abc import Iterable
from dataclasses import replace

from culi_learn.cards import creation
from culi_learn.cards.lifecycle import set_status
from culi_learn.repository.patterns import phrases
from culi_learn.run import Run
from culi_learn.store.card import Card, Evidence, Origin, Status
from culi_learn.store.database import Database

_LIVE = ("active", "candidate")
_CONFIDENCE = 0.7


def live(db: Database, project: str | None = None) -> list[Card]:
    """Of one project, or of all."""
    cards = db.cards.find(project=project, origin=Origin.PATTERN)
    return [card for card in cards if card.status in _LIVE]


def by_path(db: Database, cards: Iterable[Card], branch: str) -> dict[str, Card]:
    """Those of the cards that point to a branch, each under the path of its file."""
    found = {}
    for card in cards:
        if card.qualifier == branch:
            found[_path_of(db, card)] = card
    return found


def _path_of(db: Database, card: Card) -> str:
    evidence = db.evidence.of(card.id)
    if not evidence:
        return ""
    return evidence[0].quote


def retire(db: Database, cards: Iterable[Card]) -> int:
    """Return how many were still live."""
    retired = 0
    with db.transaction():
        for card in cards:
            # Read again: the person may have rejected or forgotten it meanwhile.
            current = db.cards.get(card.id)
            if current and current.status in _LIVE:
                set_status(db, current, "retired")
                retired += 1
    return retired


def store(run: Run, project: str, branch: str, found: dict[str, str], seen: Iterable[str]) -> None:
    """`found` has a phrase for some paths in `seen`. Cards about the others are out of date."""
    db = run.db
    now = time.time()
    known = by_path(db, db.cards.find(project=project, origin=Origin.PATTERN), branch)

    stale = []
    for path in seen:
        if path in known and path not in found and not known[path].stated:
            stale.append(known[path])
    run.summary.retired += retire(db, stale)

    for path, phrase in found.items():
        text = phrases.card_text(phrase, branch, path)
        hold = phrases.hold_for(branch, path)
        status: Status = "active"
        if hold or run.settings.review_first:
            status = "candidate"
        card = known.get(path)
        if card is None:
            draft = Card(
                text,
                kind="pattern",
                project=project,
                qualifier=branch,
                status=status,
                confidence=_CONFIDENCE,
                origin=Origin.PATTERN,
                hold=hold,
                id=creation.unused_id(db, project, text),
                said_at=now,
            )
            creation.create(db, draft, [Evidence(path, f"branch {branch}", now, "pasted")])
            run.summary.patterns += 1
        elif card.status == "retired":
            db.cards.save(replace(card, text=text, status=status, changed_at=now, renewed_at=now))
            run.summary.patterns += 1
        else:  # the first wording stands, so that running sessions are not told again
            db.cards.save(replace(card, renewed_at=now))
