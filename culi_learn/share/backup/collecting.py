"""Gather a home's contents."""

from typing import Any

from culi_learn.privacy import exclusions
from culi_learn.share.backup import ignoring
from culi_learn.share.backup.contents import (
    Contents,
    SavedCard,
    SavedCheck,
    SavedChoice,
    SavedMembership,
    SavedProject,
    SavedQuote,
    SavedTriggers,
)
from culi_learn.store.card import Card
from culi_learn.store.database import Database
from culi_learn.store.exclusions import ExclusionKind
from culi_learn.system.home import Home


def contents_of(home: Home, db: Database) -> Contents:
    projects = []
    for project, place in db.projects.places().items():
        name = db.projects.name_of(project)
        projects.append(SavedProject(project, name, place.root, sorted(place.aliases)))
    kinds = set(ExclusionKind) - {ExclusionKind.PROJECT, ExclusionKind.FOLDER}
    excluded = [entry for entry in exclusions.disabled_and_forgotten(home, db) if entry[0] in kinds]
    return Contents(
        projects=projects,
        cards=cards_of(db),
        ignored=ignoring.to_save(exclusions.load(home, db).ignored),
        excluded=sorted(excluded),  # type: ignore[arg-type]
        memberships=[SavedMembership(*membership) for membership in db.teams.memberships()],
        choices=[SavedChoice(**vars(choice)) for choice in db.teams.all_choices()],
    )


def cards_of(db: Database) -> list[SavedCard]:
    duplicates = db.proposals.merged()
    return [_saved(db, card, is_duplicate=card.id in duplicates) for card in db.cards.find()]


def _saved(db: Database, card: Card, *, is_duplicate: bool) -> SavedCard:
    values: dict[str, Any] = vars(card) | {
        "triggers": SavedTriggers(**card.triggers.as_json()),
        "drafted_check": card.drafted_check.as_json(),
    }
    check = None
    stored = db.checks.of(card.id)
    if stored:
        check = SavedCheck(stored.check.as_json(), stored.strength)  # type: ignore[arg-type]
    return SavedCard(
        **values,
        check=check,
        is_duplicate=is_duplicate,
        evidence=[SavedQuote(*quote) for quote in db.restoring.quotes_of(card.id)],
        births=[(birth.at, birth.id) for birth in db.lineage.births(card.id)],
        times=db.lineage.times(card.id),
    )
