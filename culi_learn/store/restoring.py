"""Reading and writing rows in the form in which they go from one home to another."""

from typing import NamedTuple

from culi_learn.store.card import Source
from culi_learn.store.connection import Table
from culi_learn.store.windows import NewWindow, Windows, WindowState


class Quote(NamedTuple):
    """Evidence. A window's number means nothing in another home, but its hashes do."""

    at: float
    session: str
    quote: str
    source: Source
    wasted_tokens: int
    is_miss: bool
    copied_from: str
    hashes: tuple[str, ...]


class Restoring(Table):
    def quotes_of(self, card_id: str) -> list[Quote]:
        rows = self._sql.rows(
            "SELECT at, session, quote, source, wasted_tokens, is_miss, copied_from, window "
            "FROM evidence WHERE card = ?",
            card_id,
        )
        quotes = []
        for at, session, words, source, wasted, is_miss, copied_from, window in rows:
            hashes = tuple(sorted(Windows(self._sql).hashes_of(window)))
            copied_from = copied_from or ""
            quotes.append(
                Quote(at, session, words, source, wasted, bool(is_miss), copied_from, hashes)
            )
        return sorted(quotes)

    def replace_quotes(self, card_id: str, project: str, quotes: list[Quote]) -> None:
        self._sql.run("DELETE FROM evidence WHERE card = ?", card_id)
        for quote in quotes:
            row = quote._asdict()
            del row["hashes"]
            row["card"] = card_id
            row["window"] = self._window_of(quote, project)
            row["copied_from"] = quote.copied_from or None
            self._sql.insert_if_new("evidence", row)

    def _window_of(self, quote: Quote, project: str) -> int | None:
        """One without words, so that the turn is not mined again, and can be forgotten."""
        if not quote.hashes:
            return None
        windows = Windows(self._sql)
        window = windows.known_by(quote.hashes)
        if window is None:
            new = NewWindow("", project, quote.session, "", "restored", quote.at, "", False, 0, "")
            window = self._sql.insert("windows", new._asdict() | {"status": WindowState.PURGED})
        windows.add_hashes(window, quote.hashes)
        return window

    def hand_over(self, old: str, new: str) -> None:
        """The card `new` takes the place of `old`."""
        for table in ("deliveries", "exports", "arrivals"):
            self._sql.run(f"UPDATE OR IGNORE {table} SET card = ? WHERE card = ?", new, old)
        self._sql.run("DELETE FROM cards WHERE id = ?", old)

    def set_duplicate(self, card_id: str, kept: str) -> None:
        """As if tidying had merged it into `kept`. With "", it is no duplicate."""
        merge = "card = ? AND kind = 'duplicate' AND state = 'settled'"
        self._sql.run(f"DELETE FROM proposals WHERE {merge} AND other IS NOT ?", card_id, kept)
        if kept and not self._sql.value(f"SELECT 1 FROM proposals WHERE {merge}", card_id):
            self._sql.run(
                "INSERT INTO proposals (kind, card, other, found_by, missing, state, before) "
                "VALUES ('duplicate', ?, ?, 'code', '', 'settled', ?)",
                card_id,
                kept,
                '{"was": {}, "became": {}}',
            )
