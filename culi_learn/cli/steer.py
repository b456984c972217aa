"""`culi remember`, `approve`, `reject`, `edit` and `forget`."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import typer

from culi_learn.cards import steering
from culi_learn.cards.dictation import card_text
from culi_learn.cards.holds import Hold, hold_reason
from culi_learn.cards.view import CardView, describe, stale_files
from culi_learn.cli.options import CardId, CardIds, JsonFlag
from culi_learn.cli.output import answer, interactive
from culi_learn.cli.scopes import SCOPE_HELP, where, with_scope
from culi_learn.cli.state import refuse_agents, steerable
from culi_learn.hosts.registry import in_agents_shell
from culi_learn.privacy import forget as forgetting
from culi_learn.store.card import Card
from culi_learn.store.database import Database
from culi_learn.store.free_space import STILL_IN_FILE
from culi_learn.system import config
from culi_learn.system.errors import CuliError, UsageError
from culi_learn.system.home import Home
from culi_learn.system.terminal import ask_text

_STALE_FILE = "{} still has the old text. `culi export --apply` updates it."

Scope = Annotated[str | None, typer.Option(help=SCOPE_HELP)]
GlobalFlag = Annotated[bool, typer.Option("--global", help="For all your projects.")]


def remember(
    text: Annotated[list[str], typer.Argument(help="What the agent should do.")],
    everywhere: GlobalFlag = False,
    scope: Scope = None,
    as_json: JsonFlag = False,
) -> None:
    """Make a card at once, for this project unless you say otherwise.

    Example: culi remember "Use pnpm, not npm."
    """
    if everywhere:
        scope = "global"
    home = Home()
    words = card_text(" ".join(text))
    draft = Card(words, hold=_hold(home, words))
    with steerable(home) as db:
        draft = with_scope(db, draft, scope or "project")
        card = steering.remember(db, draft, "command line", time.time())
        _report(db, [card], as_json)


def _hold(home: Home, words: str) -> str:
    if in_agents_shell():
        return Hold.BY_AGENT
    hold = hold_reason(words)
    if not hold and config.load(home).review_first:
        return Hold.REVIEW_FIRST
    return hold


def approve(ids: CardIds, as_json: JsonFlag = False) -> None:
    """Make cards active, so that the agent gets them.

    Example: culi approve c1a2b3c
    """
    refuse_agents("approve a card")
    with steerable(Home()) as db:
        cards = [steering.find(db, given) for given in ids]
        retired = []
        for card in cards:
            # Approving an earlier one may have changed it.
            retired += steering.approve(db, steering.find(db, card.id))
        _report(db, cards, as_json, affected=retired)


def reject(ids: CardIds, as_json: JsonFlag = False) -> None:
    """Withdraw cards. They are kept, so that the same lesson does not come back.

    Example: culi reject c1a2b3c
    """
    with steerable(Home()) as db:
        cards = _to_withdraw(db, ids)
        restored = []
        for card in cards:
            restored += steering.reject(db, card)
        _report(db, cards, as_json, affected=restored)


def edit(
    card_id: CardId,
    words: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="The new text.")] = None,
    text: Annotated[str | None, typer.Option(help="The new text, as an option.")] = None,
    scope: Scope = None,
    everywhere: GlobalFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Change a card's text or scope. With neither, edit the text at a prompt.

    Example: culi edit c1a2b3c --text "Use pnpm, never npm or yarn." --scope global
    """
    refuse_agents("edit a card")
    if text is None:
        text = words
    if everywhere:
        scope = "global"
    with steerable(Home()) as db:
        card = steering.find(db, card_id)
        if text is None and scope is None:
            if not interactive():
                raise UsageError("Say what to change, with --text or --scope.")
            text = ask_text("Card", card.text)
        card = steering.find(db, card.id)  # the worker may have changed it meanwhile
        if text is not None:
            card = replace(card, text=card_text(text))
        if scope:
            card = with_scope(db, card, scope)
        _report(db, [steering.edit(db, card)], as_json)


def forget(
    ids: CardIds,
    _: Annotated[bool, typer.Option("--yes", "-y", hidden=True)] = False,
    as_json: JsonFlag = False,
) -> None:
    """Erase cards and the words behind them. The agent's own transcripts are not touched.

    Example: culi forget c1a2b3c
    """
    home = Home()
    with steerable(home) as db:
        cards = _to_withdraw(db, ids)
        files: set[str] = set()
        for card in cards:
            files.update(export.file for export in db.exports.of(card.id))
        for card in cards:
            forgetting.forget(home, db, card)
        is_wiped = db.free_space.wipe_if_owed()

    forgotten = [card.id for card in cards]
    if not is_wiped:
        raise CuliError(f"{', '.join(forgotten)}: deleted, but not for good yet. {STILL_IN_FILE}")
    still_in = sorted(files)
    lines = [f"{card_id} is erased." for card_id in forgotten]
    lines += [_STALE_FILE.format(file) for file in still_in]
    answer({"forgotten": forgotten, "still_in": still_in}, "\n".join(lines), as_json)


def _to_withdraw(db: Database, ids: list[str]) -> list[Card]:
    """A guard's denial names its card, and must not be the way around it."""
    cards = [steering.find(db, given) for given in ids]
    if any(db.guards.patterns_of(card.id) for card in cards):
        refuse_agents("withdraw a guarded card")
    return cards


def _report(db: Database, cards: list[Card], as_json: bool, affected: Sequence[Card] = ()) -> None:
    """The words tell of the `affected` cards too. The JSON has only those that were asked for."""
    views = []
    lines = []
    for card in (*cards, *affected):
        stored = steering.find(db, card.id)
        view = describe(db, stored)
        views.append(view)
        lines += _in_words(view)
        for file in stale_files(db, stored):
            lines.append(_STALE_FILE.format(file))
    text = "\n".join(lines)
    if len(cards) == 1:
        answer(views[0], text, as_json)
    else:
        answer(views[: len(cards)], text, as_json)


def _in_words(card: CardView) -> list[str]:
    lines = [f"{card['id']} {card['status']} ({where(card)}): {card['text']}"]
    if card["status"] == "active":
        for pattern in card["guards"]:
            lines.append(f"Its guard stops `{pattern}`.")
    elif card["status"] == "candidate":
        waits = "It waits for approval"
        if card["hold"]:
            waits += f", since {card['hold']}"
        lines.append(f"{waits}: `culi approve {card['id']}`")
    return lines
