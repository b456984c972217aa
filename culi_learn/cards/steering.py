"""What the person does to cards by hand."""

import time
from dataclasses import replace

from culi_learn.cards import lifecycle
from culi_learn.cards.guards.pattern import patterns_of
from culi_learn.cards.holds import Hold
from culi_learn.cards.lifecycle import Changes, Lesson, set_status
from culi_learn.language.stance import contradicts, is_near_duplicate
from culi_learn.store.card import Card, Evidence, Origin
from culi_learn.store.database import Database
from culi_learn.system.errors import UsageError

_SHORTEST_PREFIX = 3


def find(db: Database, given: str) -> Card:
    """The card with this id, or with the only id that starts so."""
    wanted = given.strip(" []`").lower()
    if card := db.cards.get(wanted) or db.cards.get(db.cards.stored_id(wanted)):
        return card
    found = db.cards.with_id_prefix(wanted) if len(wanted) >= _SHORTEST_PREFIX else []
    if len(found) == 1:
        return found[0]
    cause = f"{len(found)} cards have an id that starts with" if found else "No card has the id"
    raise UsageError(f"{cause} {given!r}. `culi cards` lists the ids.")


def remember(db: Database, draft: Card, session: str, at: float) -> Card:
    """Store what the person dictated. Storing the same moment twice changes nothing."""
    with db.transaction():
        if not db.evidence.card_dictated(at, draft.text):
            free_id = "" if db.cards.get(draft.id) else draft.id
            by_a_person = draft.hold not in (Hold.SCRIPTED, Hold.BY_AGENT)
            lesson = Lesson(
                replace(draft, id=free_id, stated=by_a_person, origin=Origin.REMEMBER),
                Evidence(draft.text, session, at, "typed" if by_a_person else "pasted"),
            )
            lifecycle.absorb(db, [lesson], Changes(), review_first=False)
        card = find(db, db.evidence.card_dictated(at, draft.text) or "")
        if draft.id not in ("", card.id):  # a hook has already shown the user that id
            db.cards.note_merged(draft.id, card.id)
        return card


def approve(db: Database, card: Card) -> list[Card]:
    """Activate a card, as something that the person stated. Returns the cards that it retires."""
    with db.transaction():
        predecessor = card.replaced_by
        card = replace(card, stated=True, hold="", renewed_at=time.time(), said_at=time.time())
        card = set_status(db, card, "active")
        retired = []
        for rival in db.cards.find(status="active"):
            if rival.kind == "pattern":
                continue
            if rival.id == card.id or (rival.project and card.project not in ("", rival.project)):
                continue
            conflicts = rival.id in (card.overrides, predecessor)
            conflicts = conflicts or contradicts(card.text, rival.text)
            if card.is_wider_than(rival):
                if conflicts or is_near_duplicate(card.text, rival.text):
                    db.cards.save(replace(rival, overrides=card.id))
            elif conflicts and rival.is_wider_than(card):
                card = db.cards.save(replace(card, overrides=rival.id))
            elif conflicts and rival.shares_scope_with(card):
                retired.append(set_status(db, rival, "retired", card.id))
        return retired


def reject(db: Database, card: Card) -> list[Card]:
    """Rejecting a card undoes it. Returns the cards that it had retired, which come back."""
    with db.transaction():
        set_status(db, card, "rejected")
        return [
            set_status(db, old, "active" if old.stated and not old.hold else "candidate")
            for old in db.cards.find(status="retired")
            if old.replaced_by == card.id
        ]


def edit(db: Database, edited: Card) -> Card:
    """Store a card with new words or a new scope. An active one is then the person's own."""
    with db.transaction():
        now, before = time.time(), find(db, edited.id)
        no_longer_named = set(patterns_of(before)) - set(patterns_of(edited))
        db.guards.replace(edited.id, set(db.guards.patterns_of(edited.id)) - no_longer_named)
        edited = edited if edited.kind == "pattern" else replace(edited, origin=Origin.EDITED)
        card = db.cards.save(replace(edited, changed_at=now, renewed_at=now, said_at=now))
        if card.status == "active":
            approve(db, card)
        return find(db, card.id)
