"""Find cards by their words, and by where they hold."""

from culi_learn.cards.selection import Selection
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


def listing(
    db: Database, *, text: str, status: str, kind: str, scope: str, folder: str
) -> list[Card]:
    """The cards that pass every filter that is not empty. A `folder` keeps those in scope there."""
    if text:
        cards = search(db, text)
    else:
        cards = db.cards.find()
    if status:
        cards = [card for card in cards if card.status == status]
    if kind:
        cards = [card for card in cards if card.kind == kind]
    if scope:
        cards = [card for card in cards if card.scope == scope]
    if folder:
        in_scope = Selection(db.lookup, folder).cards.ids()
        cards = [card for card in cards if card.id in in_scope]
    return cards
