"""`culi remember`, `approve`, `reject`, `edit` and `forget`."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Annotated

import typer

from culi_learn.cards import settling, steering
from culi_learn.cards.dictation import card_text
from culi_learn.cards.holds import Hold, hold_reason
from culi_learn.cards.view import STALE_FILE, CardView, consequences, describe, stale_files
from culi_learn.cli.desk import Desk
from culi_learn.cli.options import CardId, CardIds, JsonFlag
from culi_learn.cli.output import answer, interactive, print_json, say
from culi_learn.cli.scopes import SCOPE_HELP, where, with_scope
from culi_learn.cli.state import refuse_agents, steerable
from culi_learn.cli.triggers import (
    WhenCommand,
    WhenPath,
    WhenWord,
    check_in_words,
    triggers_in_words,
    with_triggers,
)
from culi_learn.hosts.registry import in_agents_shell
from culi_learn.language.stance import is_near_duplicate
from culi_learn.privacy import forget as forgetting
from culi_learn.share.contrary_lines import ContraryLine, contrary_lines
from culi_learn.store.card import Card, Origin
from culi_learn.store.check import GUARDING
from culi_learn.store.database import Database
from culi_learn.store.free_space import STILL_IN_FILE
from culi_learn.store.proposals import Proposal
from culi_learn.store.triggers import PlacedBy
from culi_learn.system import config
from culi_learn.system.errors import CuliError, UsageError
from culi_learn.system.home import Home
from culi_learn.system.terminal import ask_text
from culi_learn.system.text import one_line

_PIN_HELP = "Give it at every start, before all others."

Scope = Annotated[str | None, typer.Option(help=SCOPE_HELP)]
GlobalFlag = Annotated[bool, typer.Option("--global", help="For all your projects.")]


def remember(
    text: Annotated[list[str], typer.Argument(help="What the agent should do.")],
    everywhere: GlobalFlag = False,
    scope: Scope = None,
    when_command: WhenCommand = None,
    when_path: WhenPath = None,
    when_word: WhenWord = None,
    pin: Annotated[bool, typer.Option("--pin", help=_PIN_HELP)] = False,
    as_json: JsonFlag = False,
) -> None:
    """Make a card at once, for this project unless you say otherwise.

    Example: culi remember "Use pnpm, not npm."
    """
    if everywhere:
        scope = "global"
    home = Home()
    words = card_text(" ".join(text))
    draft = Card(words, hold=_hold(home, words), pinned=pin)
    draft = with_triggers(draft, when_command, when_path, when_word)
    if draft.pinned or draft.triggers:
        refuse_agents("pin a card or set its triggers")  # the words may join an active card
    with steerable(home) as db:
        draft = with_scope(db, draft, scope or "project")
        retired_before = {card.id for card in db.cards.find(status="retired")}
        card = steering.remember(db, draft, "command line", time.time())
        if interactive() and not as_json and not draft.hold:
            _ask_about_rivals(db, card)
        retired = [old for old in db.cards.retired_by(card.id) if old.id not in retired_before]
        rivals = [steering.find(db, proposal.card) for proposal in _doubts_about(db, card)]
        contrary = contrary_lines(card, os.getcwd())
        desk = Desk(home, db)
        if as_json:
            others = {"retired": _ids(retired), "possible_rivals": _ids(rivals)}
            in_files = [line._asdict() for line in contrary]
            print_json({**describe(db, card), **others, "contrary_lines": in_files})
            return
        _report(desk, [card], as_json, affected=retired)
        for line in contrary:
            if not _was_told_with(db, retired, line):
                say(f'{line.file} still says "{line.text}" Change it there too.', "yellow")
        for rival in rivals:
            say(f"It may contradict {rival.id}: {rival.text} `culi review` settles that.", "yellow")


def _was_told_with(db: Database, retired: list[Card], line: ContraryLine) -> bool:
    """The report of a retired card names the files that it was imported from or exported to."""
    for old in retired:
        is_named = any(file.endswith(line.file) for file in stale_files(db, old))
        if is_named and old.text in line.text:
            return True
    return False


def _ids(cards: list[Card]) -> list[str]:
    return [card.id for card in cards]


def _doubts_about(db: Database, card: Card) -> list[Proposal]:
    waiting = settling.waiting(db)
    return [one for one in waiting if one.other == card.id and one.kind == "contradiction"]


def _ask_about_rivals(db: Database, card: Card) -> None:
    for proposal in _doubts_about(db, card):
        rival = steering.find(db, proposal.card)
        question = f'Does this replace "{one_line(rival.text)}"'
        if db.checks.guard_of(rival.id):
            question += ", and end its guard"
        if typer.confirm(question + "?", default=False, err=True):
            settling.settle(db, proposal)
        else:
            db.proposals.decline(proposal)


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
    with _desk() as desk:
        cards = desk.find(*ids)
        desk.refuse_unseen(cards)
        retired = []
        for card in cards:
            retired += desk.approve(card)
        _report(desk, cards, as_json, affected=retired)


def reject(ids: CardIds, as_json: JsonFlag = False) -> None:
    """Withdraw cards. They are kept, so that the same lesson does not come back.

    Example: culi reject c1a2b3c
    """
    with _desk() as desk:
        cards = _to_withdraw(desk, ids)
        restored = []
        for card in cards:
            restored += desk.reject(card)
        _report(desk, cards, as_json, affected=restored)


def edit(
    card_id: CardId,
    words: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="The new text.")] = None,
    text: Annotated[str | None, typer.Option(help="The new text, as an option.")] = None,
    scope: Scope = None,
    everywhere: GlobalFlag = False,
    when_command: WhenCommand = None,
    when_path: WhenPath = None,
    when_word: WhenWord = None,
    pin: Annotated[bool | None, typer.Option("--pin/--unpin", help=_PIN_HELP)] = None,
    as_json: JsonFlag = False,
) -> None:
    """Change a card's text, scope or triggers. With no option, edit the text at a prompt.

    Example: culi edit c1a2b3c --text "Use pnpm, never npm or yarn." --scope global
    """
    refuse_agents("edit a card")
    if text is None:
        text = words
    if everywhere:
        scope = "global"
    with _desk() as desk:
        db = desk.db
        (card,) = desk.find(card_id)
        changes_timing = when_command or when_path or when_word or pin is not None
        if text is None and scope is None and not changes_timing:
            if not interactive():
                raise UsageError("Say what to change, with --text, --scope, --when-… or --pin.")
            text = ask_text("Card", card.text)
        (card,) = desk.find(card.id)  # the worker may have changed it meanwhile
        if text is not None:
            card = replace(card, text=card_text(text))
        if scope:
            card = with_scope(db, card, scope)
        card = with_triggers(card, when_command, when_path, when_word)
        if pin is not None:
            card = replace(card, pinned=pin)
        started_at = time.time()
        was_guarded = desk.has_guard(card)
        desk.edit(card, says_the_same=text is None and scope is None)
        retired = [old for old in db.cards.retired_by(card.id) if old.changed_at >= started_at]
        if was_guarded and not desk.has_guard(card):
            say("Its guard is off, since the card no longer names what it stopped.", stderr=True)
        _report(desk, [card], as_json, affected=retired)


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
        desk = Desk(home, db)
        asked_for = _to_withdraw(desk, ids)
        team_lines = []
        for card in asked_for:
            team_lines += desk.forget_choices(card)
        cards = _with_duplicates(db, _stored(db, asked_for))
        files: set[str] = set()
        for card in cards:
            files.update(export.file for export in db.exports.of(card.id))
        for card in cards:
            forgetting.forget(home, db, card)
        copies = _copies_of(db, cards)
        copy_lines = [_copy_in_words(db, copy) for copy in copies]
        is_wiped = db.free_space.wipe_if_owed()

    forgotten = [card.id for card in cards]
    if not is_wiped:
        raise CuliError(f"{', '.join(forgotten)}: deleted, but not for good yet. {STILL_IN_FILE}")
    still_in = sorted(files)
    lines = [f"{card_id} is erased." for card_id in forgotten]
    lines += [STALE_FILE.format(file) for file in still_in]
    lines += copy_lines + team_lines
    result = {"forgotten": forgotten, "still_in": still_in, "copies": _ids(copies)}
    answer(result, "\n".join(lines), as_json)


def _stored(db: Database, cards: list[Card]) -> list[Card]:
    """Of a team's card, what the person has handed over to it."""
    found: list[Card] = []
    for card in cards:
        found += filter(None, [db.cards.get(card.id)])
        found += [old for old in db.cards.retired_by(card.id) if old.is_shared]
    return found


def _with_duplicates(db: Database, cards: list[Card]) -> list[Card]:
    """What was merged into a card says the same, and must not outlive it."""
    found = list(cards)
    kept_for = db.projects.origins.of("twins")  # by a merge of projects
    for card in found:
        for old in db.cards.retired_by(card.id):
            is_a_twin = db.proposals.is_merged(old.id) or kept_for.get(old.id) == card.id
            if is_a_twin and old not in found:
                found.append(old)
    return found


def _copies_of(db: Database, erased: list[Card]) -> list[Card]:
    """Cards that still hold the words. Another project may need its own, so they are only named."""
    copies = []
    for other in db.cards.find():
        if any(is_near_duplicate(card.text, other.text) for card in erased):
            copies.append(other)
    return copies


def _copy_in_words(db: Database, copy: Card) -> str:
    project = one_line(db.projects.name_of(copy.project)) or "all projects"
    return f"{copy.id} ({copy.status}, {project}) says the same. `culi forget {copy.id}` erases it."


@contextmanager
def _desk() -> Iterator[Desk]:
    home = Home()
    with steerable(home) as db:
        yield Desk(home, db)


def _to_withdraw(desk: Desk, ids: list[str]) -> list[Card]:
    """A guard's denial names its card, and must not be the way around it."""
    cards = desk.find(*ids)
    if any(map(desk.has_guard, cards)):
        refuse_agents("withdraw a guarded card")
    for card in cards:
        if card.origin == Origin.TEAM or card.is_shared or desk.twins_in_teams(card):
            refuse_agents("withdraw a team's card")
    return cards


def _report(desk: Desk, cards: list[Card], as_json: bool, affected: Sequence[Card] = ()) -> None:
    """The words tell of the `affected` cards too. The JSON has only those that were asked for."""
    views = []
    lines = []
    with desk.view() as db:
        for card in (*cards, *affected):
            stored = steering.find(db, card.id)
            view = describe(db, stored)
            views.append(view)
            lines += _in_words(view)
            lines += consequences(db, stored)
            lines += desk.what_follows(stored)
            if stored.status != "retired":
                lines += map(STALE_FILE.format, stale_files(db, stored))
    text = "\n".join(lines)
    if len(cards) == 1:
        answer(views[0], text, as_json)
    else:
        answer(views[: len(cards)], text, as_json)


def _in_words(card: CardView) -> list[str]:
    lines = [f"{card['id']} {card['status']} ({where(card)}): {card['text']}"]
    if card["placed_by"] == PlacedBy.PERSON or card["pinned"]:
        lines.append(f"It comes {triggers_in_words(card)}.")
    if card["status"] == "active" and card["strength"] in GUARDING:
        lines.append(f"Its guard stops {check_in_words(card)}.")
    elif card["status"] == "candidate":
        waits = "It waits for approval"
        if card["hold"]:
            waits += f", since {card['hold']}"
        lines.append(f"{waits}: `culi approve {card['id']}`")
    return lines
