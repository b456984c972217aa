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


def path_of(db: Database, card: Card) -> str:
    return next((evidence.quote for evidence in db.evidence.of(card.id)), "")


def retire(db: Database, cards: Iterable[Card]) -> int:
    with db.transaction():
        # Read again: the person may have rejected or forgotten one meanwhile.
        current = filter(None, (db.cards.get(card.id) for card in cards))
        still = [card for card in current if card.status in _LIVE]
        return len([set_status(db, card, "retired") for card in still])


def store(run: Run, project: str, branch: str, found: dict[str, str], seen: Iterable[str]) -> None:
    """`found` has a phrase for some paths in `seen`. Cards about the others are out of date."""
    db, now = run.db, time.time()
    cards = db.cards.find(project=project, origin=Origin.PATTERN)
    known = {path_of(db, card): card for card in cards if card.qualifier == branch}
    stale = (known[path] for path in seen if path in known and path not in found)
    run.summary.retired += retire(db, (card for card in stale if not card.stated))
    for path, phrase in found.items():
        text, hold = phrases.card_text(phrase, branch, path), phrases.hold_for(branch, path)
        status: Status = "candidate" if hold or run.settings.review_first else "active"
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
