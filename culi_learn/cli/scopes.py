"""A card's scope, as the user types it and reads it."""

import os
from dataclasses import replace
from typing import Any

from culi_learn.language.programming import LANGUAGES
from culi_learn.store.card import Card
from culi_learn.store.database import Database
from culi_learn.system.errors import UsageError
from culi_learn.system.place import locate

SCOPE_HELP = "global, project, language:NAME, or branch[:GLOB]."


def with_scope(db: Database, card: Card, typed: str) -> Card:
    """A card that has no project yet gets the one of the working directory."""
    word, _, qualifier = (part.strip() for part in typed.partition(":"))
    word, place = word.lower(), locate(os.getcwd())
    if word == "global" and not qualifier:
        return replace(card, scope="global", project="", qualifier="")
    if word in ("language", "lang"):
        if qualifier.lower() not in LANGUAGES:
            raise UsageError(f"Write language:NAME, with one of {', '.join(LANGUAGES)}.")
        return replace(card, scope="language", project="", qualifier=qualifier.lower())
    if word not in ("project", "branch") or (word == "project" and qualifier):
        raise UsageError(f"The scope is {typed!r}, but it must be {SCOPE_HELP}")
    project = card.project or db.projects.register(place)
    if word == "project":
        kept = card.qualifier if card.kind == "pattern" else ""
        return replace(card, scope="project", project=project, qualifier=kept)
    if not qualifier and not (place.branch and db.projects.find(place) == project):
        raise UsageError("No branch of the card's project is checked out here. Write branch:NAME.")
    return replace(card, scope="branch", project=project, qualifier=qualifier or place.branch)


def where(described: dict[str, Any]) -> str:
    if described["scope"] == "branch":
        return f"{described['project']}@{described['qualifier']}"
    return str(described["project"] or described["qualifier"] or described["scope"])
