"""`culi pause`, `culi resume` and `culi ignore`."""

import os
from typing import Annotated

import typer

from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import answer
from culi_learn.cli.state import editable
from culi_learn.privacy import ignore as ignoring
from culi_learn.store.free_space import STILL_IN_FILE
from culi_learn.system import paths
from culi_learn.system.errors import CuliError, UsageError
from culi_learn.system.home import Home, json_names, remove, write_atomic
from culi_learn.system.text import count


def pause(as_json: JsonFlag = False) -> None:
    """Stop reading sessions and calling the model. Cards are still delivered.

    Example: culi pause
    """
    home = Home()
    home.create()
    write_atomic(home.paused, b"")
    text = "Paused. Sessions wait in the queue, unread, until `culi resume`."
    answer({"paused": True}, text, as_json)


def resume(as_json: JsonFlag = False) -> None:
    """Learn again after `culi pause`.

    Example: culi resume && culi learn
    """
    home = Home()
    remove(home.paused)
    queued = len(json_names(home.inbox))
    text = "Resumed."
    if queued:
        text += f" The next run takes {count(queued, 'job')}; `culi learn` starts it now."
    answer({"paused": False, "queued": queued}, text, as_json)


def ignore(
    path: Annotated[str, typer.Argument(help="A project, or a folder of projects.")],
    undo: Annotated[bool, typer.Option("--undo", help="Learn from it again.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Never read or send anything from a project, in any of its worktrees and clones.

    Example: culi ignore ~/work/client-project
    """
    given = os.path.expanduser(path)
    home = Home()
    with editable(home) as db:
        if undo:
            folder = ignoring.stop_ignoring(home, db, given)
        else:
            folder = ignoring.ignore(home, db, given)
            if not db.free_space.wipe_if_owed():
                raise CuliError(f"{folder} is ignored from now on. {STILL_IN_FILE}")
    if not folder:
        raise UsageError(f"{given} is not ignored itself. `culi status` lists the folders.")
    if undo:
        text = f"{folder} is no longer ignored."
    else:
        text = _now_ignored(folder, given)
    answer({"folder": folder, "ignored": not undo}, text, as_json)


def _now_ignored(folder: str, given: str) -> str:
    text = f"Nothing from {folder} is read or sent from now on. Its cards stay."
    if not os.path.isdir(folder):
        return f"{text} There is no such folder at present: check the spelling."
    given_name = os.path.basename(paths.real(given))
    if not paths.fold(folder).endswith(paths.fold(given_name)):
        text += " That is the whole repository, since any of its sessions may touch the folder."
    return text
