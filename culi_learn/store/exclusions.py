"""Sessions and projects that must never be read or sent."""

import os
from typing import Literal

from culi_learn.base.place import Place, ancestors
from culi_learn.store import projects
from culi_learn.store.database import Database

Kind = Literal["session", "transcript", "project", "folder"]


def add(db: Database, kind: Kind, value: str) -> None:
    db.insert("exclusions", {"kind": kind, "value": value}, "ON CONFLICT DO NOTHING")


def has(db: Database, kind: Kind, value: str) -> bool:
    return bool(db.value("SELECT 1 FROM exclusions WHERE kind = ? AND value = ?", kind, value))


def covers(db: Database, folder: str, place: Place) -> bool:
    """Whether a session that started in `folder`, which lies at `place`, is to be ignored."""
    if has(db, "project", projects.find(db, place) or ""):
        return True
    return any(has(db, "folder", above) for above in ancestors(os.path.realpath(folder)))
