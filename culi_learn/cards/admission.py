"""Admit cards that no person typed in a session. They support no card and retire none."""

from dataclasses import replace
from typing import Literal

from culi_learn.cards import creation
from culi_learn.cards.holds import Hold, hold_reason
from culi_learn.cards.lifecycle import was_declined
from culi_learn.language.stance import contradicts, is_near_duplicate, stance
from culi_learn.store.card import Card
from culi_learn.store.database import Database
from culi_learn.system.digest import digest

Outcome = Literal["added", "known", "rejected"]


class Intake:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._cards: dict[str, Card] = {}
        self._terms: dict[str, set[str]] = {}
        for card in db.cards.find():
            if card.kind != "pattern":
                self._know(card)

    def admit(self, draft: Card) -> tuple[Outcome, Card]:
        """Store a draft with the status that it asks for, unless it must wait or is known."""
        # The id recognises a second import even after the card was edited.
        card_id = "c" + digest(draft.text, draft.scope, draft.project, draft.qualifier)[:9]
        related = self._related_to(draft)
        twins = [card for card in related if is_near_duplicate(card.text, draft.text)]
        if card_id in self._cards:
            twins.append(self._cards[card_id])
        for twin in twins:
            if twin.status == "rejected":
                return "rejected", twin

        rival_id = _active_rival(draft, related)
        hold = _hold(draft, rival_id)
        is_active = draft.status == "active" and not hold
        if twins:
            active_twins = [card for card in twins if card.status == "active"]
            twin = (active_twins or twins)[0]
            waits_from_elsewhere = twin.status == "candidate" and twin.origin != draft.origin
            if not (is_active and waits_from_elsewhere):
                return "known", twin
            card_id = twin.id  # the import settles a waiting card, in the import's words

        # `said_at` stays zero, so that whatever the person says in a session wins a conflict.
        card = replace(draft, id=card_id, hold=hold, overrides=rival_id, stated=is_active)
        if not is_active:
            card = replace(card, status="candidate")
        card = creation.create(self._db, card)
        self._know(card)
        return "added", card

    def _know(self, card: Card) -> None:
        self._cards[card.id] = card
        self._terms[card.id] = _terms(card)

    def _related_to(self, draft: Card) -> list[Card]:
        """Twins and rivals share half their terms, and this test is far quicker than theirs."""
        ours = _terms(draft)
        related = []
        for card in self._cards.values():
            theirs = self._terms[card.id]
            shares_half = 2 * len(ours & theirs) >= min(len(ours), len(theirs))
            if shares_half and _covers(card, draft):
                related.append(card)
        return related


def _terms(card: Card) -> set[str]:
    return set().union(*stance(card.text))


def _covers(card: Card, draft: Card) -> bool:
    """A wider card speaks for the draft's scope too, once it is active or declined."""
    if card.shares_scope_with(draft):
        return True
    is_decided = card.status == "active" or was_declined(card)
    holds_there = not card.qualifier and card.project in ("", draft.project)
    return is_decided and holds_there


def _active_rival(draft: Card, related: list[Card]) -> str:
    for card in related:
        if card.status == "active" and contradicts(card.text, draft.text):
            return card.id
    return ""


def _hold(draft: Card, rival_id: str) -> str:
    for_its_words = hold_reason(draft.text)
    if for_its_words:
        return for_its_words
    if rival_id:
        return Hold.CONFLICTS.format(rival_id)
    return draft.hold
