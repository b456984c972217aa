"""What the person does to cards by hand."""

import time
from dataclasses import replace

from culi_learn.cards import lifecycle, table
from culi_learn.cards.guards.pattern import patterns_of
from culi_learn.cards.holds import BY_AGENT, SCRIPTED
from culi_learn.cards.lifecycle import EDITED, REMEMBER, Changes, Lesson, set_status
from culi_learn.language.stance import contradicts, is_near_duplicate
from culi_learn.store.card import Card, Evidence
from culi_learn.store.database import Database
from culi_learn.system.errors import UsageError

_SHORTEST_PREFIX = 3


def find(db: Database, given: str) -> Card:
    """The card with this id, or with the only id that starts so."""
    wanted = given.strip(" []`").lower()
    if card := table.get(db, wanted) or table.get(db, db.get(f"merged:{wanted}", "")):
        return card
    found = table.select(db, "instr(id, ?) = 1", wanted) if len(wanted) >= _SHORTEST_PREFIX else []
    if len(found) == 1:
        return found[0]
    cause = f"{len(found)} cards have an id that starts with" if found else "No card has the id"
    raise UsageError(f"{cause} {given!r}. `culi cards` lists the ids.")


def remember(db: Database, draft: Card, session: str, at: float) -> Card:
    """Store what the person dictated. Storing the same moment twice changes nothing."""
    with db.transaction():
        known = "SELECT card FROM evidence WHERE window IS NULL AND at = ? AND quote = ?"
        if not db.value(known, at, draft.text):
            free_id = "" if table.get(db, draft.id) else draft.id
            by_a_person = draft.hold not in (SCRIPTED, BY_AGENT)
            lesson = Lesson(
                replace(draft, id=free_id, stated=by_a_person, origin=REMEMBER),
                Evidence(draft.text, session, at, "typed" if by_a_person else "pasted"),
            )
            lifecycle.absorb(db, [lesson], Changes(), review_first=False)
        card = find(db, db.value(known, at, draft.text))
        if draft.id not in ("", card.id):  # a hook has already shown the user that id
            db.put(f"merged:{draft.id}", card.id)
        return card


def approve(db: Database, card: Card) -> list[Card]:
    """Activate a card, as something that the person stated. Returns the cards that it retires."""
    with db.transaction():
        predecessor = card.replaced_by
        card = replace(card, stated=True, hold="", renewed_at=time.time(), said_at=time.time())
        card = set_status(db, card, "active")
        retired = []
        for rival in table.select(db, "status = 'active' AND kind != 'pattern'"):
            if rival.id == card.id or (rival.project and card.project not in ("", rival.project)):
                continue
            conflicts = rival.id in (card.overrides, predecessor)
            conflicts = conflicts or contradicts(card.text, rival.text)
            if card.is_wider_than(rival):
                if conflicts or is_near_duplicate(card.text, rival.text):
                    table.save(db, replace(rival, overrides=card.id))
            elif conflicts and rival.is_wider_than(card):
                card = table.save(db, replace(card, overrides=rival.id))
            elif conflicts and rival.shares_scope_with(card):
                retired.append(set_status(db, rival, "retired", card.id))
        return retired


def reject(db: Database, card: Card) -> list[Card]:
    """Rejecting a card undoes it. Returns the cards that it had retired, which come back."""
    with db.transaction():
        set_status(db, card, "rejected")
        return [
            set_status(db, old, "active" if old.stated and not old.hold else "candidate")
            for old in table.select(db, "status = 'retired' AND replaced_by = ?", card.id)
        ]


def edit(db: Database, edited: Card) -> Card:
    """Store a card with new words or a new scope. An active one is then the person's own."""
    with db.transaction():
        now, before = time.time(), find(db, edited.id)
        for pattern in set(patterns_of(before)) - set(patterns_of(edited)):
            db.run("DELETE FROM guards WHERE card = ? AND pattern = ?", edited.id, pattern)
        edited = edited if edited.kind == "pattern" else replace(edited, origin=EDITED)
        card = table.save(db, replace(edited, changed_at=now, renewed_at=now, said_at=now))
        if card.status == "active":
            approve(db, card)
        return find(db, card.id)
