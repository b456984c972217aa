"""How often each card with a check came up in past sessions, and was possibly broken."""

from collections.abc import Sequence
from typing import TypedDict

from culi_learn.cards.checks.drafts import check_of
from culi_learn.cards.checks.wording import in_words
from culi_learn.cards.view import iso
from culi_learn.reports.replay.trials import Step, Trial, try_on_history
from culi_learn.store.check import GUARDING, Strength
from culi_learn.store.database import Database
from culi_learn.system.home import Home


class BreachView(TypedDict):
    session: str
    at: str
    excerpt: str
    after_learning: bool


class Counts(TypedDict):
    came_up: int
    broken: int


class AuditedCard(TypedDict):
    id: str
    text: str
    project: str | None  # its name
    check: dict[str, list[str]]
    looks_for: str  # the check in words
    strength: str | None
    learned_at: str
    sessions: int
    sessions_broken: int
    came_up: int
    broken: int
    before: Counts
    after: Counts
    breaches: list[BreachView]  # the oldest first


class Audit(TypedDict):
    """The JSON of `culi audit`."""

    sessions: int
    cards_without_check: int
    worth_a_guard: str | None  # a card's id
    cards: list[AuditedCard]  # the most broken first


def audit(
    home: Home, db: Database, step: Step, *, paths: Sequence[str] = (), latest: int = 0
) -> Audit:
    # A pattern points to another branch's work, and cannot be broken.
    cards = [card for card in db.cards.find(status="active") if card.kind != "pattern"]
    trials = [Trial(card, check_of(db, card)) for card in cards]
    trials = [trial for trial in trials if trial.check]
    sessions = 0
    if trials or paths:  # a path that does not exist is an error either way
        sessions = try_on_history(home, db, trials, step, paths=paths, latest=latest)
    audited = sorted((_view(db, trial) for trial in trials), key=_rank)
    return Audit(
        sessions=sessions,
        cards_without_check=len(cards) - len(trials),
        worth_a_guard=_worth_a_guard(audited),
        cards=audited,
    )


def _view(db: Database, trial: Trial) -> AuditedCard:
    card = trial.card
    breaches = [
        BreachView(
            session=found.session,
            at=iso(found.at),
            excerpt=found.excerpt,
            after_learning=found.at > card.created_at,
        )
        for found in trial.breaches
    ]
    after = Counts(
        came_up=sum(at > card.created_at for at in trial.came_up_at),
        broken=sum(found["after_learning"] for found in breaches),
    )
    before = Counts(
        came_up=len(trial.came_up_at) - after["came_up"],
        broken=len(breaches) - after["broken"],
    )
    return AuditedCard(
        id=card.id,
        text=card.text,
        project=db.projects.name_of(card.project) or None,
        check=trial.check.as_json(),
        looks_for=in_words(trial.check),
        strength=db.checks.strength_of(card.id),
        learned_at=iso(card.created_at),
        sessions=trial.sessions,
        sessions_broken=trial.sessions_broken,
        came_up=len(trial.came_up_at),
        broken=len(breaches),
        before=before,
        after=after,
        breaches=breaches,
    )


def _rank(card: AuditedCard) -> tuple[int, int, int]:
    return -card["after"]["broken"], -card["broken"], -card["came_up"]


def _worth_a_guard(ranked: list[AuditedCard]) -> str | None:
    """The most broken card, unless the person has already decided on its check."""
    for card in ranked:
        if card["broken"] and card["strength"] not in (*GUARDING, Strength.OFF):
            return card["id"]
    return None
