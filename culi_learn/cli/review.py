"""`culi review`."""

from collections import Counter
from dataclasses import replace
from enum import StrEnum

import typer

from culi_learn.cards import steering
from culi_learn.cards.dictation import card_text
from culi_learn.cards.view import describe
from culi_learn.cli.cards import show_card
from culi_learn.cli.output import interactive, say
from culi_learn.cli.scopes import with_scope
from culi_learn.cli.state import steerable
from culi_learn.store.card import Card
from culi_learn.store.database import Database
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from culi_learn.system.terminal import ask_text
from culi_learn.system.text import one_line

_KEYS = "[a]pprove  [e]dit  [r]eject  [c]hange scope  [s]kip  [q]uit"
_SCOPES = {"g": "global", "l": "language", "p": "project", "b": "branch"}


class _Outcome(StrEnum):
    APPROVED = "approved"
    REJECTED = "rejected"
    SKIPPED = "skipped"
    SETTLED_MEANWHILE = "settled meanwhile"
    QUIT = "quit"


def review() -> None:
    """Go through the candidates, with one key for each.

    Example: culi review
    """
    if not interactive():
        raise UsageError(
            "`culi review` needs a terminal. Without one, use `culi cards --status candidate`, "
            "then `culi approve ID` or `culi reject ID`."
        )
    done: Counter[_Outcome] = Counter()
    with steerable(Home()) as db:
        waiting = db.cards.find(status="candidate")
        waiting.sort(key=lambda card: card.confidence, reverse=True)
        for number, card in enumerate(waiting, 1):
            outcome = _decide(db, card.id, f"{number} of {len(waiting)}")
            if outcome == _Outcome.QUIT:
                break
            done[outcome] += 1
    if not waiting:
        say("No candidates wait.")
    elif done:
        tally = ", ".join(f"{number} {outcome}" for outcome, number in done.items())
        say(f"\n{tally}.")
    else:
        say("\nNothing changed.")


def _decide(db: Database, card_id: str, position: str) -> _Outcome:
    """After an edit, the card is shown again."""
    while True:
        card = db.cards.get(card_id)
        if card is None or card.status != "candidate":
            return _Outcome.SETTLED_MEANWHILE
        _show(db, card, position)
        key = _key("aercsq")
        card = steering.find(db, card_id)  # the worker may have changed it meanwhile
        try:
            match key:
                case "a":
                    steering.approve(db, card)
                    say("Approved.", "green")
                    return _Outcome.APPROVED
                case "r":
                    steering.reject(db, card)
                    say("Rejected.", "red")
                    return _Outcome.REJECTED
                case "s":
                    return _Outcome.SKIPPED
                case "q":
                    return _Outcome.QUIT
                case "e":
                    steering.edit(db, _reworded(card))
                case "c":
                    steering.edit(db, _rescoped(db, card))
        except UsageError as error:
            say(str(error), "red")


def _show(db: Database, card: Card, position: str) -> None:
    say(f"\n{position}", "cyan")
    show_card(describe(db, card), most_quotes=3)
    rival = db.cards.get(card.overrides)
    if rival:
        say(f"It takes the place of {rival.id}: {one_line(rival.text)}", "yellow")
    say(_KEYS, "cyan")


def _key(allowed: str) -> str:
    """The end of the input counts as "q"."""
    while True:
        try:
            key = typer.getchar().lower()[:1]
        except EOFError:
            return "q"
        if not key:
            return "q"
        if key in allowed:
            return key


def _reworded(card: Card) -> Card:
    return replace(card, text=card_text(ask_text("Card", card.text)))


def _rescoped(db: Database, card: Card) -> Card:
    say("[g]lobal  [l]anguage  [p]roject  [b]ranch  [q] leave it", "cyan")
    key = _key("glpbq")
    if key == "q":
        return card
    scope = _SCOPES[key]
    name = ""
    if scope in ("language", "branch"):
        name = ask_text(scope.capitalize(), "")
    return with_scope(db, card, f"{scope}:{name}")
