"""`culi import`."""

from pathlib import Path
from typing import Annotated

import typer

from culi_learn.cards import scopes
from culi_learn.cards.scopes import NamedScope
from culi_learn.cards.view import describe
from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import print_json, print_table, say
from culi_learn.cli.state import editable, snapshot
from culi_learn.share.importing import Imported, import_from
from culi_learn.store.card import Card
from culi_learn.system import config
from culi_learn.system.home import Home
from culi_learn.system.text import count

_TEAM_FILES = (
    "The cards in .culi/ need no import. Join with `culi sync`, once, and each pull is in force."
)
_MOST_NAMED = 30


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
    if result.passed_over:
        _name_passed_over(result.passed_over)
    if result.has_team_files:
        say(_TEAM_FILES, "yellow", stderr=True)
    if as_json:
        print_json(
            {
                "added": len(cards),
                "known": result.known,
                "placed": [card.id for card in result.placed],
                "skipped": [entry._asdict() for entry in result.skipped],
                "passed_over": result.passed_over,
                "cards": cards,
            }
        )
    else:
        _show(result, dry_run)


def _name_passed_over(files: list[str]) -> None:
    names = ", ".join(files[:_MOST_NAMED])
    if len(files) > _MOST_NAMED:
        names += f" and {len(files) - _MOST_NAMED} more, which --json lists"
    advice = "To take the bullets of one, name it."
    say(f"Passed over, as no card or instruction file: {names}. {advice}", "yellow", stderr=True)


def _scope_of(card: Card) -> str:
    return scopes.spell(NamedScope(card.scope, card.qualifier), in_file=False)


def _show(result: Imported, dry_run: bool) -> None:
    if result.added:
        rows = [
            (card.id, card.status, _scope_of(card), card.text, card.hold) for card in result.added
        ]
        print_table(("id", "status", "scope", "card", "waits because"), rows)
    counts = f"{count(len(result.added), 'card')}; {result.known} already known"
    if result.placed:
        counts += f", {len(result.placed)} of them now with a folder or triggers"
    if dry_run:
        say(f"Would add {counts}.")
        return
    say(f"Added {counts}.")
    if any(card.status == "candidate" for card in result.added):
        say("`culi review` goes through the candidates.")
