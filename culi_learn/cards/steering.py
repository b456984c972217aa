"""What the person does to cards by hand."""

import os
import time
from dataclasses import replace

from culi_learn.cards import lifecycle, proposing, settling
from culi_learn.cards.checks.action import Site
from culi_learn.cards.checks.pattern import patterns_of
from culi_learn.cards.holds import Hold
from culi_learn.cards.lifecycle import Changes, Lesson, set_status, shadow
from culi_learn.cards.scopes import NamedScope
from culi_learn.language.stance import contradicts, is_near_duplicate
from culi_learn.store.card import Card, Evidence, Origin
from culi_learn.store.check import Check, Strength
from culi_learn.store.database import Database
from culi_learn.store.triggers import PlacedBy, Triggers
from culi_learn.system.errors import UsageError
from culi_learn.system.globs import longest_literal
from culi_learn.system.paths import real
from culi_learn.system.place import locate

_SHORTEST_PREFIX = 3


def find(db: Database, given: str) -> Card:
    """The card with this id, or with the only id that starts so."""
    wanted = given.strip(" []`").lower()
    card = db.cards.get(wanted) or db.cards.get(db.cards.stored_id(wanted))
    if card:
        return card

    found = []
    if len(wanted) >= _SHORTEST_PREFIX:
        found = db.cards.with_id_prefix(wanted)
    if len(found) == 1:
        return found[0]
    advice = "`culi cards` lists the ids."
    if found:
        raise UsageError(f"{len(found)} cards have an id that starts with {given!r}. {advice}")
    raise UsageError(f"No card has the id {given!r}. {advice}")


def remember(db: Database, draft: Card, session: str, at: float) -> Card:
    """Store what the person dictated. Storing the same moment twice changes nothing."""
    with db.transaction():
        is_new = not db.evidence.card_dictated(at, draft.text)
        if is_new:
            lesson = _dictated_lesson(db, draft, session, at)
            lifecycle.absorb(db, [lesson], Changes(), review_first=False)
        card = find(db, db.evidence.card_dictated(at, draft.text) or "")
        if is_new and not draft.hold:
            proposing.ask_about_rivals(db, card)
        if draft.id and draft.id != card.id:  # a hook has already shown the user that id
            db.cards.note_merged(draft.id, card.id)
        return card


def _dictated_lesson(db: Database, draft: Card, session: str, at: float) -> Lesson:
    if db.cards.get(draft.id):
        draft = replace(draft, id="")  # that id is taken
    by_a_person = draft.hold not in (Hold.SCRIPTED, Hold.BY_AGENT)
    draft = replace(draft, stated=by_a_person, origin=Origin.REMEMBER)
    if by_a_person:
        return Lesson(draft, Evidence(draft.text, session, at, "typed"))
    return Lesson(draft, Evidence(draft.text, session, at, "pasted"))


def approve(db: Database, card: Card) -> list[Card]:
    """Activate a card, as something that the person stated. Returns the cards that it retires."""
    with db.transaction():
        now = time.time()
        if db.proposals.is_merged(card.id):  # the card that was kept is no rival of its own twin
            card = settling.undo(db, card)
        successor = card.replaced_by  # if it was retired; activating it clears the field
        card = replace(card, stated=True, hold="", renewed_at=now, said_at=now)
        card = set_status(db, card, "active")

        retired = []
        for other in db.cards.find(status="active"):
            if other.id == card.id or other.kind == "pattern":
                continue
            is_in_another_project = card.project and other.project not in ("", card.project)
            if is_in_another_project or card.is_for_other_paths_than(other):
                continue
            is_known_rival = other.id in (card.overrides, successor)
            is_rival = is_known_rival or contradicts(card.text, other.text)
            if card.is_wider_than(other):
                # The narrower card stays, as an exception or so that the agent gets just one.
                if is_rival or is_near_duplicate(card.text, other.text):
                    shadow(db, other, over=card)
            elif is_rival and other.is_wider_than(card):
                card = shadow(db, card, over=other)
            elif is_rival and other.shares_scope_with(card):
                retired.append(set_status(db, other, "retired", replaced_by=card.id))
        return retired


def reject(db: Database, card: Card) -> list[Card]:
    """Rejecting a card undoes it. Returns the cards that it had retired, which come back."""
    with db.transaction():
        set_status(db, card, "rejected")
        restored = []
        for old in db.cards.retired_by(card.id):
            if db.proposals.is_merged(old.id):  # it says what was just rejected
                continue
            if old.stated and not old.hold:
                restored.append(set_status(db, old, "active"))
            else:
                restored.append(set_status(db, old, "candidate"))
        return restored


def edit(db: Database, edited: Card) -> Card:
    """Store a card with new words or a new scope. An active one is then the person's own."""
    with db.transaction():
        before = find(db, edited.id)
        if edited.text != before.text:
            _trim_check(db, before, edited)
            edited = _to_be_placed_again(edited)

        if edited.kind != "pattern":
            edited = replace(edited, origin=Origin.EDITED)
        now = time.time()
        card = db.cards.save(replace(edited, changed_at=now, renewed_at=now, said_at=now))
        if card.status == "active":
            approve(db, card)
        return find(db, card.id)


def _to_be_placed_again(card: Card) -> Card:
    """What a model made of its old words need not hold for the new."""
    card = replace(card, drafted_check=Check(), offers_guard=False)
    if card.placed_by == PlacedBy.PERSON:
        return card
    return replace(card, triggers=Triggers(), placed_by=PlacedBy.NOBODY)


def _trim_check(db: Database, before: Card, edited: Card) -> None:
    stored = db.checks.of(edited.id)
    if stored is None or stored.strength == Strength.OFF:
        return
    trimmed = trimmed_check(stored.check, before, edited)
    if trimmed and stored.is_guard:
        db.checks.set(edited.id, trimmed, stored.strength)
    else:
        db.checks.remove(edited.id)


def trimmed_check(check: Check, before: Card, edited: Card) -> Check:
    """A check must not go on firing for what the card's words no longer name."""
    no_longer_named = set(patterns_of(before)) - set(patterns_of(edited))
    for glob in check.path:
        name = longest_literal(glob)
        if name in before.text and name not in edited.text:
            no_longer_named.add(glob)
    entries = check.as_json()
    for key in ("pattern", "path"):
        entries[key] = [entry for entry in entries.get(key, ()) if entry not in no_longer_named]
    return Check(**entries)


def in_scope(db: Database, card: Card, named: NamedScope, folder: str) -> Card:
    """The card in another scope, not yet stored. If it has no project, it gets the folder's."""
    if named.scope in ("global", "language"):
        return replace(card, scope=named.scope, project="", qualifier=named.qualifier)

    place = locate(folder)
    project = card.project or db.projects.register(place)
    if named.scope == "project":
        if card.kind == "pattern":  # its qualifier is the branch that it points to
            return replace(card, scope="project", project=project)
        return replace(card, scope="project", project=project, qualifier="")

    if named.scope == "dir":
        inside = _folder_in(db, project, named.qualifier, folder)
        if not inside:
            return replace(card, scope="project", project=project, qualifier="")
        return replace(card, scope="dir", project=project, qualifier=inside)

    branch = named.qualifier
    if not branch and db.projects.find(place) == project:
        branch = place.branch
    if not branch:
        raise UsageError("No branch of the card's project is checked out here. Write branch:NAME.")
    return replace(card, scope="branch", project=project, qualifier=branch)


def _folder_in(db: Database, project: str, typed: str, working_folder: str) -> str:
    """From the project's top. It may be typed from there, or from the working folder."""
    place = locate(working_folder)
    if db.projects.find(place) != project:
        working_folder = db.projects.root_of(project)
        place = locate(working_folder)
    site = Site(real(working_folder), place.aliases_of("dir"), "")
    path = os.path.expanduser(typed.replace("\\", "/"))
    base = site.folder
    if not os.path.isdir(os.path.join(base, path)):
        base = site.checkout_of(base)
    inside = site.in_project(path, base)
    if inside is None or os.path.isfile(os.path.join(base, path)) or "*" in path:
        raise UsageError(f"{typed} is no folder in the project. Write one as in dir:packages/web.")
    return inside
