"""`culi patterns`."""

import os
from enum import StrEnum
from typing import Annotated, Any

import typer

from culi_learn.cards.view import iso
from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import print_json, print_table, say
from culi_learn.cli.state import snapshot
from culi_learn.repository.patterns import pointers, watching
from culi_learn.repository.patterns.indexing import MAX_CALLS
from culi_learn.store.database import Database, open_database
from culi_learn.system.git import Git
from culi_learn.system.home import Home
from culi_learn.system.place import locate
from culi_learn.system.text import count


class Switch(StrEnum):
    ON = "on"
    OFF = "off"


def patterns(
    switch: Annotated[
        Switch | None,
        typer.Argument(help="Leave out to list where it is on.", case_sensitive=False),
    ] = None,
    path: Annotated[str, typer.Argument(help="A folder in the repository.")] = ".",
    as_json: JsonFlag = False,
) -> None:
    """Index reusable work on a repository's unmerged branches. This sends diffs to the model.

    Example: culi patterns on
    """
    home = Home()
    if switch is None:
        with snapshot(home) as db:
            _show(_watched(db), as_json)
        return
    with open_database(home) as db:
        result, message = _on(home, db, path) if switch is Switch.ON else _off(db, path)
    if as_json:
        print_json(result)
    say(message, stderr=as_json)


def _on(home: Home, db: Database, path: str) -> tuple[dict[str, Any], str]:
    name = db.projects.name_of(watching.turn_on(home, db, Git.at(path)))
    return {"project": name, "on": True, "retired": 0}, (
        f"Branch patterns are on for {name}. Once a day, the redacted lines that its branches add "
        f"go to the model, in at most {MAX_CALLS} calls. `culi learn` takes the first look now."
    )


def _off(db: Database, path: str) -> tuple[dict[str, Any], str]:
    place = locate(os.path.abspath(os.path.expanduser(path)))  # the folder may be gone
    project = db.projects.find(place) or ""
    was_on, retired = db.watched.is_on(project), watching.turn_off(db, project)
    name = db.projects.name_of(project) or place.name
    message = f"Branch patterns are off for {name}; {count(retired, 'card')} retired."
    if not was_on:
        message = (
            f"Branch patterns were not on for {place.root}. `culi patterns` lists where they are."
        )
    return {"project": name, "on": False, "retired": retired}, message


def _watched(db: Database) -> list[dict[str, Any]]:
    return [
        {
            "project": db.projects.name_of(project),
            "folder": watching.folder_of(db, project) or db.projects.root_of(project),
            "looked_at": iso(looked_at) if looked_at else None,
            "cards": len(pointers.live(db, project)),
        }
        for project, looked_at in db.watched.all()
    ]


def _show(watched: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        print_json(watched)
    elif watched:
        rows = (
            (w["project"], w["folder"], w["looked_at"] or "not yet", w["cards"]) for w in watched
        )
        print_table(("project", "folder", "last look", ">cards"), rows)
    else:
        say("Branch patterns are off everywhere. `culi patterns on` turns them on here.")
