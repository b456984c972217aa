"""The person has said an active card again. Either the agent had it, or it did not.

A *breach* calls for a guard, and a *miss* for wider triggers.
"""

from dataclasses import replace

from culi_learn.cards.checks.drafts import draft_of
from culi_learn.store.card import Card, Evidence
from culi_learn.store.database import Database
from culi_learn.store.triggers import PlacedBy, Triggers

_MISSES_BEFORE_ALWAYS = 2


def settle(db: Database, card: Card, evidence: Evidence, wider: Triggers) -> Card:
    """`wider` would have brought the card this time. The result is not yet stored."""
    was_typed_in_a_session = evidence.source == "typed" and evidence.window is not None
    if card.status != "active" or not was_typed_in_a_session:
        return card
    was_active_then = card.changed_at < evidence.at
    is_in_a_file = any(export.text == card.text for export in db.exports.of(card.id))
    if db.deliveries.is_repeat(card.id, evidence.window) or (was_active_then and is_in_a_file):
        return replace(card, offers_guard=can_be_guarded(db, card))
    if not was_active_then:
        return card

    db.evidence.mark_as_miss(card.id, evidence.window)
    if card.placed_by == PlacedBy.PERSON:
        return card
    triggers = card.when | wider
    has_nothing_new = triggers == card.when
    if has_nothing_new or db.evidence.count_misses(card.id) >= _MISSES_BEFORE_ALWAYS:
        triggers = replace(triggers, always=True)
    return replace(card, triggers=triggers, placed_by=PlacedBy.MODEL)


def can_be_guarded(db: Database, card: Card) -> bool:
    """Whether `culi guard ID` would make a new guard, with no flags."""
    return card.status == "active" and not db.checks.guard_of(card.id) and bool(draft_of(card))


def advice(db: Database, card: Card) -> str:
    """After a breach."""
    remedies = f"Reword it (`culi edit {card.id}`)"
    if can_be_guarded(db, card):
        remedies += f", or enforce it (`culi guard {card.id}`)"
    return f"The agent had this card, and you had to say it again. {remedies}."
