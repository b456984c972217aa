"""The known projects, and finding the one that the person means."""

import os
from typing import NamedTuple

from culi_learn.store.database import Database
from culi_learn.system import paths
from culi_learn.system.errors import UsageError
from culi_learn.system.place import Place, locate

_SHORTEST_ID = 4


class Listed(NamedTuple):
    id: str
    name: str
    folders: list[str]
    remotes: list[str]
    cards: int  # active ones
    candidates: int
    ignored: bool


class Meant(NamedTuple):
    project: str
    alias: str = ""  # the folder or remote by which it was named, if not as a whole


def all_listed(db: Database) -> list[Listed]:
    ignored = db.exclusions.ignored_projects()
    found = []
    for project, place in db.projects.places().items():
        statuses = [card.status for card in db.cards.find(project=project)]
        folders: dict[str, str] = {}
        for folder in (place.root, *sorted(place.aliases_of("dir"))):
            folders.setdefault(paths.key(folder), folder)
        found.append(
            Listed(
                id=project,
                name=db.projects.name_of(project),
                folders=list(folders.values()),
                remotes=sorted(place.aliases_of("remote")),
                cards=statuses.count("active"),
                candidates=statuses.count("candidate"),
                ignored=project in ignored,
            )
        )
    return found


def meant_by(db: Database, given: str) -> Meant:
    """`given` is an id or its start, a name, a remote or a folder, which may be gone."""
    places = db.projects.places()
    if given in places:
        return Meant(given)
    found = _named(db, places, given)
    if len(found) == 1:
        return found[0]
    if found:
        ids = ", ".join(meant.project for meant in found)
        raise UsageError(f"Several projects are called {given}: {ids}. Give an id or a folder.")
    folder = paths.real(os.path.expanduser(given))
    for alias in ("dir:" + folder, "dir:" + given):
        if not os.path.isdir(folder) and db.projects.project_with(alias):
            return Meant(db.projects.project_with(alias), db.projects.as_stored(alias))
    if not os.path.isdir(folder):
        raise UsageError(f"No project is known as {given}. `culi projects` lists them.")
    place = locate(folder)
    return Meant(db.projects.register(place), "dir:" + place.root)


def _named(db: Database, places: dict[str, Place], given: str) -> list[Meant]:
    ending = "/" + given.lower()
    found = []
    for project, place in places.items():
        remotes = [each for each in place.aliases_of("remote") if f"/{each}".endswith(ending)]
        is_its_id = len(given) >= _SHORTEST_ID and project.startswith(given)
        if is_its_id or db.projects.name_of(project).lower() == given.lower():
            found.append(Meant(project))
        elif remotes:
            found.append(Meant(project, "remote:" + remotes[0]))
    return found
