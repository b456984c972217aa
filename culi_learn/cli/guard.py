"""`culi guard`."""

from typing import Annotated, Any

import typer

from culi_learn.cards.checks.wording import in_words
from culi_learn.cards.view import guarded_patterns
from culi_learn.cli.desk import Desk
from culi_learn.cli.guard_flags import wanted_guard
from culi_learn.cli.guard_offer import (
    enable_guard,
    matched,
    refuse_agents_change,
    show_guard,
    turn_off,
)
from culi_learn.cli.options import JsonFlag, YesFlag
from culi_learn.cli.output import answer, confirm, interactive, print_json, print_table, say
from culi_learn.cli.state import editable
from culi_learn.store.card import Card
from culi_learn.store.check import Check, Strength
from culi_learn.store.checks import CardCheck
from culi_learn.store.database import Database
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from culi_learn.system.text import count

Entries = list[str] | None


def _repeatable(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=f"{text}; may be repeated.")


def guard(
    card_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="A card. With none, list the guards.")
    ] = None,
    pattern: Annotated[Entries, _repeatable("WORDS", "A command's first words")] = None,
    path: Annotated[Entries, _repeatable("GLOB", "Files that must not be written")] = None,
    contains: Annotated[
        Entries, _repeatable("TEXT", "Only if the command or the new text has this")
    ] = None,
    lacks: Annotated[
        Entries, _repeatable("TEXT", "Only if the command or a new file is without this")
    ] = None,
    on_branch: Annotated[Entries, _repeatable("GLOB", "Only on this branch")] = None,
    unless_ran: Annotated[
        Entries, _repeatable("WORDS", "Not if this command has run since the last edit")
    ] = None,
    unless_changed: Annotated[
        Entries, _repeatable("GLOB", "Not if such a file was edited in the session")
    ] = None,
    once: Annotated[bool, typer.Option("--once", help="Deny a call once; a retry passes.")] = False,
    off: Annotated[
        bool, typer.Option("--off", help="Let the card's check neither stop nor tell.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show it.")] = False,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Stop the command or the edit that a card forbids, before it happens.

    Example: culi guard c1a2b3c --pattern "git commit" --on-branch main
    """
    typed = Check(
        pattern=pattern or (),
        path=path or (),
        contains=contains or (),
        lacks=lacks or (),
        on_branch=on_branch or (),
        unless_ran=unless_ran or (),
        unless_changed=unless_changed or (),
    )
    # The first release let `--pattern` stand in these places, to no effect.
    describes_a_guard = once or typed.as_json().keys() - {"pattern"}
    if describes_a_guard and card_id is None:
        raise UsageError("Give the id of the card to guard. `culi cards` lists the ids.")
    if describes_a_guard and off:
        raise UsageError("--off turns the whole check off, so give it no flags that describe one.")

    home = Home()
    with editable(home) as stored, Desk(home, stored).view() as db:
        if card_id is None:
            _list(db, as_json)
            return
        desk = Desk(home, stored)
        (card,) = desk.find(card_id)
        if off and dry_run:
            _preview_off(db, card, as_json)
            return
        if off:
            turn_off(desk, card)
            lines = [f"{card.id} has no guard, and its check tells the agent nothing."]
            lines += desk.what_follows(card)
            answer({"id": card.id, "enabled": False}, "\n".join(lines), as_json)
            return

        check, strength = wanted_guard(db, card, typed, once=once)
        if not dry_run:
            refuse_agents_change(db, card, strength)
        say(card.text, "bold", stderr=as_json)
        trial = show_guard(home, db, card, check, strength, stderr=as_json)
        result = {
            "id": card.id,
            "patterns": list(check.pattern),
            "check": check.as_json(),
            "strength": strength,
            "matched": dict(matched(trial)),
            "sessions": trial.sessions,
            "sessions_broken": trial.sessions_broken,
        }
        if dry_run:
            answer({**result, "enabled": False}, "Nothing was changed.", as_json)
            return
        confirm("Enable this guard?", yes or not interactive())
        text = enable_guard(desk, card, check, strength)
    answer({**result, "enabled": True}, text, as_json)


def _preview_off(db: Database, card: Card, as_json: bool) -> None:
    stored = db.checks.of(card.id)
    is_guarded = bool(stored and stored.is_guard)
    text = f"{card.id} has no guard."
    if stored and stored.is_guard:
        text = f"It would no longer stop {in_words(stored.check)}."
    elif stored and stored.strength == Strength.TELL:
        text += f" The agent would no longer be told at {in_words(stored.check)}."
    result = {"id": card.id, "patterns": guarded_patterns(db, card.id), "enabled": is_guarded}
    answer(result, f"{text} Nothing was changed.", as_json)


def _list(db: Database, as_json: bool) -> None:
    guards = db.checks.guards()
    if as_json:
        rows = []
        for found in guards:
            rows += _json_rows(found)
        print_json(rows)
        return
    if guards:
        print_table(
            ("id", "status", "strength", "stops", "card"),
            [(g.card, g.status, g.strength, in_words(g.check), g.text) for g in guards],
        )
    else:
        say("No guards. `culi guard ID` makes one from a card.")
    telling = 0
    for found in db.checks.all():
        if found.strength == Strength.TELL and found.status == "active":
            telling += 1
    if telling:
        say(f"The agent is told, but not stopped, by {count(telling, 'check')}: `culi audit`.")


def _json_rows(found: CardCheck) -> list[dict[str, object]]:
    """One for each pattern and each path."""
    row: dict[str, object] = {
        "id": found.card,
        "status": found.status,
        "pattern": None,
        "path": None,
        "text": found.text,
        "strength": found.strength,
        "check": found.check.as_json(),
    }
    rows = [row | {"pattern": pattern} for pattern in found.check.pattern]
    return rows + [row | {"path": glob} for glob in found.check.path]
