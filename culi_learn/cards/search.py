"""Find cards by their words, and by where they hold."""

from culi_learn.cards.delivery.selection import Selection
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
        here = Selection(db.index(), folder)
        cards = [card for card in cards if _is_in_scope(card, here)]
    return cards


def news(db: Database, cards: list[Card], since_change: int) -> list[Card]:
    """Those that became active, or gave way to another, after a change. The latest first."""
    changes = db.cards.latest_changes()
    found = []
    for card in cards:
        is_new = card.status == "active" and card.kind != "pattern"
        is_replaced = card.status == "retired" and bool(card.replaced_by)
        if (is_new or is_replaced) and changes[card.id] > since_change:
            found.append(card)
    return sorted(found, key=lambda card: changes[card.id], reverse=True)


def _is_in_scope(card: Card, here: Selection) -> bool:
    if card.project not in ("", *here.projects):
        return False
    return card.scope == "dir" or here.covers(card.scope, card.qualifier)
