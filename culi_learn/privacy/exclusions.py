"""What must never be read or sent.

Plain files in the home hold it, so that it outlives the database. The table `exclusions` mirrors
them for queries, and each makes good the loss of the other.
"""

import json
import os
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from culi_learn.privacy.ignore_list import IgnoreList, identity_of
from culi_learn.store.database import Database
from culi_learn.store.exclusions import ExclusionKind
from culi_learn.system import paths
from culi_learn.system.home import Home, write_atomic
from culi_learn.system.place import Place


class Excluded(Exception):
    """The session must not be read."""


@dataclass(frozen=True)
class Exclusions:
    names: frozenset[str]  # session ids, the keys of transcript paths, and project ids
    hashes: frozenset[str]  # of words that were forgotten, or typed in a disabled session
    disabled_transcripts: tuple[str, ...]
    ignored: IgnoreList
    ignored_projects: frozenset[str]
    own_calls: str  # the folder in which our own model calls run
    stamp: object  # differs from `stamp(home)` once these are out of date

    def check_names(self, *names: str) -> None:
        if not self.names.isdisjoint([*names, *map(paths.key, names)]):
            raise Excluded

    def check_place(self, folder: str, place: Place) -> None:
        """Raise for a session that started in `folder`, which lies at `place`."""
        if paths.is_local(folder) and paths.is_within(paths.real(folder), self.own_calls):
            raise Excluded
        if self.ignored.covering(place, folder):
            raise Excluded

    def check_guess(self, folder: str) -> None:
        """Raise if a folder, of which only the letters and digits are known, may be ignored."""
        for ignored in self.ignored.folders:
            if _roughly(folder).startswith(_roughly(ignored)):
                raise Excluded


def _roughly(path: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", f"/{path}/".lower())


def load(home: Home, db: Database) -> Exclusions:
    taken_at = stamp(home)
    values = defaultdict(list)
    for kind, value in disabled_and_forgotten(home, db):
        values[kind].append(value)
    ignored = _ignore_list(home, db)
    projects = _follow_projects(db, ignored)
    transcripts = map(paths.key, values[ExclusionKind.TRANSCRIPT])
    return Exclusions(
        names=frozenset((*values[ExclusionKind.SESSION], *transcripts, *projects)),
        hashes=frozenset((*values[ExclusionKind.WINDOW], *values[ExclusionKind.DICTATION])),
        disabled_transcripts=tuple(sorted(values[ExclusionKind.TRANSCRIPT])),
        ignored=ignored,
        ignored_projects=frozenset(projects),
        own_calls=os.path.realpath(home.root),
        stamp=taken_at,
    )


def disabled_and_forgotten(home: Home, db: Database) -> set[tuple[str, str]]:
    """Each as its kind and its value."""
    return _in_file(home) | db.exclusions.disabled_and_forgotten()


def stamp(home: Home) -> object:
    stamps = []
    for file in (home.ignored, home.excluded):
        if os.path.exists(file):
            status = os.stat(file)
            stamps.append((status.st_ino, status.st_size, status.st_mtime_ns))
    return stamps


def save(home: Home, db: Database) -> None:
    """Write to the file what only the table has."""
    if os.path.exists(home.excluded) and db.exclusions.disabled_and_forgotten() <= _in_file(home):
        return
    with db.transaction():  # keeps other writers of the file out
        entries = disabled_and_forgotten(home, db)
        lines = [json.dumps(entry) + "\n" for entry in sorted(entries)]
        write_atomic(home.excluded, "".join(lines).encode(), durable=True)


def identities_below(db: Database, folder: str) -> set[str]:
    """The aliases of the known projects that have had a folder there."""
    found: set[str] = set()
    for place in db.projects.places().values():
        if any(paths.may_be_within(known, folder) for known in place.aliases_of("dir")):
            found |= identity_of(place.aliases)
    return found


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
    folders = db.exclusions.ignored_folders()
    ignored = IgnoreList({folder: identities_below(db, folder) for folder in folders})
    for project in db.exclusions.ignored_projects():
        place = db.projects.places().get(project)
        if place and not ignored.covering(place):
            ignored.identities[place.root] = identity_of(place.aliases)
    return ignored


def _follow_projects(db: Database, ignored: IgnoreList) -> set[str]:
    """Teach the list all the names of the projects that it covers. Returns those projects."""
    projects: set[str] = set()
    if not ignored.folders:
        return projects
    for project, place in db.projects.places().items():
        for folder in ignored.covering(place):
            ignored.identities[folder] |= identity_of(place.aliases)
            projects.add(project)
    return projects
