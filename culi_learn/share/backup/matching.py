"""Find a backup's projects in this home. A path says nothing about a repository."""

import os
import re

from culi_learn.share.backup.contents import Contents, SavedProject
from culi_learn.store.aliases import has_alias, is_namesake, portable
from culi_learn.store.database import Database
from culi_learn.system.digest import digest
from culi_learn.system.paths import at_top, is_local
from culi_learn.system.place import Place, locate

# A repository's folder is put under this until a clone is seen, so that it matches nothing here.
ELSEWHERE = "elsewhere"
_RESTORED = "restored:"


def local_ids(db: Database, contents: Contents) -> dict[str, str]:
    """By the file's ids. A project that is not known here is added, and waits for its clone."""
    for project in contents.projects:
        _register_if_still_there(db, project)
        _take_in(db, contents, project)
    # Only now, since taking one in may merge others.
    return {project.id: _take_in(db, contents, project) for project in contents.projects}


def _register_if_still_there(db: Database, project: SavedProject) -> None:
    if is_local(project.root) and os.path.isdir(project.root):
        place = locate(project.root)
        if set(portable(project.aliases)).intersection(place.aliases):
            db.projects.register(place)


def _take_in(db: Database, contents: Contents, project: SavedProject) -> str:
    names = portable(project.aliases)
    found = _by_name(db, names) or _by_id(db, contents, project) or _by_folder(db, project)
    local, *others = found or [_added(db, project)]
    for other in others:  # the file knows them to be one repository
        if not any(has_alias(db.projects, each, "apart:") for each in (local, other)):
            db.projects.merge(other, local)
    if any(alias.startswith("apart:") for alias in project.aliases):
        names.append("apart:" + local)
    if not portable(project.aliases) and local != project.id:
        names.append(_RESTORED + project.id)
    db.projects.add_aliases(local, names)
    return local


def _added(db: Database, project: SavedProject) -> str:
    local = project.id
    root = project.root
    if portable(project.aliases):  # its id and its folder may be another's here, now or later
        local = digest(local)[:12]
        root = _put_elsewhere(root)
    while db.projects.name_of(local):
        local = digest(local)[:12]
    db.projects.add(local, project.name or "unknown", root)
    db.projects.add_aliases(local, [_RESTORED + local])  # so it is no stray folder of a repository
    return local


def _put_elsewhere(root: str) -> str:
    """The root may be of any system, and may have been put there by another home."""
    root = re.sub(rf"^(?:[A-Za-z]:)?[\\/]{ELSEWHERE}[\\/]", "", root)
    return at_top(ELSEWHERE, *re.findall(r"[^\\/:]+", root))


def _by_name(db: Database, names: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(db.projects.project_with, names))))


def _by_id(db: Database, contents: Contents, project: SavedProject) -> list[str]:
    """A plain folder's id is made from its path, and stays when it becomes a repository."""
    place = Place(project.root, project.aliases)
    for known_as in (project.id, *place.aliases_of("restored")):
        for local in (db.projects.project_with(_RESTORED + known_as), known_as):
            aliases = db.projects.aliases_of(local)
            if not aliases or is_namesake(db.projects, local, place):
                continue
            are_both_plain = not portable([*aliases, *project.aliases])
            if are_both_plain or _share_a_card(db, local, contents, project):
                return [local]
    return []


def _share_a_card(db: Database, local: str, contents: Contents, project: SavedProject) -> bool:
    births: set[tuple[float, str]] = set()
    for card in db.cards.find(project=local):
        births.update(db.lineage.births(card.id))
    theirs = [card for card in contents.cards if card.project == project.id]
    return any(births.intersection(card.births) for card in theirs)


def _by_folder(db: Database, project: SavedProject) -> list[str]:
    """A folder that is no repository, here or there, has nothing but its path."""
    if portable(project.aliases) or not (is_local(project.root) and os.path.isdir(project.root)):
        return []
    place = locate(project.root)
    if place.aliases_of("git") or place.root != project.root:
        return []
    if portable(db.projects.aliases_of(db.projects.find(place) or "")):
        return []
    return [db.projects.register(place)]
