"""`culi import`."""

from pathlib import Path
from typing import Annotated

import typer

from culi_learn.cards.view import describe
from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import print_json, print_table, say
from culi_learn.cli.state import editable, snapshot
from culi_learn.share.importing import Imported, import_from
from culi_learn.system import config
from culi_learn.system.home import Home
from culi_learn.system.text import count


def import_(
    path: Annotated[Path, typer.Argument(help="An instruction file, a card file, or a folder.")],
    everywhere: Annotated[
        bool, typer.Option("--global", help="Take bullets as candidates for all projects.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the cards.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Make cards from an instruction file's bullets, exported cards, or the Go culi's cards.

    Example: culi import CLAUDE.md
    """
    home = Home()
    settings = config.load(home)
    if dry_run:
        database = snapshot(home)
    else:
        database = editable(home)
    with database as db:
        result = import_from(home, db, settings, path.expanduser(), everywhere=everywhere)
        cards = [describe(db, card) for card in result.added]

    for where, why in result.skipped:
        say(f"Skipped {where}: {why}.", "yellow", stderr=True)
    if as_json:
        skipped = [entry._asdict() for entry in result.skipped]
        print_json({"added": len(cards), "known": result.known, "skipped": skipped, "cards": cards})
    else:
        _show(result, dry_run)


def _show(result: Imported, dry_run: bool) -> None:
    if result.added:
        rows = [(card.id, card.status, card.scope, card.text, card.hold) for card in result.added]
        print_table(("id", "status", "scope", "card", "waits because"), rows)
    counts = f"{count(len(result.added), 'card')}; {result.known} already known"
    if dry_run:
        say(f"Would add {counts}.")
        return
    say(f"Added {counts}.")
    if any(card.status == "candidate" for card in result.added):
        say("`culi review` goes through the candidates.")
