"""Projects from which nothing is read or sent."""

import os

from culi_learn.base.home import is_within
from culi_learn.base.place import Place, locate
from culi_learn.store import exclusions, projects
from culi_learn.store.database import Database

_IGNORED = "project IN (SELECT value FROM exclusions WHERE kind = 'project')"


def ignore(db: Database, path: str) -> str:
    """Ignore the project at `path` and all below it, and erase what was read of them.

    Returns the project's folder. Their cards stay.
    """
    with db.transaction():
        folder, found = _covered(db, path)
        exclusions.add(db, "folder", folder)
        for project in found:
            exclusions.add(db, "project", project)
        db.run(
            "UPDATE windows SET status = iif(status = 'mined', 'purged', 'wanted'), body = '' "
            f"WHERE body != '' AND {_IGNORED}"
        )
        db.run(f"UPDATE transcripts SET state = '{{}}', offset_bytes = 0 WHERE {_IGNORED}")
        for name in ("observations", "watched", "drafts"):
            db.run(f"DELETE FROM {name} WHERE {_IGNORED}")
    db.wipe_free_space()
    return folder


def heed(db: Database, path: str) -> str:
    """Undo `ignore`. Returns the project's folder, or "" if it was not ignored."""
    with db.transaction():
        folder, found = _covered(db, path)
        if folder not in ignored_folders(db):
            return ""
        others = [other for other in ignored_folders(db) if other != folder]
        still = {project for other in others for project in _covered(db, other)[1]}
        for value in {folder, *found} - still:
            db.run("DELETE FROM exclusions WHERE value = ?", value)
    return folder


def ignored_folders(db: Database) -> list[str]:
    return [folder for (folder,) in db.rows("SELECT value FROM exclusions WHERE kind = 'folder'")]


def _covered(db: Database, path: str) -> tuple[str, set[str]]:
    folder = os.path.realpath(path)
    # A folder that is not there may be a typo, so it does not stand for the repository above it.
    place = locate(folder) if os.path.exists(folder) else Place(folder, ["dir:" + folder])
    folders = db.rows("SELECT substr(alias, 5), project FROM aliases WHERE alias GLOB 'dir:*'")
    below = {project for known, project in folders if is_within(known, place.root)}
    return place.root, below | {projects.register(db, place)} if os.path.exists(folder) else below
