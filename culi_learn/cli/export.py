"""`culi export`."""

from pathlib import Path
from typing import Annotated

import typer

from culi_learn.cli import file_changes
from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import print_json, say
from culi_learn.cli.state import editable, snapshot
from culi_learn.hosts import targets
from culi_learn.share import exporting
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home

_TARGET_HELP = f"{targets.target_choices()}."


def export(
    target: Annotated[str, typer.Option(help=_TARGET_HELP, show_default=False)] = "",
    folder: Annotated[
        Path | None, typer.Option("--dir", help="Write one file per card into this folder, now.")
    ] = None,
    apply: Annotated[
        bool | None, typer.Option("--apply/--dry-run", help="Write the files, or only show them.")
    ] = None,
    every_project: Annotated[bool, typer.Option("--all", help="Cover every project.")] = False,
    with_global: Annotated[
        bool, typer.Option("--global", help="Also global cards, to your own profile or --dir.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write the active cards into instruction files, or into a folder to share. Previews first.

    Example: culi export --target codex --apply
    """
    if folder and (target or folder.is_file()):
        raise UsageError("--dir takes a folder, and does not go with --target.")
    destination = folder or targets.parse_target(target, "--target")
    if apply is None:
        apply = folder is not None
    home = Home()
    if apply:
        database = editable(home)
    else:
        database = snapshot(home)
    with database as db:
        result = exporting.export(
            home, db, destination, every_project=every_project, with_global=with_global, apply=apply
        )

    if as_json:
        files = [file_changes.described(change) for change in result.changes]
        print_json(
            {"applied": apply, "files": files, "notes": result.notes, "problems": result.problems}
        )
    else:
        file_changes.show(result.changes, applied=apply)
    for line in result.notes + result.problems:
        say(line, "yellow", stderr=True)
    if result.problems:
        raise typer.Exit(1)
