"""Carry out a proposal, and take it back."""

import time
from dataclasses import replace
from typing import Any

from culi_learn.cards.lifecycle import placed_like, set_status, shadow
from culi_learn.cards.proposing import can_hide, can_merge, can_replace
from culi_learn.store.card import Card
from culi_learn.store.database import Database
from culi_learn.store.proposals import Proposal
from culi_learn.store.triggers import PlacedBy, Triggers
from culi_learn.system.errors import UsageError


def waiting(db: Database) -> list[Proposal]:
    """The proposals that may be shown."""
    withdraw_misfits(db)
    return db.proposals.waiting()


def withdraw_misfits(db: Database) -> None:
    with db.transaction():
        for proposal in db.proposals.waiting():
            if not _still_fits(db, proposal):
                db.proposals.withdraw(proposal)


def is_waiting(db: Database, proposal: Proposal) -> bool:
    return db.proposals.is_waiting(proposal) and _still_fits(db, proposal)


def settle(db: Database, proposal: Proposal) -> bool:
    """Return whether it was done: its cards may have changed since it was made."""
    with db.transaction():
        card = db.cards.get(proposal.card)
        if card is None or not db.proposals.is_waiting(proposal):
            return False
        other = db.cards.get(proposal.other)
        if not _still_fits(db, proposal):
            db.proposals.withdraw(proposal)
            return False

        before: dict[str, Any] = {}
        if other and proposal.kind == "exception":
            shadow(db, card, over=other)
        else:
            set_status(db, card, "retired", replaced_by=proposal.other)
        if other and proposal.kind == "duplicate":
            before = _merge(db, card, other)
        db.proposals.mark_as_settled(proposal, before)
        return True


def lifts_a_guard(db: Database, proposal: Proposal) -> bool:
    """Whether a guard would stop less than it does."""
    if proposal.kind == "duplicate":  # the spare card's exceptions would hide the kept one
        has_exceptions = bool(db.cards.overriding(proposal.card))
        return has_exceptions and db.checks.guard_of(proposal.other) is not None
    if proposal.kind == "exception":
        return db.checks.guard_of(proposal.other) is not None
    return db.checks.guard_of(proposal.card) is not None


def undo(db: Database, card: Card) -> Card:
    """The card is as it was, and the same is not proposed again."""
    with db.transaction():
        settled = db.proposals.last_settled(card.id)
        if settled is None:
            raise UsageError(f"Tidying has not changed {card.id}, so there is nothing to undo.")
        proposal, before = settled
        if proposal.kind != "exception" and card.status != "retired":
            raise UsageError(f"{card.id} is {card.status} by now, so there is nothing to undo.")
        db.proposals.decline(proposal)
        if proposal.kind == "exception":
            return db.cards.save(replace(card, overrides=""))
        kept = db.cards.get(proposal.other)
        if kept and proposal.kind == "duplicate":
            _unmerge(db, card, kept, before)
        return set_status(db, replace(card, renewed_at=time.time()), "active")


def _still_fits(db: Database, proposal: Proposal) -> bool:
    """Since it was made, a card may have gone to another project or been limited to paths."""
    card = db.cards.get(proposal.card)
    other = db.cards.get(proposal.other)
    if card is None or other is None:
        return proposal.kind == "stale"
    if proposal.kind == "duplicate":
        return can_merge(db, card, other)
    if proposal.kind == "exception":
        return can_hide(card, other)
    return can_replace(card, other)


def _merge(db: Database, spare: Card, kept: Card) -> dict[str, Any]:
    """Returns what the kept card was, and what it became."""
    db.evidence.copy(spare.id, kept.id)
    merged = replace(
        placed_like(kept, spare),
        stated=kept.stated or spare.stated,
        overrides=kept.overrides or spare.overrides,
        said_at=max(kept.said_at, spare.said_at),
        renewed_at=max(kept.renewed_at, spare.renewed_at),
    )
    db.cards.save(merged)
    for exception in db.cards.overriding(spare.id):
        if exception.id != kept.id:
            shadow(db, exception, over=kept)
    return {"was": _inheritable(kept), "became": _inheritable(merged)}


def _unmerge(db: Database, spare: Card, kept: Card, before: dict[str, Any]) -> None:
    """What has changed since the merge stays as it is now."""
    db.evidence.remove_copies(spare.id, kept.id)
    values = _inheritable(kept)
    for name, became in before["became"].items():
        if values[name] == became:
            values[name] = before["was"][name]
    when, placed_by = values.pop("placing")
    restored = replace(kept, triggers=Triggers.from_json(when), placed_by=PlacedBy(placed_by))
    db.cards.save(replace(restored, **values))


def _inheritable(card: Card) -> dict[str, Any]:
    return {
        "placing": [card.triggers.as_json(), card.placed_by],
        "pinned": card.pinned,
        "stated": card.stated,
        "overrides": card.overrides,
        "said_at": card.said_at,
    }
