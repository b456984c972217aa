"""What to propose for two active cards that say the same, or the opposite."""

from culi_learn.language.stance import may_contradict
from culi_learn.store.card import Card, is_future
from culi_learn.store.check import Strength
from culi_learn.store.database import Database
from culi_learn.store.proposals import FoundBy, Proposal
from culi_learn.store.triggers import PlacedBy

_MOST_QUESTIONS = 3  # about one new card


def is_standing(card: Card) -> bool:
    """A fix is known by its calls, and a pattern by its branch, so their words are not compared."""
    return card.status == "active" and card.kind not in ("fix", "pattern")


def ask_about_rivals(db: Database, card: Card) -> None:
    """Leave a proposal for each card that one just dictated may replace, though none can tell."""
    if not is_standing(card):
        return
    asked = 0
    for other in reversed(db.cards.find(project=card.project, status="active")):
        if other.id == card.id or not is_standing(other):
            continue
        if not may_contradict(card.text, other.text):
            continue
        proposal = for_rivals(card, other, FoundBy.GUESS)
        if proposal and db.proposals.add(proposal):
            asked += 1
        if asked == _MOST_QUESTIONS:
            return
    if card.project:
        for wider in db.cards.find(project="", status="active"):
            if is_standing(wider) and may_contradict(card.text, wider.text):
                proposal = for_rivals(card, wider, FoundBy.GUESS)
                if proposal and db.proposals.add(proposal):
                    return


def for_rivals(one: Card, other: Card, found_by: FoundBy) -> Proposal | None:
    """The one said later stays. A narrower card retires none, and is retired by none."""
    for narrow, wide in ((one, other), (other, one)):
        if _lies_within(narrow, wide):
            if narrow.overrides:  # it can hide only one card
                return None
            return Proposal("exception", narrow.id, wide.id, found_by)
    if not _have_the_same_reach(one, other):
        return None
    earlier, later = sorted((one, other), key=_recency)
    return Proposal("contradiction", earlier.id, later.id, found_by)


def for_twins(db: Database, one: Card, other: Card, found_by: FoundBy) -> Proposal | None:
    """The wider one stays, or else the one in which the person has invested more."""
    if one.is_wider_than(other):
        spare, kept = other, one
    elif other.is_wider_than(one):
        spare, kept = one, other
    else:
        spare, kept = sorted((one, other), key=lambda card: _worth(db, card))
    if not can_merge(db, spare, kept):
        return None
    return Proposal("duplicate", spare.id, kept.id, found_by)


def can_replace(one: Card, other: Card) -> bool:
    return _have_the_same_reach(one, other)


def can_hide(narrow: Card, wide: Card) -> bool:
    return _lies_within(narrow, wide) and not narrow.overrides


def can_merge(db: Database, spare: Card, kept: Card) -> bool:
    """Whether all that the person gave the spare card would go on working, and no more widely."""
    guard = db.checks.guard_of(spare.id)
    if _lies_within(spare, kept):
        is_customised = guard or spare.pinned or spare.placed_by == PlacedBy.PERSON
        return not is_customised and not spare.overrides
    if not _have_the_same_reach(spare, kept):
        return False
    if spare.overrides and kept.overrides not in ("", spare.overrides):
        return False
    kept_guard = db.checks.guard_of(kept.id)
    if guard is None:
        return True
    if kept_guard is None or guard.check != kept_guard.check:
        return False
    return kept_guard.strength in (guard.strength, Strength.BLOCK)


def _worth(db: Database, card: Card) -> tuple[bool, bool, bool, int, float]:
    guard = db.checks.guard_of(card.id)
    blocks = guard is not None and guard.strength == Strength.BLOCK
    return (blocks, guard is not None, card.stated, len(card.text), -card.created_at)


def _recency(card: Card) -> tuple[float, float]:
    if is_future(card.said_at):
        return (0.0, card.created_at)
    return (card.said_at, card.created_at)


def _have_the_same_reach(one: Card, other: Card) -> bool:
    return one.shares_scope_with(other) and set(one.own_paths) == set(other.own_paths)


def _lies_within(card: Card, wider: Card) -> bool:
    """Whether the wider card holds wherever this one does, and elsewhere too."""
    if wider.is_limited_to_paths:
        return False
    if card.shares_scope_with(wider):
        return card.is_limited_to_paths
    if wider.scope == "global":
        return True
    if card.project != wider.project:
        return False
    if card.scope == wider.scope == "dir":
        return card.qualifier.startswith(wider.qualifier + "/")
    return wider.scope == "project"
