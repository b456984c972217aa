"""Sessions and projects that must never be read or sent."""

import os
from dataclasses import dataclass
from typing import Literal

from culi_learn.base.home import Home, is_within
from culi_learn.base.place import Place
from culi_learn.store.database import Database

Kind = Literal["session", "transcript", "project", "folder", "dictation"]


class Excluded(Exception):
    """The session must not be read."""


@dataclass(frozen=True)
class Exclusions:
    names: frozenset[
        str
    ]  # session ids, transcript paths, project ids and hashes of forgotten words
    aliases: frozenset[str]  # of the ignored projects
    folders: tuple[str, ...]  # our own home, then the ignored ones

    def check_names(self, *names: str) -> None:
        if not self.names.isdisjoint(names):
            raise Excluded

    def check_place(self, folder: str, place: Place) -> None:
        """Raise for a session that started in `folder`, which lies at `place`."""
        real = os.path.realpath(folder) if os.path.isabs(folder) else folder
        inside = any(is_within(path, f) for f in self.folders for path in (real, place.root))
        if inside or self.aliases.intersection(place.aliases):
            raise Excluded


def load(home: Home, db: Database) -> Exclusions:
    rows = db.rows("SELECT kind, value FROM exclusions")
    aliases = db.rows("SELECT alias FROM exclusions JOIN aliases ON project = value")
    own_calls = os.path.realpath(home.root)
    return Exclusions(
        frozenset(value for kind, value in rows if kind != "folder"),
        frozenset(alias for (alias,) in aliases),
        (own_calls, *(value for kind, value in rows if kind == "folder")),
    )


def add(db: Database, kind: Kind, value: str) -> None:
    db.insert("exclusions", {"kind": kind, "value": value}, "ON CONFLICT DO NOTHING")
