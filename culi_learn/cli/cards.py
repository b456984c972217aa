"""`culi cards`."""

import os
from collections.abc import Sequence
from typing import Annotated, get_args

import typer

from culi_learn.cards import search
from culi_learn.cards.view import CardView, consequences, describe
from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import print_json, print_table, say
from culi_learn.cli.scopes import where
from culi_learn.cli.state import snapshot_with_teams
from culi_learn.hook.notice import last_told_since
from culi_learn.share.team import shown
from culi_learn.store.card import SCOPES, Card, Kind, Status
from culi_learn.store.database import Database
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from culi_learn.system.place import locate
from culi_learn.system.text import head, one_line


def cards(
    words: Annotated[list[str] | None, typer.Argument(help="Words to search for.")] = None,
    query: Annotated[str, typer.Option("--search", help="The same, as an option.")] = "",
    status: Annotated[str, typer.Option(help=", ".join(get_args(Status)) + ".")] = "",
    kind: Annotated[str, typer.Option(help=", ".join(get_args(Kind)) + ".")] = "",
    scope: Annotated[str, typer.Option(help=", ".join(SCOPES) + ".")] = "",
    here: Annotated[bool, typer.Option("--here", help="Only those in scope here.")] = False,
    new: Annotated[
        bool, typer.Option("--new", help="What the last start notice here told of, and all since.")
    ] = False,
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
    if here or new:
        folder = os.getcwd()

    home = Home()
    remarks = []
    with snapshot_with_teams(home) as db:
        chosen = search.listing(db, text=text, status=status, kind=kind, scope=scope, folder=folder)
        if new:
            project = db.projects.find(locate(folder)) or ""
            chosen = search.news(db, chosen, last_told_since(home, project))
            remarks = _remarks(db, chosen)
        found = [describe(db, card) for card in chosen]
    shown.note(home, chosen)
    if as_json:
        print_json(found)
    elif found:
        print_table(("id", "status", "kind", "where", ">seen", "card"), map(_row, found))
        for remark in remarks:
            say(remark, "yellow")
    elif new:
        say("Nothing is new here.")
    elif text or status or kind or scope or here:
        say("No card matches.")
    else:
        say("No cards yet. `culi learn --from-start` mines your past sessions.")


def _remarks(db: Database, chosen: list[Card]) -> list[str]:
    remarks = []
    for card in chosen:
        lines = consequences(db, card)
        if card.replaced_by:
            lines.insert(0, f"It gave way to {card.replaced_by}.")
        if lines:
            remarks.append(one_line(f"{card.id}: {' '.join(lines)}"))
    return remarks


def _row(card: CardView) -> list[object]:
    seen = card["evidence_count"]
    return [card["id"], card["status"], card["kind"], where(card), seen, card["text"]]


def _one_of(flag: str, value: str, allowed: Sequence[str]) -> str:
    if value.lower() not in ("", *allowed):
        raise UsageError(f"{flag} is {value!r}, but it must be one of {', '.join(allowed)}.")
    return value.lower()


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
