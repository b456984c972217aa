"""Try checks on past sessions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from culi_learn.cards.checks.firing import Deeds, breach, comes_up
from culi_learn.privacy import exclusions
from culi_learn.reports.replay import finding
from culi_learn.reports.replay.actions import actions_of
from culi_learn.reports.replay.excerpts import excerpt_of
from culi_learn.reports.replay.finding import Recorded
from culi_learn.reports.replay.reach import Reach, is_for
from culi_learn.reports.replay.reading import PastSession, read_all
from culi_learn.store.card import Card
from culi_learn.store.check import Check
from culi_learn.store.database import Database
from culi_learn.system.home import Home

Step = Callable[[str, int, int], None]


class Breach(NamedTuple):
    session: str
    at: float
    excerpt: str  # redacted


@dataclass
class Trial:
    """One card's check, and what a replay has found of it."""

    card: Card
    check: Check
    wants_excerpts: bool = True
    spared: frozenset[str] = frozenset()  # sessions that are left out
    # Of the card's project, or of all projects for a wider card.
    sessions: int = 0
    commands: int = 0
    edits: int = 0
    came_up_at: list[float] = field(default_factory=list)
    breaches: list[Breach] = field(default_factory=list)

    @property
    def sessions_broken(self) -> int:
        return len({found.session for found in self.breaches})


def try_on_history(
    home: Home,
    db: Database,
    trials: Sequence[Trial],
    step: Step,
    *,
    paths: Sequence[str] = (),
    latest: int = 0,
) -> int:
    """For when the person asks. Returns the number of sessions that were read.

    With `latest`, only so many are.
    """
    excluded = exclusions.load(home, db)
    sessions = []
    for session in finding.asked_for(home, db, excluded, paths):
        if any(is_for(trial.card, session.project) for trial in trials):
            sessions.append(session)
    return try_on(home, db, trials, sessions[-latest:], step)


def try_on(
    home: Home, db: Database, trials: Sequence[Trial], sessions: Sequence[Recorded], step: Step
) -> int:
    """Fill in the trials, and return the number of sessions that were read."""

    def announced() -> Iterator[Recorded]:
        for done, session in enumerate(sessions):
            step("Replaying", done, len(sessions))
            yield session

    narrower = [card for card in db.cards.find(status="active") if card.overrides]
    read = 0
    for session in read_all(home, db, exclusions.load(home, db), announced()):
        read += 1
        concerned = [trial for trial in trials if _concerns(trial, session)]
        if concerned:
            _replay(session, concerned, Reach(session.recorded, narrower))
    for trial in trials:
        trial.breaches.sort(key=lambda found: found.at)
    return read


def _concerns(trial: Trial, session: PastSession) -> bool:
    return is_for(trial.card, session.recorded.project) and trial.spared.isdisjoint(session.names)


def _replay(session: PastSession, trials: list[Trial], reach: Reach) -> None:
    own_work = [call.work for call in session.calls if not call.is_copy]
    commands = sum(len(work.lines) for work in own_work)
    edits = sum(bool(work.edits) for work in own_work)
    for trial in trials:
        trial.sessions += 1
        trial.commands += commands
        trial.edits += edits

    deeds = Deeds()
    checks = [trial.check for trial in trials]
    for past in actions_of(session):
        reach.move_on(past)
        for trial in trials:
            if past.call.is_copy or not comes_up(trial.check, past.action):
                continue
            bounds = reach.bounds_of(trial.card)
            if bounds is None or not comes_up(trial.check, past.action, bounds):
                continue
            trial.came_up_at.append(past.call.at)
            fired_on = breach(trial.check, past.action, deeds, bounds)
            if not fired_on:
                continue
            excerpt = ""
            if trial.wants_excerpts:
                excerpt = excerpt_of(past.action, trial.check, fired_on, session.redact)
            trial.breaches.append(Breach(session.recorded.id, past.call.at, excerpt))
        if past.took_effect:
            deeds.note(past.action, checks)
