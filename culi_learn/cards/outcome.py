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
    return int(db.value("SELECT count(*) FROM deliveries WHERE card = ?", card_id))


def repeats(db: Database, card_id: str) -> int:
    return int(db.value(f"SELECT count(*) {_REPEATS}", card_id))


def is_repeat(db: Database, card_id: str, window: int | None) -> bool:
    return bool(db.value(f"SELECT 1 {_REPEATS} AND window = ?", card_id, window))


def advice(card_id: str) -> str:
    return (
        "The agent had this card, and you had to say it again. "
        f"Reword it (`culi edit {card_id}`), or enforce it (`culi guard {card_id}`)."
    )
