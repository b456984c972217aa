"""A proposal to tidy up, in words and as JSON."""

from dataclasses import replace

from culi_learn.cards import settling, steering
from culi_learn.cards.view import consequences
from culi_learn.cli.output import say
from culi_learn.store.database import Database
from culi_learn.store.proposals import FoundBy, Proposal
from culi_learn.system.text import one_line

# The heading, and what happens to the proposal's card and to the other.
_WORDS = {
    "duplicate": ("These say the same", "merge", "into"),
    "contradiction": ("These contradict each other", "retire", "keep"),
    "exception": ("The narrower card contradicts the wider", "follow", "hiding"),
    "stale": ("It names {}, which is gone", "retire", ""),
}
_CERTAINTY: dict[str, str] = {FoundBy.MODEL: ", a model says", FoundBy.GUESS: ", perhaps"}


def show_proposal(db: Database, proposal: Proposal) -> None:
    heading, for_card, for_other = _WORDS[proposal.kind]
    card = steering.find(db, proposal.card)
    heading = heading.format(proposal.missing) + _CERTAINTY.get(proposal.found_by, "")
    where = db.projects.name_of(card.project) or "all projects"
    say(one_line(f"{heading} ({where}):"), "bold")
    say(f"  {for_card:<6} {card.id}  {one_line(card.text)}")
    if proposal.other:
        say(f"  {for_other:<6} {proposal.other}  {one_line(_text(db, proposal.other))}")
    for warning in _warnings(db, proposal):
        say(f"  {warning}", "yellow")


def described(db: Database, proposal: Proposal) -> dict[str, object]:
    other = None
    if proposal.other:
        other = {"id": proposal.other, "text": _text(db, proposal.other)}
    return {
        "kind": proposal.kind,
        "card": {"id": proposal.card, "text": _text(db, proposal.card)},
        "other": other,
        "missing": proposal.missing or None,
        "found_by": proposal.found_by,
        "warnings": _warnings(db, proposal),
    }


def _text(db: Database, card_id: str) -> str:
    return steering.find(db, card_id).text


def _warnings(db: Database, proposal: Proposal) -> list[str]:
    if proposal.kind in ("contradiction", "stale"):
        return consequences(db, replace(steering.find(db, proposal.card), status="retired"))
    if settling.lifts_a_guard(db, proposal):
        return [f"Where {proposal.other} is hidden, its guard is off."]
    return []
