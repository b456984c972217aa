"""Find cards by their words."""

from culi_learn.language.words import terms
from culi_learn.store.card import Card
from culi_learn.store.database import Database

_MAX_TERMS = 50


def search(db: Database, text: str) -> list[Card]:
    """Cards of any status and project that share a word with the text, the best match first."""
    wanted = list(dict.fromkeys(terms(text)))[:_MAX_TERMS]
    if not wanted:
        return db.cards.containing(text.strip())
    return db.cards.with_terms_starting(wanted)
