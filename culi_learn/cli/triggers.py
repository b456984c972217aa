"""A card's triggers and check, as the user types them and reads them."""

import os
from dataclasses import replace
from typing import Annotated

import typer

from culi_learn.cards.checks.wording import in_words
from culi_learn.cards.entries import as_glob, as_pattern, as_word
from culi_learn.cards.view import CardView
from culi_learn.store.card import Card
from culi_learn.store.check import Check
from culi_learn.store.triggers import PlacedBy, Triggers
from culi_learn.system.place import locate

WhenCommand = Annotated[
    list[str] | None, typer.Option(help="Give it at this command; may be repeated.")
]
WhenPath = Annotated[
    list[str] | None, typer.Option(help="Keep it for files that match this glob; may be repeated.")
]
WhenWord = Annotated[
    list[str] | None, typer.Option(help="Give it where this word comes up; may be repeated.")
]


def with_triggers(
    card: Card, commands: list[str] | None, paths: list[str] | None, words: list[str] | None
) -> Card:
    """Each kind that is given replaces the person's earlier ones, and "" clears it.

    A model's are all dropped: kept, its guesses at paths would count as the person's limits.
    """
    if not (commands or paths or words):
        return card
    only_clears = not any([*(commands or ()), *(paths or ()), *(words or ())])
    own = Triggers()
    if card.placed_by == PlacedBy.PERSON or only_clears:
        own = card.triggers
    if commands:
        own = replace(own, commands=_each_once([as_pattern(text) for text in commands if text]))
    if paths:
        checkouts = locate(os.getcwd()).aliases_of("dir")
        own = replace(own, paths=_each_once([as_glob(text, checkouts) for text in paths if text]))
    if words:
        own = replace(own, words=_each_once([as_word(text) for text in words if text]))
    if only_clears and card.placed_by == PlacedBy.MODEL:
        return replace(card, triggers=own)
    if not own:
        return replace(card, triggers=own, placed_by=PlacedBy.NOBODY)
    return replace(card, triggers=own, placed_by=PlacedBy.PERSON)


def _each_once(entries: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(entries))


def triggers_in_words(card: CardView) -> str:
    """It ends the sentence "It comes …"."""
    when = card["when"]
    moments = []
    if card["pinned"]:
        moments.append("first at every start")
    elif when["always"]:
        moments.append("at every start")
    if card["failed"]:
        moments.append("at its failure")
    if when["commands"]:
        moments.append("at " + ", ".join(f"`{pattern}`" for pattern in when["commands"]))
    if when["paths"]:
        moments.append("at the files " + ", ".join(f"`{glob}`" for glob in when["paths"]))
    if when["words"]:
        moments.append("at the words " + ", ".join(when["words"]))
    return "; ".join(moments) or "at the start, if there is room"


def check_in_words(card: CardView) -> str:
    return in_words(Check(**card["check"] or {}))
