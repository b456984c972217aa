"""`culi remember`, `approve`, `reject`, `edit` and `forget`."""

import time
from dataclasses import replace
from typing import Annotated

import typer

from culi_learn.cards import steering
from culi_learn.cards.dictation import card_text
from culi_learn.cards.holds import Hold, hold_reason
from culi_learn.cards.view import describe
from culi_learn.cli.options import CardId, CardIds, JsonFlag
from culi_learn.cli.output import answer, ask_text, interactive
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
    home, words = Home(), card_text(" ".join(text))
    hold = Hold.BY_AGENT if in_agents_shell() else hold_reason(words)
    hold = hold or (Hold.REVIEW_FIRST if config.load(home).review_first else "")
    with steerable(home) as db:
        draft = with_scope(
            db, Card(words, hold=hold), "global" if everywhere else scope or "project"
        )
        _report(db, [steering.remember(db, draft, "command line", time.time())], as_json)


def approve(ids: CardIds, as_json: JsonFlag = False) -> None:
    """Make cards active, so that the agent gets them.

    Example: culi approve c1a2b3c
    """
    refuse_agents("approve a card")
    with steerable(Home()) as db:
        cards = [steering.find(db, given) for given in ids]
        retired = [
            old for card in cards for old in steering.approve(db, steering.find(db, card.id))
        ]
        _report(db, cards, as_json, retired)


def reject(ids: CardIds, as_json: JsonFlag = False) -> None:
    """Withdraw cards. They are kept, so that the same lesson does not come back.

    Example: culi reject c1a2b3c
    """
    with steerable(Home()) as db:
        cards = _found(db, ids)
        restored = [old for card in cards for old in steering.reject(db, card)]
        _report(db, cards, as_json, restored)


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
    text, scope = words if text is None else text, "global" if everywhere else scope
    with steerable(Home()) as db:
        card = steering.find(db, card_id)
        if text is None and scope is None:
            if not interactive():
                raise UsageError("Say what to change, with --text or --scope.")
            text = ask_text("Card", card.text)
        card = steering.find(db, card.id)  # the worker may have changed it meanwhile
        card = card if text is None else replace(card, text=card_text(text))
        _report(db, [steering.edit(db, with_scope(db, card, scope) if scope else card)], as_json)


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
        cards = _found(db, ids)
        files = sorted({export.file for card in cards for export in db.exports.of(card.id)})
        for card in cards:
            forgetting.forget(home, db, card)
        is_wiped = db.free_space.wipe_if_owed()
    if not is_wiped:
        names = ", ".join(card.id for card in cards)
        raise CuliError(f"{names}: deleted, but not for good yet. {STILL_IN_FILE}")
    lines = [f"{card.id} is erased." for card in cards]
    lines += [_STALE_FILE.format(file) for file in files]
    answer({"forgotten": [c.id for c in cards], "still_in": files}, "\n".join(lines), as_json)


def _found(db: Database, ids: list[str]) -> list[Card]:
    """Cards to withdraw. A guard's denial names its card, and must not be the way around it."""
    cards = [steering.find(db, given) for given in ids]
    if any(db.guards.patterns_of(card.id) for card in cards):
        refuse_agents("withdraw a guarded card")
    return cards


def _report(
    db: Database, cards: list[Card], as_json: bool, affected: list[Card] | None = None
) -> None:
    described = [describe(db, steering.find(db, card.id)) for card in (*cards, *(affected or ()))]
    lines = []
    for card in described:
        lines.append(f"{card['id']} {card['status']} ({where(card)}): {card['text']}")
        if card["status"] == "active":
            lines += [f"Its guard stops `{pattern}`." for pattern in card["guards"]]
        elif card["status"] == "candidate":
            since = f", since {card['hold']}" if card["hold"] else ""
            lines.append(f"It waits for approval{since}: `culi approve {card['id']}`")
        exports = db.exports.of(card["id"])
        stale = [e.file for e in exports if e.text != card["text"] or card["status"] != "active"]
        lines += [_STALE_FILE.format(file) for file in dict.fromkeys(stale)]
    answer(described[0] if len(cards) == 1 else described[: len(cards)], "\n".join(lines), as_json)
