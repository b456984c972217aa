"""Did a card work? A repeat is the same correction, typed in a session that had the card."""

from culi_learn.store.database import Database

_REPEATS = (
    "FROM evidence e JOIN deliveries d USING (card, session) "
    "WHERE source = 'typed' AND window IS NOT NULL AND e.at > d.at AND card = ?"
)


def record_deliveries(db: Database, cards: list[str], session: str, at: float) -> None:
    for card in cards:
        db.run(
            "INSERT INTO deliveries SELECT id, ?, ? FROM cards WHERE id = ? "
            "ON CONFLICT DO UPDATE SET at = min(at, excluded.at)",
            *(session, at, db.get(f"merged:{card}", card)),
        )


def deliveries(db: Database, card_id: str) -> int:
    """How many sessions have had the card."""
    recent = db.value("SELECT count(*) FROM deliveries WHERE card = ?", card_id)
    return int(recent + db.get(f"delivered:{card_id}", 0))


def fold_deliveries(db: Database, before: float) -> None:
    """Keep only a count of the old deliveries, bar those that a repeat is known by."""
    old = "at < ? AND (card, session) NOT IN (SELECT card, session FROM evidence)"
    counts = db.rows(f"SELECT card, count(*) FROM deliveries WHERE {old} GROUP BY card", before)
    for card, count in counts:
        db.put(f"delivered:{card}", db.get(f"delivered:{card}", 0) + count)
    db.run(f"DELETE FROM deliveries WHERE {old}", before)


def repeats(db: Database, card_id: str) -> int:
    return int(db.value(f"SELECT count(*) {_REPEATS}", card_id))


def is_repeat(db: Database, card_id: str, window: int | None) -> bool:
    return bool(db.value(f"SELECT 1 {_REPEATS} AND window = ?", card_id, window))


def advice(card_id: str) -> str:
    return (
        "The agent had this card, and you had to say it again. "
        f"Reword it (`culi edit {card_id}`), or enforce it (`culi guard {card_id}`)."
    )
