"""What to do about a card that did not work."""


def advice(card_id: str) -> str:
    return (
        "The agent had this card, and you had to say it again. "
        f"Reword it (`culi edit {card_id}`), or enforce it (`culi guard {card_id}`)."
    )
