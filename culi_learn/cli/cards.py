"""`culi cards` and `culi why`."""

import os
from collections.abc import Sequence
from typing import Annotated, get_args

import typer

from culi_learn.cards import outcome, search, steering
from culi_learn.cards.view import CardView, describe
from culi_learn.cli.options import CardId, JsonFlag
from culi_learn.cli.output import compact, print_json, print_table, say, say_fields
from culi_learn.cli.scopes import where
from culi_learn.cli.state import snapshot
from culi_learn.store.card import SCOPES, Kind, Status
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from culi_learn.system.text import count, head, one_line


def cards(
    words: Annotated[list[str] | None, typer.Argument(help="Words to search for.")] = None,
    query: Annotated[str, typer.Option("--search", help="The same, as an option.")] = "",
    status: Annotated[str, typer.Option(help=", ".join(get_args(Status)) + ".")] = "",
    kind: Annotated[str, typer.Option(help=", ".join(get_args(Kind)) + ".")] = "",
    scope: Annotated[str, typer.Option(help=", ".join(SCOPES) + ".")] = "",
    here: Annotated[bool, typer.Option("--here", help="Only those in scope here.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List or search what was learned.

    Example: culi cards --status active --here pnpm
    """
    status = _one_of("--status", status, get_args(Status))
    kind = _one_of("--kind", kind, get_args(Kind))
    scope = _one_of("--scope", scope, SCOPES)
    text = " ".join([*(words or ()), query]).strip()
    folder = ""
    if here:
        folder = os.getcwd()

    with snapshot(Home()) as db:
        chosen = search.listing(db, text=text, status=status, kind=kind, scope=scope, folder=folder)
        found = [describe(db, card) for card in chosen]
    if as_json:
        print_json(found)
    elif found:
        print_table(("id", "status", "kind", "where", ">seen", "card"), map(_row, found))
    elif text or status or kind or scope or here:
        say("No card matches.")
    else:
        say("No cards yet. `culi learn --from-start` mines your past sessions.")


def _row(card: CardView) -> list[object]:
    seen = card["evidence_count"]
    return [card["id"], card["status"], card["kind"], where(card), seen, card["text"]]


def _one_of(flag: str, value: str, allowed: Sequence[str]) -> str:
    if value.lower() not in ("", *allowed):
        raise UsageError(f"{flag} is {value!r}, but it must be one of {', '.join(allowed)}.")
    return value.lower()


def why(card_id: CardId, as_json: JsonFlag = False) -> None:
    """Show where a card came from, and whether it has worked.

    Example: culi why c1a2b3c
    """
    with snapshot(Home()) as db:
        card = describe(db, steering.find(db, card_id))
    if as_json:
        print_json(card)
        return
    show_card(card)
    fields = {
        "Delivered": f"to {count(card['deliveries'], 'session')}",
        "Repeats": f"{card['repeats']} (the same correction, in a session that had the card)",
    }
    if card["tokens_saved"]:
        fields["Saves"] = f"about {compact(card['tokens_saved'])} tokens"
    if card["guards"]:
        fields["Guard"] = ", ".join(card["guards"])
    if card["overrides"]:
        fields["Overrides"] = card["overrides"]
    if card["replaced_by"]:
        fields["Replaced by"] = card["replaced_by"]
    say_fields(fields)
    if card["repeats"] and not card["guards"]:
        say(outcome.advice(card["id"]), "yellow")


def show_card(card: CardView, most_quotes: int = 20) -> None:
    say(one_line(card["text"]), "bold")
    facts = [
        card["id"],
        f"{card['status']} {card['kind']}",
        where(card),
        f"confidence {card['confidence']:.2f}",
        card["origin"],
    ]
    say(" · ".join(facts), "dim")
    for item in card["evidence"][-most_quotes:]:
        say(f"  “{head(one_line(item['quote']), 400)}”")
        say("    " + one_line(f"{item['at'][:10]}, {item['session']}"), "dim")
    if card["hold"] and card["status"] == "candidate":
        say(one_line(f"It waits for approval, since {card['hold']}."), "yellow")
    if card["note"]:
        say(one_line(card["note"]), "yellow")
