"""Options and arguments that many commands share."""

from typing import Annotated

import typer

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON value on stdout.")]
YesFlag = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
CardId = Annotated[str, typer.Argument(metavar="ID", help="A card's id, or its start.")]
CardIds = Annotated[list[str], typer.Argument(metavar="ID...", help="The cards' ids.")]
