"""The repositories whose branches are indexed, and what is remembered of each branch."""

import os

from culi_learn.privacy.consent import is_ignored, require_not_ignored
from culi_learn.repository.patterns import pointers
from culi_learn.store import projects
from culi_learn.store.database import Database
from culi_learn.system.errors import UsageError
from culi_learn.system.git import Git
from culi_learn.system.home import Home
from culi_learn.system.place import Place, locate

PURPOSE = "patterns"


def turn_on(home: Home, db: Database, git: Git) -> str:
    require_not_ignored(home, db, git.folder)
    if not git.branches().mainlines:
        raise UsageError(
            f"{git.folder} has no branch named main, master, trunk or develop to compare the "
            "others with. Commit to one, or run `git remote set-head origin BRANCH`."
        )
    place = locate(git.folder)
    with db.transaction():
        project = projects.register(db, place)
        db.insert("watched", {"project": project}, "ON CONFLICT DO NOTHING")
        # Clones share a project but not their branches, so it matters which one was meant.
        db.put(f"patterns_folder:{project}", place.root)
        db.put(f"patterns_born:{project}", place.aliases_of("born"))
    return project


def turn_off(db: Database, project: str) -> int:
    """Return how many cards were retired."""
    with db.transaction():
        db.run("DELETE FROM watched WHERE project = ?", project)
        db.run("DELETE FROM branch_tips WHERE project = ?", project)
        db.run("DELETE FROM drafts WHERE project = ? AND purpose = ?", project, PURPOSE)
        return pointers.retire(db, pointers.live(db, project))


def folder_of(db: Database, project: str) -> str:
    """The checkout in which the person turned this on, or "" if it is no longer there."""
    folder = db.get(f"patterns_folder:{project}")
    if not folder:
        return ""
    if os.path.isdir(folder):
        place = locate(folder)
    else:
        place = locate(projects.root_of(db, project))
        if not _is_renamed(db, project, place):
            return ""
    if place.aliases_of("git") and projects.find(db, place) == project:
        return place.root
    return ""


def _is_renamed(db: Database, project: str, place: Place) -> bool:
    """Whether this is the very repository that was turned on, and not a clone of it."""
    born = place.aliases_of("born")
    return bool(born) and born == db.get(f"patterns_born:{project}")


def is_on(db: Database, project: str) -> bool:
    return db.value("SELECT 1 FROM watched WHERE project = ?", project) is not None


def may_send(home: Home, db: Database, project: str, folder: str) -> bool:
    return is_on(db, project) and not is_ignored(home, db, folder)


def indexed_tips(db: Database, project: str) -> dict[str, str]:
    rows = db.rows("SELECT branch, tip FROM branch_tips WHERE project = ?", project)
    return {row["branch"]: row["tip"] for row in rows}


def forget_branch(db: Database, project: str, branch: str) -> None:
    db.run("DELETE FROM branch_tips WHERE project = ? AND branch = ?", project, branch)
    sql = "DELETE FROM drafts WHERE project = ? AND purpose = ? AND name = ?"
    db.run(sql, project, PURPOSE, branch)
