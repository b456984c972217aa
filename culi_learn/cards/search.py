"""Find cards by their words."""

from culi_learn.cards import table
from culi_learn.cards.selection import any_of
from culi_learn.language.words import terms
from culi_learn.store.card import Card
from culi_learn.store.database import Database

_MAX_TERMS = 50


def search(db: Database, text: str) -> list[Card]:
    """Cards of any status and project that share a word with the text, the best match first."""
    query = any_of(list(dict.fromkeys(terms(text)))[:_MAX_TERMS], "*")
    if not query:
        return table.select(db, "instr(lower(text), lower(?))", text.strip())
    rows = db.rows(
        "SELECT id FROM card_terms JOIN cards ON number = card_terms.rowid "
        "WHERE card_terms MATCH ? ORDER BY rank",
        query,
    )
    return [card for (card_id,) in rows if (card := table.get(db, card_id))]
