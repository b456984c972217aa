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

    def copy(self, source: str, target: str) -> None:
        self._sql.run(
            f"INSERT OR IGNORE INTO evidence (card, copied_from, {_COLUMNS}) "
            f"SELECT ?2, coalesce(copied_from, ?1), {_COLUMNS} FROM evidence WHERE card = ?1",
            source,
            target,
        )

    def remove_copies(self, source: str, target: str) -> None:
        self._sql.run(
            "DELETE FROM evidence WHERE card = ?2 AND (copied_from = ?1 "
            "OR copied_from IN (SELECT copied_from FROM evidence WHERE card = ?1))",
            source,
            target,
        )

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

    def waste_of_fixes(self) -> dict[str, tuple[bool, float]]:
        """By card: whether it ended a loop, and the tokens that its failures cost."""
        rows = self._sql.rows(
            "SELECT card, max(source = 'loop'), total(wasted_tokens) FROM evidence "
            "WHERE source IN ('fix', 'loop') GROUP BY card"
        )
        return {card: (bool(is_a_loop), tokens) for card, is_a_loop, tokens in rows}

    def mark_as_miss(self, card_id: str, window: int | None) -> None:
        sql = "UPDATE evidence SET is_miss = 1 WHERE card = ? AND window = ?"
        self._sql.run(sql, card_id, window)

    def count_misses(self, card_id: str) -> int:
        sql = "SELECT count(*) FROM evidence WHERE card = ? AND is_miss"
        return int(self._sql.value(sql, card_id))

    def rewrite_quotes(self, window: int, rewrite: Callable[[str], str]) -> None:
        quotes = self._sql.pairs("SELECT rowid, quote FROM evidence WHERE window = ?", window)
        for row, quote in quotes.items():
            self._sql.run("UPDATE evidence SET quote = ? WHERE rowid = ?", rewrite(quote), row)
