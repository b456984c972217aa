"""`culi projects`."""

from enum import StrEnum
from typing import Annotated

import typer

from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import print_json, say, say_fields
from culi_learn.cli.state import editable, refuse_agents, snapshot
from culi_learn.store.database import Database
from culi_learn.store.free_space import STILL_IN_FILE
from culi_learn.system.errors import CuliError, UsageError
from culi_learn.system.home import Home
from culi_learn.system.text import count
from culi_learn.upkeep.projects import merging, splitting
from culi_learn.upkeep.projects.listing import Listed, all_listed


class Action(StrEnum):
    MERGE = "merge"
    SPLIT = "split"


def projects(
    action: Annotated[Action | None, typer.Argument(help="Leave out to list them.")] = None,
    given: Annotated[
        list[str] | None,
        typer.Argument(metavar="[A] [B]", help="Each a project's id, name, remote or folder."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the projects. `merge A B` makes two one, and `split A` parts one.

    Example: culi projects merge acme/shop ~/forks/shop
    """
    home = Home()
    if action is Action.MERGE:
        _merge(home, given or [], as_json)
    elif action is Action.SPLIT:
        _split(home, given or [], as_json)
    else:
        _list(home, as_json)


def _list(home: Home, as_json: bool) -> None:
    with snapshot(home) as db:
        listed = all_listed(db)
    if as_json:
        print_json([project._asdict() for project in listed])
    elif listed:
        _show(listed)
    else:
        say("No projects yet. `culi learn --from-start` finds those in your history.")


def _merge(home: Home, given: list[str], as_json: bool) -> None:
    if len(given) != 2:
        raise UsageError("Name two projects: culi projects merge A B")
    refuse_agents("merge projects")
    with editable(home) as db:
        [merged] = _listed(db, [merging.merge(home, db, *given)])
        if not db.free_space.wipe_if_owed():
            raise CuliError(f"The projects are merged. {STILL_IN_FILE}")
    if as_json:
        print_json(merged._asdict())
        return
    _show([merged])
    if merged.ignored:
        say("Merged. One of them was ignored, so nothing of either is read or sent from now on.")
    else:
        say("Merged. `culi projects split FOLDER` takes one out again.")


def _split(home: Home, given: list[str], as_json: bool) -> None:
    if len(given) != 1:
        raise UsageError("Name one project, or the folder to take out: culi projects split A")
    refuse_agents("split a project")
    with editable(home) as db:
        done = splitting.split(home, db, given[0])
        listed = _listed(db, done.projects)
    if as_json:
        print_json({"projects": [each._asdict() for each in listed], "copied": done.copied})
        return
    _show(listed)
    say(f"Split into {count(len(listed), 'project')}.")
    if done.copied:
        say(
            f"Both sides have {count(len(done.copied), 'card')} that may belong to either. "
            "`culi reject ID` drops one where it does not belong."
        )


def _listed(db: Database, ids: list[str]) -> list[Listed]:
    return [project for project in all_listed(db) if project.id in ids]


def _show(listed: list[Listed]) -> None:
    for project in listed:
        heading = f"{project.name}  {project.id}"
        if project.ignored:
            heading += "  (ignored)"
        say(heading, "bold")
        say_fields({"  cards ": f"{project.cards} active, {project.candidates} waiting"})
        for remote in project.remotes:
            say_fields({"  remote": remote})
        for folder in project.folders:
            say_fields({"  folder": folder})
        say()
