"""`culi review`."""

from collections import Counter
from dataclasses import replace
from enum import StrEnum

import typer

from culi_learn.cards import settling, steering
from culi_learn.cards.checks.drafts import draft_of
from culi_learn.cards.dictation import card_text
from culi_learn.cards.recurrence import can_be_guarded
from culi_learn.cards.view import consequences, describe
from culi_learn.cli.cards import show_card
from culi_learn.cli.desk import Desk
from culi_learn.cli.guard_offer import enable_guard, show_guard
from culi_learn.cli.output import interactive, say
from culi_learn.cli.proposals import show_proposal
from culi_learn.cli.scopes import with_scope
from culi_learn.cli.state import steerable
from culi_learn.store.card import Card
from culi_learn.store.check import Strength
from culi_learn.store.database import Database
from culi_learn.store.proposals import Proposal
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from culi_learn.system.terminal import ask_text
from culi_learn.system.text import one_line

_KEYS = "[a]pprove  [e]dit  [r]eject  [c]hange scope  [s]kip  [q]uit"
_GUARD_KEYS = "[b]lock it  deny it [o]nce  [n]o guard  [s]kip  [q]uit"
_PROPOSAL_KEYS = "[a]pply  [n]o, leave it as it is  [s]kip  [q]uit"
_RIVAL_KEYS = "[a]pply  keep the [o]ther instead  [n]o, keep both  [s]kip  [q]uit"
_STRENGTHS = {"b": Strength.BLOCK, "o": Strength.ONCE}
_SCOPES = {"g": "global", "l": "language", "p": "project", "d": "dir", "b": "branch"}


class _Outcome(StrEnum):
    APPROVED = "approved"
    REJECTED = "rejected"
    GUARDED = "guarded"
    LEFT_UNGUARDED = "left without a guard"
    TIDIED = "tidied"
    DECLINED = "left as it was"
    SKIPPED = "skipped"
    SETTLED_MEANWHILE = "settled meanwhile"
    QUIT = "quit"


def review() -> None:
    """Go through candidates, offered guards and proposals to tidy up, with one key for each.

    Example: culi review
    """
    if not interactive():
        raise UsageError(
            "`culi review` needs a terminal. Without one, use `culi cards --status candidate`, "
            "then `culi approve ID` or `culi reject ID`; and `culi tidy`."
        )
    done: Counter[_Outcome] = Counter()
    home = Home()
    with steerable(home) as db:
        desk = Desk(home, db)
        with desk.view() as seen:
            candidates = seen.cards.find(status="candidate")
        candidates.sort(key=lambda card: card.confidence, reverse=True)
        waiting: list[Card | Proposal] = [*candidates]
        waiting += [card for card in db.cards.find(status="active") if card.offers_guard]
        waiting += settling.waiting(db)
        for number, item in enumerate(waiting, 1):
            position = f"{number} of {len(waiting)}"
            if isinstance(item, Proposal):
                outcome = _settle(db, item, position)
            elif item.status == "candidate":
                outcome = _decide(desk, item.id, position)
            else:
                outcome = _offer_guard(desk, item.id, position)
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


def _decide(desk: Desk, card_id: str, position: str) -> _Outcome:
    """After an edit, the card is shown again."""
    db = desk.db
    while True:
        with desk.view() as seen:
            shown = seen.cards.get(card_id)
            if shown is None or shown.status != "candidate":
                return _Outcome.SETTLED_MEANWHILE
            _show(seen, shown, position)
        key = _key("aercsq")
        (card,) = desk.find(card_id)  # the worker or a pull may have changed it meanwhile
        if key == "a" and card.text != shown.text:
            continue
        try:
            match key:
                case "a":
                    retired = desk.approve(card)
                    say("Approved.", "green")
                    for old in retired:
                        _tell_retired(db, old)
                    return _Outcome.APPROVED
                case "r":
                    desk.reject(card)
                    say("Rejected.", "red")
                    return _Outcome.REJECTED
                case "s":
                    return _Outcome.SKIPPED
                case "q":
                    return _Outcome.QUIT
                case "e":
                    desk.edit(_reworded(card))
                case "c":
                    desk.edit(_rescoped(db, card))
        except UsageError as error:
            say(str(error), "red")


def _offer_guard(desk: Desk, card_id: str, position: str) -> _Outcome:
    db = desk.db
    card = db.cards.get(card_id)
    if card is None or not (card.offers_guard and can_be_guarded(db, card)):
        return _Outcome.SETTLED_MEANWHILE
    say(f"\n{position}: the agent had this card, and you had to say it again", "cyan")
    show_card(describe(db, card), most_quotes=3)
    check = draft_of(card)
    show_guard(desk.home, db, card, check)
    say(_GUARD_KEYS, "cyan")
    key = _key("bonsq")
    if key in _STRENGTHS:
        say(enable_guard(desk, card, check, _STRENGTHS[key]), "green")
        return _Outcome.GUARDED
    if key == "n":
        db.cards.save(replace(steering.find(db, card_id), offers_guard=False))
        return _Outcome.LEFT_UNGUARDED
    if key == "s":
        return _Outcome.SKIPPED
    return _Outcome.QUIT


def _settle(db: Database, proposal: Proposal, position: str) -> _Outcome:
    if not settling.is_waiting(db, proposal):
        return _Outcome.SETTLED_MEANWHILE
    say(f"\n{position}", "cyan")
    show_proposal(db, proposal)
    if proposal.kind == "contradiction":
        say(_RIVAL_KEYS, "cyan")
        key = _key("aonrsq")
    else:
        say(_PROPOSAL_KEYS, "cyan")
        key = _key("anrsq")
    if key == "s":
        return _Outcome.SKIPPED
    if key == "q":
        return _Outcome.QUIT
    if key in "nr":  # "r" refuses a candidate, so the hand may go there
        db.proposals.decline(proposal)
        return _Outcome.DECLINED
    if key == "o":
        proposal = proposal.turned_around()
    if not settling.settle(db, proposal):
        return _Outcome.SETTLED_MEANWHILE
    say(f"Done. `culi tidy --undo {proposal.card}` takes it back.", "green")
    if key == "o":
        _tell_retired(db, steering.find(db, proposal.card))
    return _Outcome.TIDIED


def _tell_retired(db: Database, card: Card) -> None:
    lines = [f"{card.id} is retired: {card.text}", *consequences(db, card)]
    say(one_line(" ".join(lines)), "yellow")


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
    say("[g]lobal  [l]anguage  [p]roject  [d]ir  [b]ranch  [q] leave it", "cyan")
    key = _key("glpdbq")
    if key == "q":
        return card
    scope = _SCOPES[key]
    name = ""
    if scope in ("language", "dir", "branch"):
        name = ask_text(scope.capitalize(), "")
    return with_scope(db, card, f"{scope}:{name}")
