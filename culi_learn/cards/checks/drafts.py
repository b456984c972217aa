"""The check that would enforce a card, before the person has seen it."""

from culi_learn.cards.checks.pattern import patterns_of
from culi_learn.cards.checks.reading import read
from culi_learn.store.card import Card
from culi_learn.store.check import Check
from culi_learn.store.database import Database
from culi_learn.store.triggers import PlacedBy


def draft_of(card: Card) -> Check:
    """The model's, or else one read off the card's words. It is false if there is none."""
    return card.drafted_check or from_text(card)


def from_text(card: Card) -> Check:
    if card.failed and card.worked:
        return Check(pattern=patterns_of(card))
    return read(card).check


def may_tell(card: Card) -> bool:
    """Whether the draft says all that the card does, so that it may fire unasked."""
    if card.kind == "fix":
        return False  # what failed once may work today, and a fix comes when it fails again
    if card.drafted_check:
        return True
    reading = read(card)
    model_found_none = card.placed_by == PlacedBy.MODEL
    return reading.is_whole and (reading.is_exact or not model_found_none)


def check_of(db: Database, card: Card) -> Check:
    """The person's guard, or else the draft."""
    guard = db.checks.guard_of(card.id)
    if guard:
        return guard.check
    return draft_of(card)
