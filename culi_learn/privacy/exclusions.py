"""What must never be read or sent.

Plain files in the home hold it, so that it outlives the database. The table `exclusions` mirrors
them for queries, and each makes good the loss of the other.
"""

import json
import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from culi_learn.privacy.ignore_list import IgnoreList, identity_of
from culi_learn.store.database import Database
from culi_learn.system.home import Home, is_within, write_atomic
from culi_learn.system.place import Place

# A `window` is the hash of one, and a `dictation` the hash of a session and its `remember:`.
Kind = Literal["session", "transcript", "window", "dictation", "project", "folder"]


class Excluded(Exception):
    """The session must not be read."""


@dataclass(frozen=True)
class Exclusions:
    names: frozenset[str]  # session ids, transcript paths and project ids
    hashes: frozenset[str]  # of words that were forgotten, or typed in a disabled session
    disabled_transcripts: tuple[str, ...]
    ignored: IgnoreList
    ignored_projects: frozenset[str]
    own_calls: str  # the folder in which our own model calls run
    stamp: object  # differs from `stamp(home)` once these are out of date

    def check_names(self, *names: str) -> None:
        if not self.names.isdisjoint(names):
            raise Excluded

    def check_place(self, folder: str, place: Place) -> None:
        """Raise for a session that started in `folder`, which lies at `place`."""
        if os.path.isabs(folder) and is_within(os.path.realpath(folder), self.own_calls):
            raise Excluded
        if self.ignored.covering(place, folder):
            raise Excluded


def load(home: Home, db: Database) -> Exclusions:
    taken_at = stamp(home)
    values = defaultdict(list)
    for kind, value in _in_file(home) | _in_table(db):
        values[kind].append(value)
    ignored = _ignore_list(home, db)
    projects = _follow_projects(db, ignored)
    return Exclusions(
        names=frozenset((*values["session"], *values["transcript"], *projects)),
        hashes=frozenset((*values["window"], *values["dictation"])),
        disabled_transcripts=tuple(sorted(values["transcript"])),
        ignored=ignored,
        ignored_projects=frozenset(projects),
        own_calls=os.path.realpath(home.root),
        stamp=taken_at,
    )


def stamp(home: Home) -> object:
    stamps = []
    for file in (home.ignored, home.excluded):
        if os.path.exists(file):
            status = os.stat(file)
            stamps.append((status.st_ino, status.st_size, status.st_mtime_ns))
    return stamps


def add(db: Database, kind: Kind, value: str) -> None:
    """Follow this with `save`."""
    db.insert("exclusions", {"kind": kind, "value": value}, "ON CONFLICT DO NOTHING")


def save(home: Home, db: Database) -> None:
    """Write to the file what only the table has."""
    if _in_table(db) <= _in_file(home):
        return
    with db.transaction():  # keeps other writers of the file out
        lines = [json.dumps(entry) + "\n" for entry in sorted(_in_table(db) | _in_file(home))]
        write_atomic(home.excluded, "".join(lines).encode(), durable=True)


def mirrored(db: Database, kind: Kind) -> list[str]:
    return [value for (value,) in db.rows("SELECT value FROM exclusions WHERE kind = ?", kind)]


def identities_below(db: Database, folder: str) -> set[str]:
    """The aliases of the known projects that have had a folder there."""
    found: set[str] = set()
    for place in _known_places(db).values():
        if any(is_within(known, folder) for known in place.aliases_of("dir")):
            found |= identity_of(place.aliases)
    return found


def _in_table(db: Database) -> set[tuple[str, str]]:
    rows = db.rows(
        "SELECT kind, value FROM exclusions WHERE kind NOT IN ('project', 'folder') "
        # An earlier release marked a forgotten window only by its status.
        "UNION ALL SELECT 'window', hash FROM window_hashes "
        "WHERE window IN (SELECT id FROM windows WHERE status = 'forgotten')"
    )
    return {(kind, value) for kind, value in rows}


def _in_file(home: Home) -> set[tuple[str, str]]:
    if not os.path.exists(home.excluded):
        return set()
    entries = set()
    for line in Path(home.excluded).read_bytes().splitlines():
        try:
            kind, value = json.loads(line)
            entries.add((kind, value))
        except (ValueError, TypeError):
            continue  # a damaged line costs no other
    return entries


def _ignore_list(home: Home, db: Database) -> IgnoreList:
    if os.path.exists(home.ignored):
        return IgnoreList.read(home)
    # The file was lost, or the home is from a release that had none.
    folders = mirrored(db, "folder")
    ignored = IgnoreList({folder: identities_below(db, folder) for folder in folders})
    for project in mirrored(db, "project"):
        place = _known_places(db).get(project)
        if place and not ignored.covering(place):
            ignored.identities[place.root] = identity_of(place.aliases)
    return ignored


def _follow_projects(db: Database, ignored: IgnoreList) -> set[str]:
    """Teach the list all the names of the projects that it covers. Returns those projects."""
    projects: set[str] = set()
    if not ignored.folders:
        return projects
    for project, place in _known_places(db).items():
        for folder in ignored.covering(place):
            ignored.identities[folder] |= identity_of(place.aliases)
            projects.add(project)
    return projects


def _known_places(db: Database) -> dict[str, Place]:
    places = {id_: Place(root, []) for id_, root in db.rows("SELECT id, root FROM projects")}
    for alias, project in db.rows("SELECT alias, project FROM aliases"):
        if project in places:
            places[project].aliases.append(alias)
    return places
