"""The repositories whose branches are indexed, and what is remembered of each branch."""

import os
from dataclasses import dataclass

from culi_learn.privacy.consent import is_ignored, require_not_ignored
from culi_learn.repository.patterns import pointers
from culi_learn.store.database import Database
from culi_learn.system.errors import UsageError
from culi_learn.system.git import Git
from culi_learn.system.home import Home
from culi_learn.system.place import Place, locate

PURPOSE = "patterns"


@dataclass(frozen=True)
class Watched:
    name: str  # the project's
    folder: str
    looked_at: float  # 0 before the first look
    cards: int


@dataclass(frozen=True)
class TurnedOff:
    name: str  # the project's
    folder: str
    was_on: bool
    retired: int  # cards


def all_watched(db: Database) -> list[Watched]:
    found = []
    for project, looked_at in db.watched.all():
        folder = folder_of(db, project) or db.projects.root_of(project)
        cards = pointers.live(db, project)
        found.append(Watched(db.projects.name_of(project), folder, looked_at, len(cards)))
    return found


def turn_on(home: Home, db: Database, git: Git) -> str:
    require_not_ignored(home, db, git.folder)
    if not git.branches().mainlines:
        raise UsageError(
            f"{git.folder} has no branch named main, master, trunk or develop to compare the "
            "others with. Commit to one, or run `git remote set-head origin BRANCH`."
        )
    place = locate(git.folder)
    with db.transaction():
        project = db.projects.register(place)
        db.watched.turn_on(project)
        # Clones share a project but not their branches, so it matters which one was meant.
        db.watched.folder(project).set(place.root)
        db.watched.born(project).set(place.aliases_of("born"))
    return project


def turn_off(db: Database, folder: str) -> TurnedOff:
    """Also retires its cards. The folder may be gone."""
    place = locate(os.path.abspath(os.path.expanduser(folder)))
    project = db.projects.find(place) or ""
    was_on = db.watched.is_on(project)
    with db.transaction():
        db.watched.turn_off(project)
        for draft in db.drafts.of(project, PURPOSE):
            db.drafts.delete(project, PURPOSE, draft.name)
        retired = pointers.retire(db, pointers.live(db, project))
    return TurnedOff(db.projects.name_of(project) or place.name, place.root, was_on, retired)


def folder_of(db: Database, project: str) -> str:
    """The checkout in which the person turned this on, or "" if it is no longer there."""
    folder = db.watched.folder(project).get()
    if not folder:
        return ""
    if os.path.isdir(folder):
        place = locate(folder)
    else:
        place = locate(db.projects.root_of(project))
        if not _is_renamed(db, project, place):
            return ""
    if place.aliases_of("git") and db.projects.find(place) == project:
        return place.root
    return ""


def _is_renamed(db: Database, project: str, place: Place) -> bool:
    """Whether this is the very repository that was turned on, and not a clone of it."""
    born = place.aliases_of("born")
    return bool(born) and born == db.watched.born(project).get()


def may_send(home: Home, db: Database, project: str, folder: str) -> bool:
    return db.watched.is_on(project) and not is_ignored(home, db, folder)


def forget_branch(db: Database, project: str, branch: str) -> None:
    db.watched.delete_tip(project, branch)
    db.drafts.delete(project, PURPOSE, branch)
