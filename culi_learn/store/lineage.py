"""What a restore needs to know of a card: where it began, and when each part last changed."""

import math
import time
from typing import Literal, NamedTuple

from culi_learn.store.card import Card
from culi_learn.store.connection import Table
from culi_learn.store.triggers import PlacedBy

Part = Literal["wording", "scope", "standing", "shadow", "placing", "pin", "check"]

# The fields that change together. A card's check is in a table of its own.
FIELDS: dict[Part, tuple[str, ...]] = {
    "wording": ("text", "kind", "origin", "failed", "worked", "failure", "drafted_check"),
    "scope": ("scope", "qualifier", "project"),
    "standing": ("status", "stated", "hold", "note", "offers_guard", "replaced_by"),
    "shadow": ("overrides",),
    "placing": ("placed_by", "triggers"),
    "pin": ("pinned",),
}


class Birth(NamedTuple):
    """An id alone can recur. A card that was learned on two machines has two births."""

    at: float
    id: str


class Lineage(Table):
    def births(self, card_id: str) -> list[Birth]:
        rows = self._sql.rows("SELECT at, id FROM births WHERE card = ? ORDER BY at, id", card_id)
        return [Birth(*row) for row in rows]

    def times(self, card_id: str) -> dict[Part, float]:
        """A part that is as it began has none."""
        return self._sql.pairs("SELECT part, at FROM part_times WHERE card = ?", card_id)

    def replace(self, card_id: str, births: list[Birth], times: dict[Part, float]) -> None:
        self._sql.run("DELETE FROM births WHERE card = ?", card_id)
        self._sql.run("DELETE FROM part_times WHERE card = ?", card_id)
        for birth in births:
            self._sql.insert_if_new("births", {"card": card_id, **birth._asdict()})
        for part, at in times.items():
            self._sql.insert("part_times", {"card": card_id, "part": part, "at": at})

    def note_saved(self, before: Card | None, card: Card) -> None:
        if before is None:
            self._sql.insert("births", {"card": card.id, "at": card.created_at, "id": card.id})
            before = _undecided(card)
        for part, names in FIELDS.items():
            is_decided = _is_decided(part, before, card)
            if is_decided or any(getattr(before, name) != getattr(card, name) for name in names):
                self.stamp(card.id, part, is_decided=is_decided)

    def stamp(self, card_id: str, part: Part, *, is_decided: bool) -> None:
        """A change beats the state that it was made to, whatever the clock says.

        Housekeeping beats only that, so it never undoes a decision on another machine.
        """
        at = math.nextafter(self.times(card_id).get(part, 1.0), math.inf)
        if is_decided:
            at = max(at, time.time())
        self._sql.upsert("part_times", {"card": card_id, "part": part, "at": at})


def _undecided(card: Card) -> Card:
    """The card as it would be if nobody had had a say on it."""
    return Card(card.text, card.kind, card.scope, card.project, card.qualifier)


def _is_decided(part: Part, before: Card, card: Card) -> bool:
    if part == "wording":
        return before.text != card.text
    if part == "standing":
        return _is_standing_decided(before, card)
    if part == "placing" and PlacedBy.PERSON not in (before.placed_by, card.placed_by):
        return False
    return any(getattr(before, name) != getattr(card, name) for name in FIELDS[part])


def _is_standing_decided(before: Card, card: Card) -> bool:
    if card.status == before.status:
        is_said_again = card.status == "active" and card.stated and card.said_at > before.said_at
        is_rejected_again = card.status == "rejected" and card.changed_at > before.changed_at
        return is_said_again or is_rejected_again
    has_no_cause = not card.replaced_by and card.hold == before.hold
    has_aged = card.status == "retired" and has_no_cause and card.note != before.note
    return not has_aged
