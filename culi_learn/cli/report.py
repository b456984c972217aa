"""`culi report`."""

from pathlib import Path
from typing import Annotated

import typer

from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import answer
from culi_learn.cli.state import snapshot
from culi_learn.reports.page import html_page
from culi_learn.reports.page.figures import figures
from culi_learn.system import config
from culi_learn.system.home import Home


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
    file = html_page.write(home, found, output)
    answer({"path": str(file), **found}, f"Wrote {file}", as_json)
    if show:
        typer.launch(file.as_uri())
