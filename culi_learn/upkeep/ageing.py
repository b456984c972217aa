"""Free housekeeping: decay, expiry and purging, at most once a day."""

import time
from dataclasses import replace

from culi_learn.cards.clock import DAY_SECS
from culi_learn.cards.lifecycle import set_status
from culi_learn.privacy import retention
from culi_learn.run import Run
from culi_learn.store.card import Card
from culi_learn.store.database import Database

_CANDIDATE_SECS = 30 * DAY_SECS
_GRACE_SECS = 14 * DAY_SECS
_HALF_LIFE_SECS = 120 * DAY_SECS
_LEAST_CONFIDENCE = 0.4
_FADED = "It faded for want of new evidence."
_EXPIRED = "It expired after 30 days without new evidence."


def age_if_due(run: Run) -> None:
    db = run.db
    now = time.time()
    with db.transaction():
        last = db.runs.upkeep_at.get()
        if last > now:
            _take_back(db, last, now)
            last = now
        elif now - last < DAY_SECS:
            return

        for card in _cards_that_fade(db):
            card = _fade(db, card, start=last, end=now)
            is_past_grace = now > card.renewed_at + _GRACE_SECS
            if is_past_grace and card.confidence < _LEAST_CONFIDENCE:
                _retire(run, card, _FADED)
        for card in db.cards.find(status="candidate"):
            if card.renewed_at < now - _CANDIDATE_SECS:
                _retire(run, card, _EXPIRED)
        retention.purge(run.home, db)
        db.runs.upkeep_at.set(now)


def _take_back(db: Database, last: float, now: float) -> None:
    """The clock was ahead at the last upkeep. Undo what only that time did to the cards."""
    for card in _cards_that_fade(db):
        _fade(db, card, start=last, end=now)
    for card in db.cards.find(status="retired"):
        was_retired_in_the_future = card.changed_at > now
        if card.replaced_by or not was_retired_in_the_future:
            continue
        if card.note == _FADED:
            card = _fade(db, card, start=card.changed_at, end=now)
            set_status(db, replace(card, note=""), "active")
        elif card.note == _EXPIRED:
            set_status(db, replace(card, note=""), "candidate")


def _cards_that_fade(db: Database) -> list[Card]:
    active = db.cards.find(status="active")
    return [card for card in active if not card.stated and card.kind != "pattern"]


def _fade(db: Database, card: Card, *, start: float, end: float) -> Card:
    """Store the card as it is after the time between `start` and `end`, which may run backwards."""
    fades_from = card.renewed_at + _GRACE_SECS
    idle_secs = max(end, fades_from) - max(start, fades_from)
    if not idle_secs:
        return card
    confidence = card.confidence * 0.5 ** (idle_secs / _HALF_LIFE_SECS)
    return db.cards.save(replace(card, confidence=min(1.0, round(confidence, 4))))


def _retire(run: Run, card: Card, why: str) -> None:
    set_status(run.db, replace(card, note=why), "retired")
    run.summary.retired += 1
