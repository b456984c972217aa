"""`culi export`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from culi_learn.cli import file_changes
from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import print_json, say
from culi_learn.cli.state import editable, snapshot
from culi_learn.privacy.checkout import EVERYWHERE, all_checkouts, checkout_at
from culi_learn.share import exporting
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home

_TARGET_HELP = (
    "rules (.claude/rules/culi.md, the default), claude (CLAUDE.md), codex (AGENTS.md), "
    "gemini (GEMINI.md) or memory (Claude Code's MEMORY.md)."
)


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
    target, home = _target(target), Home()
    applied = folder is not None if apply is None else apply
    plans, problems = [], []
    with editable(home) if applied else snapshot(home) as db:
        chosen = [*all_checkouts(home, db)] if every_project else [checkout_at(home, db, ".")]
        for checkout in chosen + [EVERYWHERE] * with_global:
            try:
                if folder:
                    below = Path(os.path.abspath(folder.expanduser()))
                    plan = exporting.to_folder(db, checkout, below, named=every_project)
                else:
                    plan = exporting.to_instructions(db, checkout, target)
                if applied:
                    plan.apply(db)
                plans.append(plan)
            except (UsageError, OSError) as error:
                if not every_project:
                    raise
                problems.append(str(error))  # one project's file must not hold up the others
        notes = [note for plan in plans for note in plan.notes]
        if not with_global and exporting.exportable(db, EVERYWHERE):
            notes.append("Your global cards are left out. --global adds them.")
    changes = [change for plan in plans for change in plan.changes if change.old or change.new]
    if as_json:
        files = [file_changes.described(change) for change in changes]
        print_json({"applied": applied, "files": files, "notes": notes, "problems": problems})
    else:
        file_changes.show(changes, applied=applied)
    for line in notes + problems:
        say(line, "yellow", stderr=True)
    raise typer.Exit(1 if problems else 0)


def _target(given: str) -> str:
    name = given.lower().removesuffix(".md").replace("agents", "codex") or "rules"
    if name not in exporting.TARGETS:
        raise UsageError(f"--target is {given!r}, but it must be {_TARGET_HELP}")
    return name
