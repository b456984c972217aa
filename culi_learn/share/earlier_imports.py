"""Give cards that were imported without their folder or their triggers the place that they lost."""

import time
from dataclasses import replace
from typing import NamedTuple

from culi_learn.cards.admission import id_of
from culi_learn.hosts import registry
from culi_learn.privacy.checkout import Checkout
from culi_learn.share import in_files
from culi_learn.store.card import Card, Origin
from culi_learn.store.database import Database
from culi_learn.store.triggers import PlacedBy


class Draft(NamedTuple):
    where: str
    card: Card
    former_id: str  # the id that such an import gave it
    bare_text: str  # without its headings


def give_places(db: Database, here: Checkout, drafts: list[Draft]) -> list[Card]:
    """Returns the cards that have changed."""
    for_all = _rules_of_the_top(db, here)
    wide_ids = set()
    for draft in drafts:
        if draft.card.scope != "dir" and not draft.card.triggers.paths:
            for_all.add(draft.card.text)
            wide_ids.add(draft.former_id)

    placed = []
    for draft in drafts:
        card = db.cards.get(draft.former_id)
        if card is None or not _is_as_imported(card, draft):
            continue
        narrows = draft.card.scope != card.scope or draft.card.triggers.paths
        was_said_too = bool(db.evidence.of(card.id))
        if narrows and (card.text in for_all or card.id in wide_ids or was_said_too):
            continue
        changed = _with_place_of(draft.card, card)
        if changed != card:
            placed.append(db.cards.save(replace(changed, changed_at=time.time())))
    return placed


def _rules_of_the_top(db: Database, here: Checkout) -> set[str]:
    """Those in the files that hold for the whole project, but for what an export put there."""
    exported = in_files.Written(db, here.project)
    texts = set()
    for host in registry.hosts():
        for body in host.files.loaded(here.folder).values():
            texts |= in_files.bullet_texts(body)
    return {text for text in texts if text not in exported}


def _is_as_imported(card: Card, draft: Draft) -> bool:
    """Its place, that is. It may have been reworded."""
    is_in_force = card.status in ("active", "candidate")
    in_whole_project = card.scope == "project" and draft.card.scope == "dir"
    has_its_scope = card.shares_scope_with(draft.card) or in_whole_project
    # A card that was edited and has the same words was put in its place by the person.
    is_an_import = card.origin == Origin.IMPORT or _is_reworded(card)
    return is_in_force and is_an_import and has_its_scope and card.placed_by != PlacedBy.PERSON


def _is_reworded(card: Card) -> bool:
    return id_of(card) != card.id


def _with_place_of(draft: Card, card: Card) -> Card:
    is_reworded = _is_reworded(card)
    card = replace(card, scope=draft.scope, qualifier=draft.qualifier)
    if draft.placed_by == PlacedBy.PERSON or (draft.placed_by and not card.placed_by):
        card = replace(card, triggers=draft.triggers, placed_by=draft.placed_by)
    if not is_reworded:
        card = replace(card, text=draft.text)
    return card
