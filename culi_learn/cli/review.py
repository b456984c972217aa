"""`culi review`."""

from collections import Counter
from dataclasses import replace

import typer

from culi_learn.cards import steering
from culi_learn.cards.dictation import card_text
from culi_learn.cards.view import describe
from culi_learn.cli.cards import show_card
from culi_learn.cli.output import ask_text, interactive, say
from culi_learn.cli.scopes import with_scope
from culi_learn.cli.state import steerable
from culi_learn.store.card import Card
from culi_learn.store.database import Database
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from culi_learn.system.text import one_line

_KEYS = "[a]pprove  [e]dit  [r]eject  [c]hange scope  [s]kip  [q]uit"
_SCOPES = {"g": "global", "l": "language", "p": "project", "b": "branch"}


def review() -> None:
    """Go through the candidates, with one key for each.

    Example: culi review
    """
    if not interactive():
        raise UsageError(
            "`culi review` needs a terminal. Without one, use `culi cards --status candidate`, "
            "then `culi approve ID` or `culi reject ID`."
        )
    done: Counter[str] = Counter()
    with steerable(Home()) as db:
        waiting = sorted(db.cards.find(status="candidate"), key=lambda c: -c.confidence)
        for number, card in enumerate(waiting, 1):
            outcome = _decide(db, card.id, f"{number} of {len(waiting)}")
            if outcome == "quit":
                break
            done[outcome] += 1
    tally = ", ".join(f"{n} {outcome}" for outcome, n in done.items()) or "Nothing changed"
    say(f"\n{tally}." if waiting else "No candidates wait.")


def _decide(db: Database, card_id: str, position: str) -> str:
    while (card := db.cards.get(card_id)) and card.status == "candidate":
        say(f"\n{position}", "cyan")
        show_card(describe(db, card), most_quotes=3)
        if rival := db.cards.get(card.overrides):
            say(f"It takes the place of {rival.id}: {one_line(rival.text)}", "yellow")
        say(_KEYS, "cyan")
        key = _key("aercsq")
        card = steering.find(db, card_id)  # the worker may have changed it meanwhile
        try:
            if key == "a":
                steering.approve(db, card)
                say("Approved.", "green")
                return "approved"
            if key == "r":
                steering.reject(db, card)
                say("Rejected.", "red")
                return "rejected"
            if key in "sq":
                return "skipped" if key == "s" else "quit"
            steering.edit(db, _reworded(card) if key == "e" else _rescoped(db, card))
        except UsageError as error:
            say(str(error), "red")
    return "settled meanwhile"


def _key(allowed: str) -> str:
    while True:
        try:
            key = typer.getchar().lower()[:1]
        except EOFError:
            key = "q"
        if key in allowed:
            return key or "q"


def _reworded(card: Card) -> Card:
    return replace(card, text=card_text(ask_text("Card", card.text)))


def _rescoped(db: Database, card: Card) -> Card:
    say("[g]lobal  [l]anguage  [p]roject  [b]ranch  [q] leave it", "cyan")
    if not (scope := _SCOPES.get(_key("glpbq"))):
        return card
    name = ask_text(scope.capitalize(), "") if scope in ("language", "branch") else ""
    return with_scope(db, card, f"{scope}:{name}")
