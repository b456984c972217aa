"""`culi report`."""

from pathlib import Path
from typing import Annotated

import typer

from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import answer
from culi_learn.cli.state import snapshot
from culi_learn.reports.page.figures import figures
from culi_learn.reports.page.html_page import render
from culi_learn.system import config
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home, write_atomic


def report(
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The file. Default: report.html in the private home."),
    ] = None,
    show: Annotated[bool, typer.Option("--open", help="Open it in the browser.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write one HTML page: spend, corrections, loops and every card.

    Example: culi report --open
    """
    home = Home()
    with snapshot(home) as db:
        found = figures(db, config.load(home))
    if output is None:
        home.create()
    file = (output or Path(home.report)).expanduser().resolve()
    file = file / "report.html" if file.is_dir() else file
    if not file.parent.is_dir() or (file.exists() and not file.is_file()):
        raise UsageError(f"{file} cannot be written. Give a plain file in a folder that exists.")
    write_atomic(str(file), render(found).encode())
    answer({"path": str(file), **found}, f"Wrote {file}", as_json)
    if show:
        typer.launch(file.as_uri())
