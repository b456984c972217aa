"""What an export does not write, and why."""

from collections import Counter
from collections.abc import Collection

from culi_learn.privacy.checkout import Checkout
from culi_learn.share.plan import exportable
from culi_learn.store.card import Card
from culi_learn.store.database import Database
from culi_learn.system.text import count, one_line


def notes(
    db: Database, covered: Collection[str], ignored: Collection[str], *, every_project: bool
) -> list[str]:
    """A line for each reason. `covered` are the exported projects, with "" for global cards."""
    reasons: Counter[str] = Counter()
    for card in db.cards.find():
        if card.project in covered:
            reason = _for_what_it_is(card)
        elif not card.project:
            reason = "for all projects. --global adds the active ones"
        elif not every_project:
            reason = "of other projects. --all adds the active ones"
        elif card.project in ignored:
            reason = f"of {one_line(db.projects.name_of(card.project))}, which is ignored"
        else:
            name = one_line(db.projects.name_of(card.project))
            reason = f"of {name}, whose folder is gone. --dir writes the active ones"
        if reason:
            reasons[reason] += 1
    lines = [f"Left out: {count(number, 'card')} {why}." for why, number in reasons.items()]
    if lines and every_project:
        lines.append("`culi backup FILE` keeps every card, with its quotes and its guard.")
    return lines


def after_a_failure(db: Database, checkout: Checkout) -> str:
    name = one_line(db.projects.name_of(checkout.project)) or "all projects"
    return f"Left out: {count(len(exportable(db, checkout)), 'card')} for {name}."


def _for_what_it_is(card: Card) -> str:
    if card.status == "candidate":
        return "waiting for `culi review`"
    if card.is_shared:
        return "handed over to a team's `.culi/`"
    if card.status != "active":
        return "rejected or retired"
    if card.kind == "pattern":
        return "pointing to a branch, which only hooks deliver"
    return ""
