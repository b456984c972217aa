"""How lessons create, reinforce, confirm, replace and retire cards."""

import time
from dataclasses import dataclass, replace

from culi_learn.cards import creation
from culi_learn.cards.holds import Hold
from culi_learn.language.stance import contradicts, is_near_duplicate, is_opposed
from culi_learn.language.words import terms
from culi_learn.store.card import Card, Evidence, Origin, Status, is_future
from culi_learn.store.database import Database

SESSIONS_TO_ACTIVATE = 2


@dataclass(frozen=True)
class Lesson:
    draft: Card
    evidence: Evidence
    same_as: str = ""
    replaces: str = ""


@dataclass
class Changes:
    created: int = 0
    reinforced: int = 0
    confirmed: int = 0
    retired: int = 0


def absorb(db: Database, lessons: list[Lesson], changes: Changes, *, review_first: bool) -> None:
    """Store the lessons of one answer, in the order in which they were said."""
    with db.transaction():
        # Taken first: two lessons of this answer may share a quote and still differ.
        reworded = [_mined_before(db, lesson) for lesson in lessons]
        for lesson, earlier in sorted(
            zip(lessons, reworded, strict=True), key=lambda pair: pair[0].evidence.at
        ):
            lesson = replace(lesson, same_as=lesson.same_as or earlier)
            _Absorption(db, lesson, changes, review_first).run()


def set_status(db: Database, card: Card, status: Status, replaced_by: str = "") -> Card:
    changed = replace(card, status=status, replaced_by=replaced_by, changed_at=time.time())
    return db.cards.save(changed)


def _mined_before(db: Database, lesson: Lesson) -> str:
    """The card that these very words already gave, offline or before a re-mine."""
    quote, ours = lesson.evidence.quote, set(terms(lesson.draft.text))
    rows = db.evidence.derived_from(lesson.evidence.window)
    scores = [
        (len(ours & set(terms(text))) / max(1, len(ours)), card_id)
        for card_id, text, _, old in rows
        if quote in old or old in quote or lesson.evidence.source in ("fix", "loop")
    ]
    best, card_id = max(scores, default=(0, ""))
    return card_id if best >= 0.3 else ""


class _Absorption:
    def __init__(self, db: Database, lesson: Lesson, changes: Changes, review_first: bool) -> None:
        self.db, self.lesson, self.changes, self.review_first = db, lesson, changes, review_first
        self.draft, self.evidence = lesson.draft, lesson.evidence
        visible = db.cards.visible_in(self.draft.project)
        self.peers = [self._soundly_timed(card) for card in visible if card.kind != "pattern"]

    def _soundly_timed(self, card: Card) -> Card:
        """A card that a wrong clock dated ahead must not beat what is said after it."""
        if is_future(card.said_at):
            return replace(card, said_at=0.0)
        if self.draft.origin == Origin.REMEMBER and card.said_at > card.renewed_at:
            return replace(card, said_at=card.renewed_at)  # it was said before it was stored
        return card

    def run(self) -> None:
        twin = self._twin()
        if twin and twin.status in ("rejected", "retired") and not self._revives(twin):
            self.db.evidence.add(twin.id, self.evidence)
            return
        if not twin and self._was_edited():
            return
        card = self._reinforce(twin) if twin else self._create()
        card = self._settle_conflicts(card)
        if card.status == "candidate" and self._is_earned(card):
            card = set_status(self.db, card, "active")
            self.changes.confirmed += twin is not None

    def _was_edited(self) -> bool:
        """Whether these words gave a card that the person has since reworded or moved."""
        quote = self.evidence.quote
        for earlier in self.db.evidence.derived_from(self.evidence.window):
            if earlier.origin == Origin.EDITED and (
                quote in earlier.quote or earlier.quote in quote
            ):
                return True
        return False

    def _twin(self) -> Card | None:
        twins = [card for card in self.peers if self._is_same(card) and self._may_join(card)]
        order = ("rejected", "active", "candidate", "retired")
        return min(
            twins,
            key=lambda card: (not card.shares_scope_with(self.draft), order.index(card.status)),
            default=None,
        )

    def _is_same(self, card: Card) -> bool:
        if card.id == self.lesson.replaces:
            return card.text == self.draft.text
        if card.id == self.lesson.same_as:
            return not is_opposed(card.text, self.draft.text)
        if card.worked and (card.failed, card.worked) == (self.draft.failed, self.draft.worked):
            return True
        return is_near_duplicate(card.text, self.draft.text)

    def _may_join(self, card: Card) -> bool:
        if not card.is_wider_than(self.draft):
            return card.scope != self.draft.scope or card.shares_scope_with(self.draft)
        # Words about one project must not activate a card for all of them.
        declined = card.status == "rejected" and card.origin != Origin.PROMOTION
        declined = declined and self.draft.origin != Origin.REMEMBER
        return card.status == "active" or declined or card.project != ""

    def _revives(self, card: Card) -> bool:
        """A retired card returns only on new words, said after those that retired it. A
        rejected one returns only if the person dictates it."""
        if card.status == "rejected":
            return self.draft.origin == Origin.REMEMBER and not self.draft.hold
        successor = self.db.cards.get(card.replaced_by)
        successor = successor and self._soundly_timed(successor)
        known = any(e.window == self.evidence.window for e in self.db.evidence.of(card.id))
        if known and self.evidence.window is not None:
            return False
        return self.evidence.supports and (not successor or self.evidence.at > successor.said_at)

    def _create(self) -> Card:
        card_id = self.draft.id or creation.unused_id(self.db, self.draft.text, self.evidence.at)
        draft = replace(self.draft, id=card_id, said_at=self.evidence.at)
        self.changes.created += 1
        return creation.create(self.db, draft, [self.evidence])

    def _reinforce(self, card: Card) -> Card:
        draft, now = self.draft, time.time()
        sessions = {e.session for e in self.db.evidence.of(card.id)}
        is_new = self.db.evidence.add(card.id, self.evidence)
        provisional = card.origin == Origin.OFFLINE and draft.origin != Origin.OFFLINE
        if card.status != "active" and (
            provisional or (card.hold and not draft.hold and draft.stated)
        ):
            # Better founded wording: a model's for the offline rules', typed for held.
            card = replace(draft, id=card.id, created_at=card.created_at, said_at=card.said_at)
            card = replace(card, changed_at=now, renewed_at=now)
        if is_new and self.evidence.session not in sessions:
            self.changes.reinforced += 1
            best = max(card.confidence, draft.confidence)
            if not self.db.deliveries.is_repeat(card.id, self.evidence.window):
                card = replace(card, confidence=round(best + (1 - best) / 4, 3))
        if is_new:
            card = replace(card, renewed_at=now, said_at=max(card.said_at, self.evidence.at))
        says_more = set(terms(draft.text)) > set(terms(card.text))
        if draft.origin == Origin.REMEMBER and says_more and not draft.hold:
            card = replace(card, text=draft.text, changed_at=now)
        if draft.stated and not draft.hold:
            card = replace(card, stated=True)
            if draft.is_wider_than(card):
                wider = {"project": draft.project, "qualifier": draft.qualifier}
                card = replace(card, scope=draft.scope, changed_at=now, **wider)  # type: ignore[arg-type]
        if card.status in ("retired", "rejected"):
            card = replace(card, status="candidate", replaced_by="", changed_at=now)
        return self.db.cards.save(card)

    def _settle_conflicts(self, card: Card) -> Card:
        for rival in self.peers:
            if rival.id == card.id or rival.status not in ("active", "candidate"):
                continue
            if not self._conflicts(card, rival):
                continue
            rival_is_typed = rival.kind != "fix" and (rival.status == "active" or not rival.hold)
            # A mere candidate takes the place of what the person stated only once it is active.
            rival_waits = rival.status == "candidate" and card.stated
            card_waits = rival.status == "active" and not self._is_earned(card)
            card_waits = card_waits and (rival.stated or self.draft.origin == Origin.OFFLINE)
            if rival.said_at > card.said_at and (card.is_wider_than(rival) or rival_waits):
                self.db.cards.save(replace(rival, overrides=card.id))
            elif rival.said_at > card.said_at and (rival_is_typed or card.kind == "fix"):
                self.changes.retired += 1
                return set_status(self.db, card, "retired", rival.id)
            elif rival.is_wider_than(card) or card.hold or self.review_first or card_waits:
                card = self.db.cards.save(replace(card, overrides=rival.id))
            elif self.evidence.source != "typed" and rival.kind != "fix":
                hold = Hold.CONFLICTS.format(rival.id)
                card = self.db.cards.save(replace(card, overrides=rival.id, hold=hold))
            else:
                self.changes.retired += 1
                set_status(self.db, rival, "retired", card.id)
        return card

    def _conflicts(self, card: Card, rival: Card) -> bool:
        if card.scope == rival.scope and not card.shares_scope_with(rival):
            return False  # another branch or language
        if rival.id in (self.lesson.replaces, card.overrides) or rival.replaced_by == card.id:
            return True
        if rival.id == self.lesson.same_as:
            return is_opposed(card.text, rival.text)
        return contradicts(card.text, rival.text)

    def _is_earned(self, card: Card) -> bool:
        if self.review_first or card.hold or self.draft.hold or self.draft.origin == Origin.OFFLINE:
            return False
        sessions = {e.session for e in self.db.evidence.of(card.id) if e.supports}
        return card.stated or len(sessions) >= SESSIONS_TO_ACTIVATE
