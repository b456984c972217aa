"""The words behind each card."""

from collections.abc import Callable
from dataclasses import asdict, fields
from typing import NamedTuple

from culi_learn.store.card import Evidence, Origin
from culi_learn.store.connection import Table

_COLUMNS = ", ".join(field.name for field in fields(Evidence))


class Derived(NamedTuple):
    """A card that rests on a window, and its quote from there."""

    card: str
    text: str
    origin: Origin
    quote: str


class EvidenceTable(Table):
    def of(self, card_id: str) -> list[Evidence]:
        """In the order in which it was said."""
        sql = f"SELECT {_COLUMNS} FROM evidence WHERE card = ? ORDER BY at, rowid"
        return [Evidence(*row) for row in self._sql.rows(sql, card_id)]

    def add(self, card_id: str, evidence: Evidence) -> bool:
        """Return whether it is new: a window supports a card once, however often it is mined."""
        return self._sql.insert_if_new("evidence", {"card": card_id, **asdict(evidence)})

    def derived_from(self, window: int | None) -> list[Derived]:
        rows = self._sql.rows(
            "SELECT id, text, origin, quote FROM evidence JOIN cards ON id = card WHERE window = ?",
            window,
        )
        return [Derived(card, text, Origin(origin), quote) for card, text, origin, quote in rows]

    def card_dictated(self, at: float, words: str) -> str | None:
        sql = "SELECT card FROM evidence WHERE window IS NULL AND at = ? AND quote = ?"
        card: str | None = self._sql.value(sql, at, words)
        return card

    def cards_with_typed_words(self) -> set[str]:
        return set(self._sql.column("SELECT card FROM evidence WHERE source = 'typed'"))

    def rewrite_quotes(self, window: int, rewrite: Callable[[str], str]) -> None:
        quotes = self._sql.pairs("SELECT rowid, quote FROM evidence WHERE window = ?", window)
        for row, quote in quotes.items():
            self._sql.run("UPDATE evidence SET quote = ? WHERE rowid = ?", rewrite(quote), row)
