"""`culi why`."""

import os
from typing import Annotated

import typer

from culi_learn.cards import recurrence, steering
from culi_learn.cards.view import CardView, describe
from culi_learn.cli.cards import show_card
from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import compact, print_json, print_table, say, say_fields
from culi_learn.cli.state import snapshot_with_teams
from culi_learn.cli.triggers import check_in_words, triggers_in_words
from culi_learn.reports.session_cards import SessionCards, session_cards
from culi_learn.share.team import shown
from culi_learn.store.check import Strength
from culi_learn.store.triggers import PlacedBy
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from culi_learn.system.text import count

_SOURCES: dict[str | None, str] = {PlacedBy.MODEL: "a model", PlacedBy.PERSON: "you"}
_CHECKS: dict[str | None, str] = {
    Strength.BLOCK: "its guard stops {}",
    Strength.ONCE: "its guard stops {}, and lets a retry pass",
    Strength.TELL: "the agent is told after {}",
    Strength.NOISY: "{}; silent, since it fired in too many past sessions",
    Strength.OFF: "{}; you turned it off",
    None: "{}; only a draft",
}


def why(
    given: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="A card's id or a session's, or its start.")
    ] = None,
    session: Annotated[
        bool, typer.Option("--session", help="Show what the last session, or that one, got.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show where a card came from, when it comes, and whether it has worked.

    Example: culi why c1a2b3c
    """
    if session:
        _of_session(given or "", as_json)
    elif given is None:
        raise UsageError("Give a card's id, or --session for what the last session got.")
    else:
        _of_card(given, as_json)


def _of_card(card_id: str, as_json: bool) -> None:
    home = Home()
    with snapshot_with_teams(home) as db:
        stored = steering.find(db, card_id)
        card = describe(db, stored)
        advice = recurrence.advice(db, stored)
    shown.note(home, [stored])
    if as_json:
        print_json(card)
        return
    show_card(card)
    say_fields(_fields(card))
    if card["repeats"] and card["strength"] != Strength.BLOCK:
        say(advice, "yellow")


def _fields(card: CardView) -> dict[str, str]:
    source = _SOURCES.get(card["placed_by"], "its text")
    fields = {"Comes": f"{triggers_in_words(card)} (from {source})"}
    if card["failed"]:
        fields["Failed"] = card["failed"]
    if card["worked"]:
        fields["Worked"] = card["worked"]
    fields["Delivered"] = f"to {count(card['deliveries'], 'session')}"
    fields["Repeats"] = f"{card['repeats']} (the same correction, in a session that had the card)"
    if card["misses"]:
        fields["Misses"] = f"{card['misses']} (the same, in a session that did not have it)"
    if card["tokens_saved"]:
        fields["Saves"] = f"about {compact(card['tokens_saved'])} tokens"
    if card["check"]:
        fields["Check"] = _CHECKS[card["strength"]].format(check_in_words(card))
    if card["overrides"]:
        fields["Overrides"] = card["overrides"]
    if card["replaced_by"]:
        fields["Replaced by"] = card["replaced_by"]
    return fields


def _of_session(given: str, as_json: bool) -> None:
    with snapshot_with_teams(Home()) as db:
        found = session_cards(db, given, os.getcwd())
    if as_json:
        print_json(found)
    else:
        _show_session(found)


def _show_session(found: SessionCards) -> None:
    say(f"Session {found['session']} in {found['project']}, from {found['started_at']}", "bold")
    if not found["cards"]:
        say("It got no cards. `culi preview` shows what a new one would get.")
        return
    rows = []
    for card in found["cards"]:
        time_of_day = card["at"][11:19]
        rows.append((time_of_day, card["moment"], card["id"], card["text"], card["why"]))
    print_table(("UTC", "at", "id", "card", "why"), rows)
    say(f"That added about {count(found['tokens'], 'token')}.")
