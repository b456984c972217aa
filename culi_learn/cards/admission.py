"""Admit cards that no person typed in a session. They support no card and retire none."""

from dataclasses import replace
from typing import Literal

from culi_learn.cards import creation
from culi_learn.cards.holds import Hold, hold_reason
from culi_learn.language.stance import contradicts, is_near_duplicate, stance
from culi_learn.store.card import Card, Origin
from culi_learn.store.database import Database
from culi_learn.system.digest import digest

Outcome = Literal["added", "known", "rejected"]


class Intake:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._known = {c.id: (c, _terms(c)) for c in db.cards.find() if c.kind != "pattern"}

    def admit(self, draft: Card) -> tuple[Outcome, Card]:
        """Store a draft with the status that it asks for, unless it must wait or is known."""
        # The id recognises a second import even after the card was edited.
        card_id = "c" + digest(draft.text, draft.scope, draft.project, draft.qualifier)[:9]
        ours = _terms(draft)
        related = [
            card
            for card, theirs in self._known.values()
            # Twins and rivals share half their terms, and this test is far quicker than theirs.
            if 2 * len(ours & theirs) >= min(len(ours), len(theirs)) and _covers(card, draft)
        ]
        twins = [card for card in related if is_near_duplicate(card.text, draft.text)]
        twins += [self._known[card_id][0]] if card_id in self._known else []
        if rejected := next((card for card in twins if card.status == "rejected"), None):
            return "rejected", rejected
        active = (card for card in related if card.status == "active")
        rival = next((card.id for card in active if contradicts(card.text, draft.text)), "")
        hold = hold_reason(draft.text) or (Hold.CONFLICTS.format(rival) if rival else draft.hold)
        is_active = draft.status == "active" and not hold
        if twins:
            twin = min(twins, key=lambda card: card.status != "active")
            if not (is_active and twin.status == "candidate" and twin.origin != draft.origin):
                return "known", twin
            card_id = twin.id  # the import settles a waiting card, in the import's words
        # `said_at` stays zero, so that whatever the person says in a session wins a conflict.
        card = replace(draft, id=card_id, hold=hold, overrides=rival, stated=is_active)
        if not is_active:
            card = replace(card, status="candidate")
        card = creation.create(self._db, card)
        self._known[card.id] = card, ours
        return "added", card


def _terms(card: Card) -> set[str]:
    return set().union(*stance(card.text))


def _covers(card: Card, draft: Card) -> bool:
    if card.shares_scope_with(draft):
        return True
    decided = card.status == "active" or (
        card.status == "rejected" and card.origin != Origin.PROMOTION
    )
    return decided and not card.qualifier and card.project in ("", draft.project)
