"""`culi report`."""

import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import answer
from culi_learn.cli.progress import ProgressDisplay
from culi_learn.cli.state import snapshot_with_teams
from culi_learn.reports.audit import audit
from culi_learn.reports.page import html_page
from culi_learn.reports.page.figures import figures
from culi_learn.reports.replay.finding import LATEST_SESSIONS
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
    """Write one HTML page: spend, corrections, loops, broken cards and every card.

    Example: culi report --open
    """
    home = Home()
    with snapshot_with_teams(home) as db, ProgressDisplay() as display:
        settings = config.load(home)
        found = figures(db, settings, audit(home, db, display.step, latest=LATEST_SESSIONS))
    file = html_page.write(home, found, output)
    answer({"path": str(file), **found}, f"Wrote {file}", as_json)
    if show:
        webbrowser.open(file.as_uri())
