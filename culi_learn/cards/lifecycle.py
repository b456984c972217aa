"""What a lesson does to the cards.

A lesson's *twin* is a card that already says the same. A *rival* is one that says the opposite.

    created      The lesson has no twin. Its card begins as a candidate.
    reinforced   It has a twin, which gains the evidence.
    revived      The twin was retired or rejected, and the lesson is reason to bring it back.
    activated    A candidate was stated outright, or two sessions support it, and nothing holds it.
    shadowed     A card `overrides` its rival. Both are kept, and wherever the first is active,
                 the agent does not get the rival. Approving a candidate settles it for good.
    held         A card waits for approval whatever its support. Most holds come with the lesson;
                 one is added here, when words that nobody typed go against a rule.
    retired      Of two rivals the one said later stays, unless it may only shadow or is held.

`_Absorption.run` takes these steps in order. What the person does by hand is in `steering`.
"""

import time
from dataclasses import dataclass, replace

from culi_learn.cards import creation, recurrence
from culi_learn.cards.holds import Hold
from culi_learn.language.stance import contradicts, is_near_duplicate, is_opposed
from culi_learn.language.words import terms
from culi_learn.store.card import Card, Evidence, Origin, Status, is_future
from culi_learn.store.database import Database
from culi_learn.store.triggers import PlacedBy

SESSIONS_TO_ACTIVATE = 2
_WITHDRAWN = ("retired", "rejected")
# A rejected twin comes first, so that a lesson cannot get around the rejection through another.
_TWINS_BY_STATUS = ("rejected", "active", "candidate", "retired")
_LEAST_SHARE_OF_TERMS = 0.3  # that a lesson has in common with an earlier wording of itself


@dataclass(frozen=True)
class Lesson:
    draft: Card
    evidence: Evidence
    same_as: str = ""  # the id of the card that the model takes for its twin
    replaces: str = ""  # and of the one that it takes for its rival
    is_a_sure_fix: bool = False  # it plainly worked, so it needs no second session


@dataclass
class Changes:
    created: int = 0
    reinforced: int = 0
    confirmed: int = 0  # candidates that a later lesson made active
    retired: int = 0


def absorb(db: Database, lessons: list[Lesson], changes: Changes, *, review_first: bool) -> None:
    """Store the lessons of one answer, in the order in which they were said."""
    with db.transaction():
        # All are linked before any is stored: two of them may share a quote and still differ.
        linked = []
        for lesson in lessons:
            same_as = lesson.same_as or _mined_before(db, lesson)
            linked.append(replace(lesson, same_as=same_as))
        linked.sort(key=lambda lesson: lesson.evidence.at)
        for lesson in linked:
            _Absorption(db, lesson, changes, review_first).run()


def set_status(db: Database, card: Card, status: Status, replaced_by: str = "") -> Card:
    changed = replace(card, status=status, replaced_by=replaced_by, changed_at=time.time())
    return db.cards.save(changed)


def shadow(db: Database, card: Card, *, over: Card) -> Card:
    return db.cards.save(replace(card, overrides=over.id))


def is_a_peer(card: Card) -> bool:
    """Whether a lesson can repeat or replace it. The team may have changed one that is shared."""
    is_with_the_team = card.is_shared and card.status == "retired"
    return card.kind != "pattern" and not is_with_the_team


def was_declined(card: Card) -> bool:
    """Whether the person refused what it says. Rejecting a promotion refuses only its scope."""
    return card.status == "rejected" and card.origin != Origin.PROMOTION


class _Absorption:
    """One lesson, meeting the cards that its project can see."""

    def __init__(self, db: Database, lesson: Lesson, changes: Changes, review_first: bool) -> None:
        self.db = db
        self.lesson = lesson
        self.draft = lesson.draft
        self.evidence = lesson.evidence
        self.changes = changes
        self.review_first = review_first
        self.is_dictated = self.draft.origin == Origin.REMEMBER
        self.is_offline = self.draft.origin == Origin.OFFLINE
        self.is_stated_outright = self.draft.stated and not self.draft.hold
        visible = db.cards.visible_in(self.draft.project)
        self.peers = [self._soundly_timed(card) for card in visible if is_a_peer(card)]

    def run(self) -> None:
        twin = self._twin()
        if twin is None:
            if self._was_edited():
                return
            card = self._create()
        elif twin.status in _WITHDRAWN and not self._revives(twin):
            self.db.evidence.add(twin.id, self.evidence)
            return
        else:
            card = self._reinforce(twin)

        card = self._settle_conflicts(card)

        if card.status == "candidate" and self._has_earned_activation(card):
            set_status(self.db, card, "active")
            if twin is not None:
                self.changes.confirmed += 1

    def _soundly_timed(self, card: Card) -> Card:
        """A card that a wrong clock dated ahead must not beat what is said after it."""
        if is_future(card.said_at):
            return replace(card, said_at=0.0)
        if self.is_dictated and card.said_at > card.renewed_at:
            return replace(card, said_at=card.renewed_at)  # it was said before it was stored
        return card

    # Finding the twin

    def _twin(self) -> Card | None:
        """One of the lesson's own scope, if there is one."""
        twins = [card for card in self.peers if self._says_the_same(card) and self._may_join(card)]
        twins = [self._kept_for(card) for card in twins]
        in_same_scope = [card for card in twins if card.shares_scope_with(self.draft)]
        return min(
            in_same_scope or twins,
            key=lambda card: _TWINS_BY_STATUS.index(card.status),
            default=None,
        )

    def _kept_for(self, card: Card) -> Card:
        """The words of a merged duplicate support the card that was kept, and revive nothing."""
        while card.status == "retired" and self.db.proposals.is_merged(card.id):
            kept = self.db.cards.get(card.replaced_by)
            if kept is None:
                break
            card = self._soundly_timed(kept)
        return card

    def _says_the_same(self, card: Card) -> bool:
        """The model's word counts, unless the texts plainly show otherwise."""
        if card.id == self.lesson.replaces:
            return card.text == self.draft.text
        if card.id == self.lesson.same_as:
            return not is_opposed(card.text, self.draft.text)
        has_same_calls = card.failed == self.draft.failed and card.worked == self.draft.worked
        if card.worked and has_same_calls:
            return True
        return is_near_duplicate(card.text, self.draft.text)

    def _may_join(self, card: Card) -> bool:
        if not card.is_wider_than(self.draft):
            return not _hold_side_by_side(card, self.draft)
        if card.project or card.status == "active":
            return True
        # Words about one project must not activate a card for all of them, so they join one only
        # to be refused with it. Dictation makes a card of its own even then.
        return was_declined(card) and not self.is_dictated

    # Created

    def _was_edited(self) -> bool:
        """Whether these words gave a card that the person has since reworded or moved."""
        for earlier in self.db.evidence.derived_from(self.evidence.window):
            if earlier.origin == Origin.EDITED and _overlap(self.evidence.quote, earlier.quote):
                return True
        return False

    def _create(self) -> Card:
        card_id = self.draft.id or creation.unused_id(self.db, self.draft.text, self.evidence.at)
        draft = replace(self.draft, id=card_id, said_at=self.evidence.at)
        self.changes.created += 1
        return creation.create(self.db, draft, [self.evidence])

    # Revived

    def _revives(self, card: Card) -> bool:
        """A rejected card returns only if the person dictates it. A retired one returns only on
        new words, said after those that retired it."""
        if card.status == "rejected":
            return self.is_dictated and not self.draft.hold

        known_windows = {item.window for item in self.db.evidence.of(card.id)}
        is_mined_again = self.evidence.window is not None and self.evidence.window in known_windows
        if is_mined_again or not self.evidence.supports:
            return False
        successor = self.db.cards.get(card.replaced_by)
        if successor is None:
            return True
        return self.evidence.at > self._soundly_timed(successor).said_at

    # Reinforced

    def _reinforce(self, card: Card) -> Card:
        draft = self.draft
        now = time.time()
        known_sessions = {item.session for item in self.db.evidence.of(card.id)}
        is_new_evidence = self.db.evidence.add(card.id, self.evidence)

        if card.status != "active" and self._is_better_founded_than(card):
            card = replace(
                draft,
                id=card.id,
                pinned=card.pinned,
                created_at=card.created_at,
                said_at=card.said_at,
                changed_at=now,
                renewed_at=now,
            )

        if is_new_evidence:
            card = recurrence.settle(self.db, card, self.evidence, draft.triggers)
            card = replace(card, renewed_at=now, said_at=max(card.said_at, self.evidence.at))
            if self.evidence.session not in known_sessions:
                self.changes.reinforced += 1
                card = replace(card, confidence=self._raised_confidence(card))

        card = placed_like(card, draft)

        says_more = set(terms(draft.text)) > set(terms(card.text))
        if self.is_dictated and says_more and not draft.hold:
            card = replace(card, text=draft.text, changed_at=now)

        if self.is_stated_outright:
            card = replace(card, stated=True)
            if draft.is_wider_than(card):
                card = replace(
                    card,
                    scope=draft.scope,
                    project=draft.project,
                    qualifier=draft.qualifier,
                    changed_at=now,
                )

        if card.status in _WITHDRAWN:  # revived
            card = replace(card, status="candidate", replaced_by="", changed_at=now)
        return self.db.cards.save(card)

    def _is_better_founded_than(self, card: Card) -> bool:
        """A model's wording beats that of the offline rules, and stated words beat held ones."""
        if card.origin == Origin.OFFLINE and not self.is_offline:
            return True
        return bool(card.hold) and self.is_stated_outright

    def _raised_confidence(self, card: Card) -> float:
        """Each new session takes away a quarter of the doubt."""
        if self.db.deliveries.is_repeat(card.id, self.evidence.window):
            return card.confidence  # the agent had the card, and it did not work
        best = max(card.confidence, self.draft.confidence)
        return round(best + (1 - best) / 4, 3)

    # Shadowed, held or retired

    def _settle_conflicts(self, card: Card) -> Card:
        for rival in self.peers:
            if not self._are_rivals(card, rival):
                continue
            rival_is_later = rival.said_at > card.said_at
            if rival_is_later and _later_rival_only_shadows(card, rival):
                shadow(self.db, rival, over=card)
            elif rival_is_later and _later_rival_wins(card, rival):
                return self._retire(card, successor=rival)
            elif self._only_shadows(card, rival):
                card = shadow(self.db, card, over=rival)
            elif self._is_untyped_against_a_rule(rival):
                held = replace(card, hold=Hold.CONFLICTS.format(rival.id))
                card = shadow(self.db, held, over=rival)
            else:
                self._retire(rival, successor=card)
        return card

    def _are_rivals(self, card: Card, other: Card) -> bool:
        if other.id == card.id or other.status in _WITHDRAWN:
            return False
        if _hold_side_by_side(card, other) or card.is_for_other_paths_than(other):
            return False
        if other.id in (self.lesson.replaces, card.overrides) or other.replaced_by == card.id:
            return True
        if other.id == self.lesson.same_as:
            return is_opposed(card.text, other.text)
        return contradicts(card.text, other.text)

    def _only_shadows(self, card: Card, rival: Card) -> bool:
        """Whether it is too narrow to retire the rival, or must become active first."""
        is_an_exception = rival.is_wider_than(card)
        awaits_approval = bool(card.hold) or self.review_first
        if is_an_exception or awaits_approval:
            return True
        # A mere candidate takes an active card's place only once it is active itself.
        return rival.status == "active" and not self._has_earned_activation(card)

    def _is_untyped_against_a_rule(self, rival: Card) -> bool:
        """What came from a tool or a paste may retire a fix, but nothing else."""
        return self.evidence.source != "typed" and rival.kind != "fix"

    def _retire(self, card: Card, *, successor: Card) -> Card:
        self.changes.retired += 1
        return set_status(self.db, card, "retired", replaced_by=successor.id)

    # Activated

    def _has_earned_activation(self, card: Card) -> bool:
        awaits_approval = self.review_first or card.hold or self.draft.hold
        if awaits_approval or self.is_offline:
            return False
        if card.stated or self.lesson.is_a_sure_fix:
            return True
        sessions = {item.session for item in self.db.evidence.of(card.id) if item.supports}
        return len(sessions) >= SESSIONS_TO_ACTIVATE


def placed_like(card: Card, twin: Card) -> Card:
    """The card takes what it lacks from its twin, and whatever the person has just given."""
    card = replace(
        card,
        pinned=card.pinned or twin.pinned,
        drafted_check=card.drafted_check or twin.drafted_check,
    )
    if card.placed_by == twin.placed_by == PlacedBy.PERSON:
        return replace(card, triggers=card.triggers | twin.triggers)
    lacks_triggers = card.placed_by != PlacedBy.PERSON and not card.triggers
    if twin.placed_by == PlacedBy.PERSON or (lacks_triggers and twin.triggers):
        return replace(card, triggers=twin.triggers, placed_by=twin.placed_by)
    return card


def _later_rival_only_shadows(card: Card, rival: Card) -> bool:
    """Sessions are not mined in order, so a stored card may have been said after the lesson."""
    is_an_exception = card.is_wider_than(rival)
    is_candidate_against_stated = rival.status == "candidate" and card.stated
    return is_an_exception or is_candidate_against_stated


def _later_rival_wins(card: Card, rival: Card) -> bool:
    """A fix gives way to anything later. Other cards give way only to the person's own words."""
    if card.kind == "fix":
        return True
    is_held = rival.status == "candidate" and bool(rival.hold)
    return rival.kind != "fix" and not is_held


def _hold_side_by_side(card: Card, other: Card) -> bool:
    """They are for different branches or languages, so neither bears on the other."""
    return card.scope == other.scope and not card.shares_scope_with(other)


def _mined_before(db: Database, lesson: Lesson) -> str:
    """The card that these very words already gave, offline or before a re-mine."""
    evidence = lesson.evidence
    is_about_calls = evidence.source in ("fix", "loop")  # either call may be quoted
    ours = set(terms(lesson.draft.text))
    matches = []
    for earlier in db.evidence.derived_from(evidence.window):
        if is_about_calls or _overlap(evidence.quote, earlier.quote):
            shared = ours.intersection(terms(earlier.text))
            share = len(shared) / max(1, len(ours))
            if share >= _LEAST_SHARE_OF_TERMS:
                matches.append((share, earlier.card))
    if not matches:
        return ""
    _, card_id = max(matches)
    return card_id


def _overlap(quote: str, other: str) -> bool:
    return quote in other or other in quote
