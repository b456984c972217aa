"""`culi scan`."""

from typing import Annotated

import typer

from culi_learn.cli.options import JsonFlag
from culi_learn.cli.scan_report import run_scan


def scan(
    paths: Annotated[
        list[str] | None, typer.Argument(help="Transcripts or folders. Default: all your history.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """See what your past sessions hold. Free: it writes nothing and calls nothing.

    Example: culi scan
    """
    run_scan(paths or [], as_json)
