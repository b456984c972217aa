"""The candidates that a second reader could settle, each with the person's words behind it."""

import json
from typing import NamedTuple

from culi_learn.cards.holds import DOUBTS
from culi_learn.signals.window import Window
from culi_learn.store.card import Card, Evidence, Origin
from culi_learn.store.database import Database

_MOST_TURNS = 3
_CHARS_AROUND = 400  # of the turn, on each side of the quote


class Doubt(NamedTuple):
    card: Card
    said: list[str]

    def as_json(self) -> dict[str, object]:
        return {"id": self.card.id, "text": self.card.text, "said": self.said}


def waiting(db: Database) -> list[Doubt]:
    """A card on which the reader was silent is asked about again only once it is said again."""
    candidates = db.cards.find(status="candidate", origin=Origin.MINED)
    found = [doubt_about(db, card) for card in candidates]
    unanswered = db.runs.unanswered.get()
    return [doubt for doubt in found if doubt and unanswered.get(doubt.card.id) != len(doubt.said)]


def doubt_about(db: Database, card: Card | None) -> Doubt | None:
    """None also if its words have been purged, forgotten or ignored."""
    if card is None or card.status != "candidate" or card.kind == "fix":
        return None
    if card.hold and card.hold not in DOUBTS:
        return None
    said = [_turn_around(db, item) for item in db.evidence.of(card.id) if item.source == "typed"]
    distinct = list(dict.fromkeys(filter(None, said)))
    if not distinct:
        return None
    return Doubt(card, distinct[-_MOST_TURNS:])


def _turn_around(db: Database, evidence: Evidence) -> str:
    body = db.windows.body_of(evidence.window)
    if not body:
        return ""
    said = Window(**json.loads(body)).said
    start = said.find(evidence.quote)
    if start < 0:  # the quote spans a part that was cut out
        return evidence.quote
    return said[max(0, start - _CHARS_AROUND) : start + len(evidence.quote) + _CHARS_AROUND]
