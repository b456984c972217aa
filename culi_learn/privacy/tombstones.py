"""Hashes by which a forgotten card is known in a backup, each with the time of forgetting."""

import math
import time
from collections.abc import Iterable

from culi_learn.language.words import words
from culi_learn.store.aliases import portable
from culi_learn.store.card import Card
from culi_learn.store.database import Database
from culi_learn.store.exclusions import ExclusionKind
from culi_learn.store.lineage import Birth
from culi_learn.system.digest import digest


def leave(db: Database, card: Card) -> None:
    """Call this before the card is erased."""
    evidence = db.evidence.of(card.id)
    marks = birth_marks(db.lineage.births(card.id))
    for proposal in db.cards.proposed_from(card.id):
        marks += birth_marks(db.lineage.births(proposal.id))
    dictated = [item.quote for item in evidence if item.window is None and item.source == "typed"]
    for text in (card.text, *dictated):
        marks += word_marks(db, text, card.project, card.qualifier)
    # Another machine's clock may be ahead of ours.
    at = max(time.time(), card.created_at, *(item.at for item in evidence))
    for mark in marks:
        db.exclusions.add(ExclusionKind.CARD, f"{mark} {at!r}")


def birth_marks(births: Iterable[Birth]) -> list[str]:
    return [digest(float(birth.at), birth.id) for birth in births]


def word_marks(db: Database, text: str, project: str, qualifier: str) -> list[str]:
    """For the same rule, learned by itself on another machine."""
    names = portable(db.projects.aliases_of(project)) or [project]
    return [digest(name, qualifier, *words(text)) for name in names]


def times_by_mark(exclusions: Iterable[tuple[str, str]]) -> dict[str, float]:
    times: dict[str, float] = {}
    for kind, value in exclusions:
        if kind != ExclusionKind.CARD:
            continue
        try:
            mark, written = value.split()
            at = float(written)
        except ValueError:
            continue  # a damaged line costs no other
        if math.isfinite(at):
            times[mark] = max(at, times.get(mark, 0))
    return times
