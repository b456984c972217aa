"""`culi guard`."""

from typing import Annotated

import typer

from culi_learn.cards import steering
from culi_learn.cards.guards.pattern import for_guard
from culi_learn.cli.options import JsonFlag, YesFlag
from culi_learn.cli.output import answer, confirm, interactive, print_json, print_table, say
from culi_learn.cli.progress import ProgressDisplay
from culi_learn.cli.state import editable, refuse_agents
from culi_learn.reports.guard_history import History, past_matches
from culi_learn.setup.wiring import switched_off_warnings, sync_guard_hooks
from culi_learn.store.card import Card
from culi_learn.store.database import Database
from culi_learn.system.home import Home
from culi_learn.system.text import count

_SHOWN = 8


def guard(
    card_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="A card. With none, list the guards.")
    ] = None,
    pattern: Annotated[
        list[str] | None, typer.Option(help="A command's first words; may be repeated.")
    ] = None,
    off: Annotated[bool, typer.Option("--off", help="Remove the card's guard.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show it.")] = False,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Stop the command that a card forbids, before it runs.

    Example: culi guard c1a2b3c --pattern "npm install"
    """
    home = Home()
    with editable(home) as db:
        if card_id is None:
            _list(db, as_json)
            return
        card = steering.find(db, card_id)
        if not dry_run and db.guards.patterns_of(card.id):
            refuse_agents("change a guard")
        if off and dry_run:
            _preview_off(db, card, as_json)
            return
        if off:
            _store(home, db, card, [])
            answer({"id": card.id, "enabled": False}, f"{card.id} has no guard.", as_json)
            return

        patterns = for_guard(card, pattern or [])
        with ProgressDisplay() as display:
            history = past_matches(home, db, card.project, patterns, display.step)
        _show(card, patterns, history, stderr=as_json)
        result = {"id": card.id, "patterns": patterns, "matched": dict(history.matched)}
        if dry_run:
            answer({**result, "enabled": False}, "Nothing was changed.", as_json)
            return
        confirm("Enable this guard?", yes or not interactive())
        hosts = _store(home, db, card, patterns)

    if hosts:
        undo = f"Undo: `culi guard {card.id} --off`"
        text = f"It is on in {', '.join(hosts)}, from the next session. {undo}"
    else:
        text = "It is stored, and takes effect once you run `culi install`."
    answer({**result, "enabled": True}, text, as_json)


def _preview_off(db: Database, card: Card, as_json: bool) -> None:
    patterns = db.guards.patterns_of(card.id)
    text = f"{card.id} has no guard."
    if patterns:
        stopped = " or ".join(f"`{pattern}`" for pattern in patterns)
        text = f"It would no longer stop {stopped}."
    result = {"id": card.id, "patterns": patterns, "enabled": bool(patterns)}
    answer(result, f"{text} Nothing was changed.", as_json)


def _store(home: Home, db: Database, card: Card, patterns: list[str]) -> list[str]:
    """Returns the hosts that run the pre-tool hook."""
    with db.transaction():  # a settings file that is refused leaves the guards as they were
        db.guards.replace(card.id, patterns)
        guarding = sync_guard_hooks(home, db)
    for warning in switched_off_warnings(guarding):
        say(warning, "yellow", stderr=True)
    return list(dict.fromkeys(installation.host.title for installation in guarding))


def _show(card: Card, patterns: list[str], history: History, *, stderr: bool) -> None:
    say(card.text, "bold", stderr=stderr)
    stopped = " or ".join(f"`{pattern} …`" for pattern in patterns)
    say(f"Pattern: {stopped}", stderr=stderr)
    past = f"{count(history.commands, 'command')} in {count(history.sessions, 'past session')}"
    say(f"It would have stopped {history.matched.total()} of {past}.", stderr=stderr)
    if history.matched:
        rows = [(times, command) for command, times in history.matched.most_common(_SHOWN)]
        print_table((">times", "command"), rows, stderr=stderr)


def _list(db: Database, as_json: bool) -> None:
    rows = db.guards.all()
    if as_json:
        print_json([row._asdict() for row in rows])
    elif rows:
        print_table(("id", "status", "stops", "card"), rows)
    else:
        say("No guards. `culi guard ID` makes one from a card.")
