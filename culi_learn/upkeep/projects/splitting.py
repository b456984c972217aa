"""Take a repository out of a project, with what was learned in it."""

import os
import time
from dataclasses import replace
from typing import NamedTuple

from culi_learn.cards import creation, settling
from culi_learn.privacy import ignore
from culi_learn.store.card import Card
from culi_learn.store.database import Database
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from culi_learn.system.paths import real
from culi_learn.system.place import Place
from culi_learn.upkeep.projects.listing import meant_by
from culi_learn.upkeep.projects.parts import Part, holds, parts_of


class Split(NamedTuple):
    projects: list[str]
    copied: list[str]  # new cards, for those that were taught on both sides or nobody knows where


def split(home: Home, db: Database, given: str) -> Split:
    """A folder or a remote leaves its project. A project named as a whole falls into its parts."""
    with db.transaction():
        project, alias = meant_by(db, given)
        parts = parts_of(db, project, alias)
        staying = _part_with(parts, "dir:" + db.projects.root_of(project)) or next(
            iter(parts), None
        )
        leaving = [part for part in parts if part is not staying]
        if alias:
            leaving = [part for part in parts if alias in part][:1]
        if len(parts) < 2 or not leaving:
            raise UsageError(
                f"{given} shows no second repository to part from. To take out a folder that is "
                "gone, give its path; `culi projects` lists them."
            )
        done = Split([project], [])
        for part in leaving:
            shared = set().union(*(other for other in parts if other is not part))
            _take_out(db, project, part - shared, done)
        ignore.enforce(home, db)
    return done


def _part_with(parts: list[Part], alias: str) -> Part | None:
    return next((part for part in parts if alias in part), None)


def _take_out(db: Database, project: str, part: Part, done: Split) -> None:
    aliases = set(db.projects.aliases_of(project))
    staying = _place_of(db, project, aliases - part)
    new = db.projects.set_apart(project, staying, _place_of(db, project, part))
    done.projects.append(new)
    db.teams.copy(project, to=new)
    origins = db.projects.origins
    # For each earlier project and each transcript: whether it leaves, stays, or both.
    sides: dict[str, set[bool]] = {}
    for alias, origin in origins.of("aliases").items():
        if alias in aliases and alias.startswith("dir:"):
            sides.setdefault(origin, set()).add(alias in part)
    first_projects = origins.of("transcripts")
    for path, folder in origins.folders_of_transcripts(project).items():
        sides[path] = sides.get(first_projects.get(path, ""), set())
        if folder:
            sides[path] = {holds(part, aliases, real(folder))}
        if sides[path] == {True}:
            origins.move_transcript(path, new)
    if holds(part, aliases, db.watched.folder(project).get() or ""):
        db.watched.hand_over(project, new)
    done.copied.extend(_share_out_cards(db, project, new, sides))
    _withdraw_proposals(db, new)


def _withdraw_proposals(db: Database, new: str) -> None:
    """What one repository has lost says nothing of a card that went to another."""
    moved = {card.id for card in db.cards.find(project=new)}
    for proposal in settling.waiting(db):
        if proposal.kind == "stale" and proposal.card in moved:
            db.proposals.withdraw(proposal)


def _place_of(db: Database, project: str, part: Part) -> Place:
    place = Place(db.projects.root_of(project), sorted(part))
    folders = place.aliases_of("dir")
    if folders and place.root not in folders:
        place.root = min(folders, key=lambda folder: (not os.path.isdir(folder), len(folder)))
    return place


def _share_out_cards(
    db: Database, project: str, new: str, sides: dict[str, set[bool]]
) -> list[str]:
    origins = db.projects.origins
    first_projects = origins.of("cards")
    cards = db.cards.find(project=project)
    copied = []
    for card in cards:
        taught: set[bool] = set()
        for path in origins.transcripts_behind(card.id):
            taught |= sides.get(path, set())
        taught = taught or sides.get(first_projects.get(card.id, ""), set())
        if card.kind == "pattern":
            taught = {db.watched.is_on(new)}
        if taught == {True}:
            db.cards.save(replace(card, project=new))
        elif taught != {False} and card.status != "retired":
            copied.append(_copy(db, card, new))
    for twin_id, kept_id in origins.of("twins").items():
        twin = db.cards.get(twin_id)
        kept = db.cards.get(kept_id)
        if not (twin and kept) or twin.project == kept.project:
            continue
        if (twin.status, kept.status) == ("retired", "active"):
            origins.restore_twin(twin_id, time.time())
    for side in (project, new):
        origins.retire_twins(side, time.time())
    return copied


def _copy(db: Database, card: Card, project: str) -> str:
    draft = replace(card, project=project, id=creation.unused_id(db, card.id, project))
    copy = creation.create(db, draft, db.evidence.of(card.id))
    check = db.checks.of(card.id)
    if check:
        db.checks.set(copy.id, check.check, check.strength)
    return copy.id
