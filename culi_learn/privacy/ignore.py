"""Projects from which nothing is read or sent."""

import json
import os
from collections.abc import Iterator
from functools import cache, partial

from culi_learn.privacy import exclusions, notes, sightings
from culi_learn.privacy.excluding_builder import MOST_REACHED
from culi_learn.privacy.exclusions import Exclusions
from culi_learn.privacy.ignore_list import IgnoreList, identity_of, is_listable, listed_lines
from culi_learn.store import copies
from culi_learn.store.database import Database
from culi_learn.system import files, quick_json
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home, Note, remove, write_atomic
from culi_learn.system.paths import may_be_within, real
from culi_learn.system.place import Place, locate

_HEADING = "# Nothing from these folders is read or sent. One full path a line."
_SEARCHED_FOLDERS = 5000


def ignore(home: Home, db: Database, path: str) -> str:
    """Ignore the project at `path` and all below it, and erase what was read of them.

    Returns the project's folder. Their cards stay.
    """
    folder = _project_folder(path)
    if not is_listable(folder) or folder != folder.strip():
        raise UsageError(f"{folder!r} cannot be written in the list. Ignore the folder above it.")
    found = list(_repositories_in(folder))
    with db.transaction():
        for place in found:
            db.projects.register(place)
        ignored = exclusions.load(home, db).ignored
        listed = next(iter(ignored.spellings_of(folder)), folder)
        identity = ignored.identities.setdefault(listed, set())
        identity.update(exclusions.identities_below(db, folder))
        for place in found:
            identity.update(identity_of(place.aliases))  # an `upstream` is no project's alias
        replace_list(home, db, ignored)
    copies.remove_damaged(home.database)
    return folder


def replace_list(home: Home, db: Database, ignored: IgnoreList) -> None:
    _save(home, ignored)
    enforce(home, db)


def share_between(home: Home, db: Database, projects: list[str]) -> None:
    """Before projects are merged: whatever covers one of them covers all."""
    ignored = exclusions.load(home, db).ignored
    places = db.projects.places()
    folders = {folder for project in projects for folder in ignored.covering(places[project])}
    for folder in folders:
        for project in projects:
            ignored.identities[folder] |= identity_of(places[project].aliases)
    if folders:
        replace_list(home, db, ignored)


def stop_ignoring(home: Home, db: Database, path: str) -> str:
    """Returns the project's folder, or "" if it was not ignored."""
    with db.transaction():
        ignored = exclusions.load(home, db).ignored
        for folder in (real(path), _project_folder(path)):
            spellings = ignored.spellings_of(folder)
            for listed in spellings:
                del ignored.identities[listed]
            if spellings:
                replace_list(home, db, ignored)
                return spellings[0]
    return ""


def enforce(home: Home, db: Database, *, keep_files: bool = False) -> None:
    """Bring the database into line with the list, which may have been edited by hand."""
    with db.transaction():
        before = {*db.exclusions.ignored_folders(), *db.exclusions.ignored_projects()}
        if not (before or os.path.exists(home.ignored)):
            return
        excluded = exclusions.load(home, db)
        if not keep_files:
            _save(home, excluded.ignored)
        now = {*excluded.ignored.folders, *excluded.ignored_projects}
        if now == before:
            return
        db.exclusions.replace_ignored(excluded.ignored.folders, excluded.ignored_projects)
        if now - before:
            _erase(home, db, excluded)
            if not keep_files:
                _erase_notes(home, excluded)


def _erase_notes(home: Home, excluded: Exclusions) -> None:
    notes.erase_words(home)
    for project in excluded.ignored_projects:
        remove(home.note(Note.TEAM_MARKS, project))


def _erase(home: Home, db: Database, excluded: Exclusions) -> None:
    was_in_ignored_folder = cache(partial(_is_ignored_visit, home, excluded))
    holders = _projects_above(db, excluded.ignored)
    for window in db.windows.with_words():
        body = json.loads(window.body)
        folder = body.get("folder")
        reached = body.get("reached", ())
        is_ignored = window.project in excluded.ignored_projects
        if is_ignored or (folder and was_in_ignored_folder(window.transcript, folder)):
            db.windows.erase(window.id)
        elif _reaches_into(excluded.ignored, reached):
            if body["kind"] == "turn":  # the person's words were not typed there
                body |= {"before": "", "recent": [], "reached": []}
                db.windows.replace_body(window.id, json.dumps(body))
            else:
                db.windows.erase(window.id)
        elif window.project in holders or len(reached) == MOST_REACHED:
            # `reached` lists no path inside the project, and only so many outside.
            db.windows.replace_body(window.id, json.dumps(body | {"recent": []}))
    for project in excluded.ignored_projects:
        db.projects.erase_findings(project)
    db.transcripts.rewind_all()  # any session may have run commands there
    db.free_space.owe_wipe()


def _projects_above(db: Database, ignored: IgnoreList) -> set[str]:
    """Those that have an ignored folder inside them."""
    projects = set()
    for project, place in db.projects.places().items():
        for checkout in place.aliases_of("dir"):
            if any(may_be_within(folder, checkout) for folder in ignored.folders):
                projects.add(project)
    return projects


def _reaches_into(ignored: IgnoreList, paths: list[str]) -> bool:
    return any(may_be_within(path, folder) for path in paths for folder in ignored.folders)


def _is_ignored_visit(home: Home, excluded: Exclusions, transcript: str, folder: str) -> bool:
    sighting = sightings.load(home, transcript)
    folders = [folder]
    if sighting:
        folders += sighting.other_roots
    for visited in folders:
        place = (sighting and sighting.place_of(visited)) or locate(visited)
        if excluded.ignored.covering(place, visited):
            return True
    return False


def _save(home: Home, ignored: IgnoreList) -> None:
    """The person's own lines and comments stay as they were written."""
    identities = {folder: sorted(names) for folder, names in ignored.identities.items()}
    if identities != quick_json.read(home.ignored_repositories):
        text = json.dumps(identities, indent=1)
        write_atomic(home.ignored_repositories, text.encode(), durable=True)
    before = files.read(home.ignored)
    listed = listed_lines(home)
    lines = [line for line, folder in listed if folder in ("", *identities)]
    named = {folder for _, folder in listed}
    lines += [folder for folder in identities if folder not in named]
    if lines != [line for line, _ in listed]:
        if not listed:
            lines.insert(0, _HEADING)
        text = "".join(f"{line}\n" for line in lines)
        files.replace(home.ignored, old=before, new=text.encode(errors="surrogateescape"))


def _project_folder(path: str) -> str:
    folder = real(path)
    # A folder that is not there may be a typo, so it does not stand for the repository above it.
    if not os.path.exists(folder):
        return folder
    return locate(folder).root


def _repositories_in(top: str) -> Iterator[Place]:
    """Those near the top, so that their clones and worktrees are known before any session."""
    folders = [top]
    for folder in folders:
        if os.path.exists(os.path.join(folder, ".git")):
            yield locate(folder)
        elif len(folders) < _SEARCHED_FOLDERS:
            _, below, _ = next(os.walk(folder), ("", [], []))
            paths = (os.path.join(folder, name) for name in below)
            folders += [path for path in paths if not os.path.islink(path)]
