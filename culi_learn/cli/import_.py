"""`culi import`."""

from pathlib import Path
from typing import Annotated

import typer

from culi_learn.cards.view import describe
from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import print_json, print_table, say
from culi_learn.cli.state import editable, snapshot
from culi_learn.hosts.registry import in_agents_shell
from culi_learn.privacy.checkout import all_checkouts, checkout_at
from culi_learn.privacy.consent import require_not_ignored
from culi_learn.share import importing, sources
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
    home, path = Home(), path.expanduser()
    review_first = config.load(home).review_first or in_agents_shell()
    with snapshot(home) if dry_run else editable(home) as db:
        require_not_ignored(home, db, str(path.resolve()))
        found = sources.find(path, everywhere=everywhere)
        here, others = checkout_at(home, db, "."), [*all_checkouts(home, db)]
        result = importing.store(db, found, here, others, review_first=review_first)
        importing.note_loaded(db, path, here)
        cards = [describe(db, card) for card in result.added]
    for where, why in result.skipped:
        say(f"Skipped {where}: {why}.", "yellow", stderr=True)
    if as_json:
        skipped = [{"where": where, "why": why} for where, why in result.skipped]
        print_json({"added": len(cards), "known": result.known, "skipped": skipped, "cards": cards})
        return
    if cards:
        rows = ((c.id, c.status, c.scope, c.text, c.hold) for c in result.added)
        print_table(("id", "status", "scope", "card", "waits because"), rows)
    verb = "Would add" if dry_run else "Added"
    say(f"{verb} {count(len(cards), 'card')}; {result.known} already known.")
    if not dry_run and any(card.status == "candidate" for card in result.added):
        say("`culi review` goes through the candidates.")
