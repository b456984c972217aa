"""A card's scope, as the user types it and reads it."""

import os

from culi_learn.cards import scopes, steering
from culi_learn.cards.view import CardView
from culi_learn.language.programming import LANGUAGES
from culi_learn.store.card import Card, Origin
from culi_learn.store.database import Database
from culi_learn.system.errors import UsageError

SCOPE_HELP = "global, project, language:NAME, dir:PATH, or branch[:GLOB]."


def with_scope(db: Database, card: Card, typed: str) -> Card:
    """A card that has no project yet gets the one of the working directory."""
    try:
        named = scopes.parse(typed, in_file=False)
    except scopes.UnknownLanguage:
        raise UsageError(f"Write language:NAME, with one of {', '.join(LANGUAGES)}.") from None
    except scopes.UnknownScope:
        raise UsageError(f"The scope is {typed!r}, but it must be {SCOPE_HELP}") from None
    return steering.in_scope(db, card, named, os.getcwd())


def where(card: CardView) -> str:
    if card["origin"] == Origin.TEAM:
        return f"{_place(card)}, team"
    return _place(card)


def _place(card: CardView) -> str:
    if card["scope"] == "language":
        return str(card["qualifier"])
    if card["scope"] == "branch":
        return f"{card['project']}@{card['qualifier']}"
    if card["scope"] == "dir":
        return f"{card['project']}:{card['qualifier']}/"
    return card["project"] or card["scope"]
