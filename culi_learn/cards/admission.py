"""Admit cards that no person typed in a session. They support no card and retire none."""

from dataclasses import replace
from typing import Literal

from culi_learn.cards import creation
from culi_learn.cards.holds import Hold, hold_reason
from culi_learn.cards.lifecycle import shadow, was_declined
from culi_learn.cards.similar import Similar
from culi_learn.language.stance import contradicts, is_near_duplicate
from culi_learn.store.card import Card, Origin
from culi_learn.store.database import Database
from culi_learn.system.digest import digest

Outcome = Literal["added", "known", "rejected"]


class Intake:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._cards: dict[str, Card] = {}
        self._similar = Similar()
        for card in db.cards.find():
            if card.kind != "pattern":
                self._know(card)

    def admit(self, draft: Card, former_id: str = "", bare_text: str = "") -> tuple[Outcome, Card]:
        """Store a draft with the status that it asks for, unless it must wait or is known.

        `former_id` is the one that it had if it was imported without its folder or its paths.
        `bare_text` is its text without headings, as other cards would say it.
        """
        card_id = id_of(draft)
        bare = replace(draft, text=bare_text or draft.text)
        similar = self._similar_to(draft)
        related = [card for card in similar if _covers(card, draft)]
        twins = [card for card in related if is_near_duplicate(card.text, draft.text)]
        twins += [card for card in related if is_near_duplicate(card.text, bare.text)]
        if card_id in self._cards:
            twins.append(self._cards[card_id])
        if former_id in self._cards and _covers(self._cards[former_id], draft):
            twins.append(self._cards[former_id])
        if card_id in self._cards and self._went_to_a_folder(card_id, draft):
            twins = [card for card in twins if card.id != card_id]
            card_id = creation.unused_id(self._db, card_id)
        for twin in twins:
            if twin.status == "rejected":
                return "rejected", twin

        rival_id = _active_rival(draft, related) or _active_rival(bare, related)
        hold = _hold(draft, self._cards.get(rival_id))
        is_active = draft.status == "active" and not hold
        if twins:
            active_twins = [card for card in twins if card.status == "active"]
            twin = (active_twins or twins)[0]
            waits_from_elsewhere = twin.status == "candidate" and twin.origin != draft.origin
            if not (is_active and (waits_from_elsewhere or self._has_lost_its_rival(twin))):
                return "known", twin
            card_id = twin.id  # the import settles a waiting card, in the import's words

        # `said_at` stays zero, so that whatever the person says in a session wins a conflict.
        card = replace(draft, id=card_id, hold=hold, overrides=rival_id, stated=is_active)
        if not is_active:
            card = replace(card, status="candidate")
        card = creation.create(self._db, card)
        self._know(card)
        if is_active:
            self._yield_to_exceptions(card, similar)
        return "added", card

    def _went_to_a_folder(self, card_id: str, draft: Card) -> bool:
        """Whether the card with the draft's id was an earlier import of a nested file's rule."""
        card = self._cards[card_id]
        return card.origin == Origin.IMPORT and card.scope == "dir" and draft.scope != "dir"

    def _has_lost_its_rival(self, card: Card) -> bool:
        """Whether an import waits for a conflict that has proved to be between two folders."""
        rival = self._cards.get(card.overrides)
        if rival is None or card.status != "candidate" or card.origin != Origin.IMPORT:
            return False
        are_apart = not _covers(rival, card) or _is_exception_to(card, rival)
        return are_apart and card.hold == Hold.CONFLICTS.format(rival.id)

    def _yield_to_exceptions(self, card: Card, similar: list[Card]) -> None:
        """A nested file may have been imported before the one above it."""
        for other in similar:
            is_free = other.status == "active" and not other.overrides
            if is_free and _is_exception_to(other, card) and contradicts(other.text, card.text):
                self._know(shadow(self._db, other, over=card))

    def _know(self, card: Card) -> None:
        self._cards[card.id] = card
        self._similar.add(card)

    def _similar_to(self, draft: Card) -> list[Card]:
        return [self._cards[card_id] for card_id in self._similar.to(draft.text)]


def id_of(draft: Card) -> str:
    """It recognises a second import even after the card was edited."""
    return "c" + digest(draft.text, draft.scope, draft.project, draft.qualifier)[:9]


def _covers(card: Card, draft: Card) -> bool:
    """A wider card speaks for the draft's scope too, once it is active or declined."""
    is_for_other_paths = card.is_limited_to_paths and card.triggers.paths != draft.triggers.paths
    if is_for_other_paths and card.text != draft.text:
        return False
    if card.shares_scope_with(draft):
        return True
    is_decided = card.status == "active" or was_declined(card)
    holds_there = not card.qualifier and card.project in ("", draft.project)
    return is_decided and (holds_there or _lies_within(draft, card))


def _lies_within(card: Card, wider: Card) -> bool:
    """Whether it is for a folder inside the other's project or folder."""
    if card.scope != "dir" or card.project != wider.project:
        return False
    if wider.scope == "dir":
        return card.qualifier.startswith(wider.qualifier + "/")
    return wider.scope == "project"


def _is_exception_to(card: Card, wider: Card) -> bool:
    """The nearest instruction file wins, but none beats what the person said in a session."""
    are_from_files = card.origin == wider.origin == Origin.IMPORT and not wider.said_at
    return are_from_files and _lies_within(card, wider)


def _active_rival(draft: Card, related: list[Card]) -> str:
    for card in related:
        if card.status == "active" and contradicts(card.text, draft.text):
            return card.id
    return ""


def _hold(draft: Card, rival: Card | None) -> str:
    for_its_words = hold_reason(draft.text)
    if for_its_words:
        return for_its_words
    if rival and not _is_exception_to(draft, rival):
        return Hold.CONFLICTS.format(rival.id)
    return draft.hold
