"""What the person does to a team's card. It holds for them at once, and no file is touched."""

import time
from dataclasses import fields, replace

from culi_learn.cards.steering import trimmed_check
from culi_learn.share.team import private
from culi_learn.share.team.content import Content, content_of, guard_field
from culi_learn.share.team.roster import TeamCard, approval_of
from culi_learn.store.card import Card
from culi_learn.store.check import Check
from culi_learn.store.database import Database
from culi_learn.store.teams import Choice
from culi_learn.system.errors import UsageError


def save(db: Database, choice: Choice) -> None:
    db.teams.save_choice(replace(choice, changed_at=time.time()))


def approve(db: Database, found: TeamCard) -> None:
    save(db, replace(found.choice, is_rejected=False, approved=approval_of(found.card.text)))


def reject(db: Database, found: TeamCard) -> None:
    save(db, replace(found.choice, is_rejected=True))


def reject_unseen(db: Database, own: Card) -> None:
    """A card that they have shared, and whose file the checkout does not have."""
    choice = db.teams.choices(own.project).get(own.replaced_by or own.id)
    if choice:
        save(db, replace(choice, is_rejected=True, edits={}))


def edit(db: Database, found: TeamCard, edited: Card) -> None:
    if edited.scope == "global":
        raise UsageError(
            f"{edited.id} is the team's, and holds only in their repository. "
            "`culi remember --global` makes one for all your projects."
        )
    check = found.content.check
    if edited.text != found.card.text:
        check = trimmed_check(check, found.card, edited)
    choice = found.choice
    if found.card.status == "active":  # the new words are their own
        choice = replace(choice, approved=approval_of(edited.text))
    _change(db, found, choice, content_of(edited, guard_field(check, found.content.strength)))


def set_check(db: Database, found: TeamCard, check: Check, strength: str) -> None:
    _change(db, found, found.choice, replace(found.content, guard=guard_field(check, strength)))


def _change(db: Database, found: TeamCard, choice: Choice, wanted: Content) -> None:
    edits = {}
    for field in fields(Content):
        before = getattr(found.written, field.name)
        after = getattr(wanted, field.name)
        if before != after:
            edits[field.name] = [before, after]
        if after != getattr(found.content, field.name):
            private.refuse_own_paths(found.card.id, after, found.files[0].top)
    save(db, replace(choice, edits=edits))
