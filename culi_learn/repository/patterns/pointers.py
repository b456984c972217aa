"""Pattern cards. There is one to a branch and file, and its evidence quotes the file's path."""

import time
from collections.abc import Iterable
from dataclasses import replace

from culi_learn.cards import table
from culi_learn.cards.lifecycle import set_status
from culi_learn.repository.patterns import phrases
from culi_learn.run import Run
from culi_learn.store.card import Card, Evidence, Status
from culi_learn.store.database import Database

ORIGIN = "pattern"
LIVE = f"origin = '{ORIGIN}' AND status IN ('active', 'candidate')"
_CONFIDENCE = 0.7


def live(db: Database, project: str) -> list[Card]:
    return table.select(db, f"project = ? AND {LIVE}", project)


def path_of(db: Database, card: Card) -> str:
    return next((evidence.quote for evidence in table.evidence_of(db, card.id)), "")


def retire(db: Database, cards: Iterable[Card]) -> int:
    with db.transaction():
        # Read again: the person may have rejected or forgotten one meanwhile.
        still = [c for card in cards for c in table.select(db, f"id = ? AND {LIVE}", card.id)]
        return len([set_status(db, card, "retired") for card in still])


def store(run: Run, project: str, branch: str, found: dict[str, str], seen: Iterable[str]) -> None:
    """`found` has a phrase for some paths in `seen`. Cards about the others are out of date."""
    db, now = run.db, time.time()
    cards = table.select(
        db, "project = ? AND origin = ? AND qualifier = ?", project, ORIGIN, branch
    )
    known = {path_of(db, card): card for card in cards}
    stale = (known[path] for path in seen if path in known and path not in found)
    run.summary.retired += retire(db, (card for card in stale if not card.stated))
    for path, phrase in found.items():
        text, hold = phrases.card_text(phrase, branch, path), phrases.hold_for(branch, path)
        status: Status = "candidate" if hold or run.settings.review_first else "active"
        card = known.get(path)
        if card is None:
            card = Card(text, "pattern", "project", project, branch, status, _CONFIDENCE)
            card = replace(card, id=table.unused_id(db, project, text), origin=ORIGIN, hold=hold)
            table.save(
                db, replace(card, created_at=now, changed_at=now, renewed_at=now, said_at=now)
            )
            table.add_evidence(db, card.id, Evidence(path, f"branch {branch}", now, "pasted"))
            run.summary.patterns += 1
        elif card.status == "retired":
            table.save(db, replace(card, text=text, status=status, changed_at=now, renewed_at=now))
            run.summary.patterns += 1
        else:  # the first wording stands, so that running sessions are not told again
            table.save(db, replace(card, renewed_at=now))
