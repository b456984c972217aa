"""Projects: one id for all the worktrees, clones and past folders of a repository."""

import os

from culi_learn.store.aliases import matching_projects
from culi_learn.store.database import Database
from culi_learn.system.digest import digest
from culi_learn.system.place import Place, locate

_TABLES_WITH_A_PROJECT = (
    *("aliases", "transcripts", "windows", "cards", "observations"),
    *("watched", "branch_tips", "drafts"),
)


def find(db: Database, place: Place) -> str | None:
    return next(iter(matching_projects(db.rows, place)), None)


def register(db: Database, place: Place) -> str:
    """The place's project, created or joined up as its aliases show."""
    with db.transaction():
        project, *same = matching_projects(db.rows, place) or [digest(*place.aliases)[:12]]
        for other in same:
            _merge(db, other, project)
        row = {"id": project, "name": place.name, "root": place.root}
        if os.path.isdir(place.root):
            db.upsert("projects", row)
        else:
            db.insert("projects", row, "ON CONFLICT DO NOTHING")
        for alias in place.aliases:
            db.upsert("aliases", {"alias": alias, "project": project})
    return project


def name_of(db: Database, project: str) -> str:
    return db.value("SELECT name FROM projects WHERE id = ?", project) or ""


def root_of(db: Database, project: str) -> str:
    return db.value("SELECT root FROM projects WHERE id = ?", project) or ""


def checkout_of(db: Database, project: str) -> str:
    """The project's folder, or "" if another repository stands there now."""
    root = root_of(db, project)
    if find(db, locate(root)) != project:
        return ""
    return root


def _merge(db: Database, old: str, new: str) -> None:
    was_watched = db.value("SELECT 1 FROM watched WHERE project = ?", new)
    for table in _TABLES_WITH_A_PROJECT:
        db.run(f"UPDATE OR REPLACE {table} SET project = ? WHERE project = ?", new, old)
    db.run("UPDATE OR REPLACE exclusions SET value = ? WHERE value = ?", new, old)
    # Consent to send diffs was given for one checkout, and must not pass to the other's.
    if not was_watched:
        for key in ("patterns_folder", "patterns_born"):
            db.put(f"{key}:{new}", db.get(f"{key}:{old}"))
    if exported := db.get(f"exported:{old}"):
        db.put(f"exported:{new}", sorted({*exported, *db.get(f"exported:{new}", [])}))
    db.run("DELETE FROM projects WHERE id = ?", old)
