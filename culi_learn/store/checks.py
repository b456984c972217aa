"""The check by which each card is enforced, and how strongly. A draft stands on the card."""

import json
import time
from typing import NamedTuple

from culi_learn.store.card import Status
from culi_learn.store.check import GUARDING, Check, Strength
from culi_learn.store.connection import Table
from culi_learn.store.lineage import Lineage

_DECIDED = (Strength.OFF, *GUARDING)  # the others are the back-test's


class CardCheck(NamedTuple):
    card: str
    status: Status  # the card's, as is the text
    text: str
    check: Check
    strength: str  # a `Strength`
    set_at: float

    @property
    def is_guard(self) -> bool:
        return self.strength in GUARDING


class Checks(Table):
    def of(self, card_id: str) -> CardCheck | None:
        return next(iter(self._select("card = ?", card_id)), None)

    def guard_of(self, card_id: str) -> CardCheck | None:
        found = self.of(card_id)
        if found and found.is_guard:
            return found
        return None

    def strength_of(self, card_id: str) -> str | None:
        found = self.of(card_id)
        if found is None:
            return None
        return found.strength

    def all(self) -> list[CardCheck]:
        return self._select("1")

    def guards(self) -> list[CardCheck]:
        return [found for found in self.all() if found.is_guard]

    def has_active_guard(self) -> bool:
        return any(guard.status == "active" for guard in self.guards())

    def set(self, card_id: str, check: Check, strength: str) -> None:
        row = {
            "card": card_id,
            "body": json.dumps(check.as_json()),
            "strength": strength,
            "set_at": time.time(),
        }
        with self._sql.transaction():
            self._sql.upsert("checks", row)
            Lineage(self._sql).stamp(card_id, "check", is_decided=strength in _DECIDED)

    def remove(self, card_id: str) -> None:
        with self._sql.transaction():
            stored = self.of(card_id)
            if stored:
                self._sql.run("DELETE FROM checks WHERE card = ?", card_id)
                Lineage(self._sql).stamp(card_id, "check", is_decided=stored.strength in _DECIDED)

    def _select(self, condition: str, *values: object) -> list[CardCheck]:
        rows = self._sql.rows(
            "SELECT card, status, text, body, strength, set_at "
            f"FROM checks JOIN cards ON id = card WHERE {condition} ORDER BY number",
            *values,
        )
        return [
            CardCheck(card, status, text, Check(**json.loads(body)), strength, set_at)
            for card, status, text, body, strength, set_at in rows
        ]
