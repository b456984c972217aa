"""Which session had which card. A repeat is the same correction, typed in one that had it."""

from culi_learn.store.cards import merged_into
from culi_learn.store.connection import Entry, Table

_REPEATS = (
    "FROM evidence e JOIN deliveries d USING (card, session) "
    "WHERE source = 'typed' AND window IS NOT NULL AND e.at > d.at AND card = ?"
)


class Deliveries(Table):
    def record(self, cards: list[str], session: str, at: float) -> None:
        for card in cards:
            self._sql.run(
                "INSERT INTO deliveries SELECT id, ?, ? FROM cards WHERE id = ? "
                "ON CONFLICT DO UPDATE SET at = min(at, excluded.at)",
                session,
                at,
                merged_into(self._sql, card).get(),
            )

    def record_from_arrivals(self, card_id: str) -> None:
        """For a team's card, which has no row to be recorded against."""
        self._sql.run(
            "INSERT OR IGNORE INTO deliveries "
            "SELECT card, session, min(at) FROM arrivals WHERE card = ? GROUP BY session",
            card_id,
        )

    def count(self, card_id: str) -> int:
        """How many sessions have had the card."""
        recent: int = self._sql.value("SELECT count(*) FROM deliveries WHERE card = ?", card_id)
        return recent + self._folded(card_id).get()

    def repeats(self, card_id: str) -> int:
        return int(self._sql.value(f"SELECT count(*) {_REPEATS}", card_id))

    def is_repeat(self, card_id: str, window: int | None) -> bool:
        return bool(self._sql.value(f"SELECT 1 {_REPEATS} AND window = ?", card_id, window))

    def fold_before(self, cutoff: float) -> None:
        """Keep only a count of the old ones, bar those that a repeat is known by."""
        old = "at < ? AND (card, session) NOT IN (SELECT card, session FROM evidence)"
        sql = f"SELECT card, count(*) FROM deliveries WHERE {old} GROUP BY card"
        for card, count in self._sql.pairs(sql, cutoff).items():
            folded = self._folded(card)
            folded.set(folded.get() + count)
        self._sql.run(f"DELETE FROM deliveries WHERE {old}", cutoff)

    def erase(self, card_id: str) -> None:
        """The rows go with their card, but the count would stay."""
        self._folded(card_id).clear()

    def _folded(self, card_id: str) -> Entry[int]:
        return Entry(self._sql, f"delivered:{card_id}", 0)
