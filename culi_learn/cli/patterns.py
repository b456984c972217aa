"""`culi patterns`."""

from enum import StrEnum
from typing import Annotated

import typer

from culi_learn.cards.view import iso
from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import print_json, print_table, say
from culi_learn.cli.state import snapshot
from culi_learn.repository.patterns import watching
from culi_learn.repository.patterns.indexing import MAX_CALLS
from culi_learn.repository.patterns.watching import TurnedOff, Watched
from culi_learn.store.database import open_database
from culi_learn.system.git import Git
from culi_learn.system.home import Home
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
    if switch is Switch.ON:
        with open_database(home) as db:
            project = watching.turn_on(home, db, Git.at(path))
            name = db.projects.name_of(project)
        _show_on(name, as_json)
    elif switch is Switch.OFF:
        with open_database(home) as db:
            result = watching.turn_off(db, path)
        _show_off(result, as_json)
    else:
        with snapshot(home) as db:
            _show_all(watching.all_watched(db), as_json)


def _show_on(name: str, as_json: bool) -> None:
    if as_json:
        print_json({"project": name, "on": True, "retired": 0})
    message = (
        f"Branch patterns are on for {name}. Once a day, the redacted lines that its branches add "
        f"go to the model, in at most {MAX_CALLS} calls. `culi learn` takes the first look now."
    )
    say(message, stderr=as_json)


def _show_off(result: TurnedOff, as_json: bool) -> None:
    if as_json:
        print_json({"project": result.name, "on": False, "retired": result.retired})
    if result.was_on:
        retired = count(result.retired, "card")
        message = f"Branch patterns are off for {result.name}; {retired} retired."
    else:
        message = (
            f"Branch patterns were not on for {result.folder}. "
            "`culi patterns` lists where they are."
        )
    say(message, stderr=as_json)


def _show_all(watched: list[Watched], as_json: bool) -> None:
    if as_json:
        print_json([_described(each) for each in watched])
    elif watched:
        rows = []
        for each in watched:
            rows.append((each.name, each.folder, _last_look(each) or "not yet", each.cards))
        print_table(("project", "folder", "last look", ">cards"), rows)
    else:
        say("Branch patterns are off everywhere. `culi patterns on` turns them on here.")


def _described(watched: Watched) -> dict[str, object]:
    return {
        "project": watched.name,
        "folder": watched.folder,
        "looked_at": _last_look(watched),
        "cards": watched.cards,
    }


def _last_look(watched: Watched) -> str | None:
    if not watched.looked_at:
        return None
    return iso(watched.looked_at)
