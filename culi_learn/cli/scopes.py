"""A card's scope, as the user types it and reads it."""

import os
from dataclasses import replace
from typing import Any

from culi_learn.cards import scopes
from culi_learn.language.programming import LANGUAGES
from culi_learn.store.card import Card
from culi_learn.store.database import Database
from culi_learn.system.errors import UsageError
from culi_learn.system.place import locate

SCOPE_HELP = "global, project, language:NAME, or branch[:GLOB]."


def with_scope(db: Database, card: Card, typed: str) -> Card:
    """A card that has no project yet gets the one of the working directory."""
    named = _parsed(typed)
    if named.scope in ("global", "language"):
        return replace(card, scope=named.scope, project="", qualifier=named.qualifier)

    place = locate(os.getcwd())
    project = card.project or db.projects.register(place)
    if named.scope == "project":
        if card.kind == "pattern":  # its qualifier is the branch that it points to
            return replace(card, scope="project", project=project)
        return replace(card, scope="project", project=project, qualifier="")

    branch = named.qualifier
    if not branch and db.projects.find(place) == project:
        branch = place.branch
    if not branch:
        raise UsageError("No branch of the card's project is checked out here. Write branch:NAME.")
    return replace(card, scope="branch", project=project, qualifier=branch)


def _parsed(typed: str) -> scopes.NamedScope:
    try:
        return scopes.parse(typed, in_file=False)
    except scopes.UnknownLanguage:
        raise UsageError(f"Write language:NAME, with one of {', '.join(LANGUAGES)}.") from None
    except scopes.UnknownScope:
        raise UsageError(f"The scope is {typed!r}, but it must be {SCOPE_HELP}") from None


def where(described: dict[str, Any]) -> str:
    if described["scope"] == "branch":
        return f"{described['project']}@{described['qualifier']}"
    return str(described["project"] or described["qualifier"] or described["scope"])
