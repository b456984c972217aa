"""The state of the queue, the ledger and the backend."""

import os
from dataclasses import dataclass
from typing import NotRequired, TypedDict, cast

from culi_learn.cards.delivery.picks import BYTES_IN_A_TOKEN, room_beside
from culi_learn.cards.delivery.selection import Selection
from culi_learn.cards.delivery.start import at_start, is_due_at_start
from culi_learn.cards.view import iso
from culi_learn.hosts import registry
from culi_learn.llm import ledger, outage
from culi_learn.llm.choose import OFFLINE, NoBackend, choose, payer_of
from culi_learn.privacy import exclusions
from culi_learn.queue import inbox, stop_notice
from culi_learn.reports.calls import CallView
from culi_learn.reports.session_cards import tokens_per_session
from culi_learn.store.card import Status
from culi_learn.store.database import Database
from culi_learn.system.config import Settings
from culi_learn.system.home import Home, json_names

_NOT_PINNED = "This backend was detected. Automatic runs wait until `culi install` pins it."


class Amounts(TypedDict):
    usd: float
    calls: int


class CardText(TypedDict):
    id: str
    text: str


class ParkedJob(TypedDict):
    job: str
    cause: str


class LastRun(TypedDict):
    """The run's stored `Summary`, whole, and when it ended. These are the keys that code reads."""

    at: str
    jobs: int
    created: int
    capped: bool


class OutageView(TypedDict):
    message: str
    since: str
    retry_at: str


class HookProblem(TypedDict):
    host: str  # its title
    cause: str
    fix: str


class StatusReport(TypedDict):
    """The JSON of `culi status`."""

    home: str
    backend: str | None
    payer: str | None
    backend_problem: str | None
    paused: bool
    stopped: str | None
    ignored: list[str]
    did_not_fit: list[CardText]
    budget_tokens: int
    tokens_per_session: int | None  # that cards have added of late
    queued: int
    pending_windows: int
    parked: list[ParkedJob]
    today: Amounts
    caps: Amounts
    cards: dict[Status, int]
    last_run: LastRun | None
    last_success: str | None
    outage: OutageView | None
    hook_problems: NotRequired[list[HookProblem]]  # the command adds these
    calls: NotRequired[list[CallView]]


@dataclass(frozen=True)
class _Choice:
    backend: str | None
    payer: str | None
    problem: str | None


def status(home: Home, db: Database, settings: Settings, folder: str) -> StatusReport:
    choice = _choice_of_backend(home, settings)
    spent = db.calls.spent(ledger.today())
    return StatusReport(
        home=home.root,
        backend=choice.backend,
        payer=choice.payer,
        backend_problem=choice.problem,
        paused=os.path.exists(home.paused),
        stopped=stop_notice.read(home) or None,
        ignored=exclusions.load(home, db).ignored.folders,
        did_not_fit=_did_not_fit(db, folder, settings.budget_tokens),
        budget_tokens=settings.budget_tokens,
        tokens_per_session=tokens_per_session(db),
        queued=len(json_names(home.inbox)),
        pending_windows=db.windows.count_pending(),
        parked=_parked(home, db),
        today=Amounts(usd=spent.usd, calls=spent.calls),
        caps=Amounts(usd=settings.daily_usd, calls=settings.daily_calls),
        cards=db.cards.count_by_status(),
        last_run=_last_run(db),
        last_success=_last_success(db),
        outage=_outage(db),
    )


def _choice_of_backend(home: Home, settings: Settings) -> _Choice:
    try:
        backend = choose(settings, automatic=False, home=home)
    except NoBackend as error:
        return _Choice(backend=settings.backend or None, payer=None, problem=str(error))
    name = OFFLINE
    if backend:
        name = backend.name
    problem = None
    if not settings.backend:
        problem = _NOT_PINNED
    return _Choice(backend=name, payer=payer_of(backend), problem=problem)


def _did_not_fit(db: Database, folder: str, budget_tokens: int) -> list[CardText]:
    """The cards that a session started in `folder` does not get at its start, on some host."""
    index = db.index()
    room = room_beside([], budget_tokens * BYTES_IN_A_TOKEN)
    left_out = {}
    for host in registry.names():
        selection = Selection(index, folder, host)
        fitted = {pick.card for pick in at_start(selection, room)}
        for card in selection.holding():
            is_given = card.id in fitted or selection.is_in_files(card)
            if is_due_at_start(selection, card) and not is_given:
                left_out[card.id] = CardText(id=card.id, text=card.text)
    return list(left_out.values())


def _parked(home: Home, db: Database) -> list[ParkedJob]:
    errors = db.transcripts.last_errors()
    parked = inbox.read(home, home.parked)
    jobs = []
    for job in parked.jobs:
        jobs.append(ParkedJob(job=job.key, cause=errors.get(db.transcripts.as_stored(job.key), "")))
    for name in parked.corrupt:
        jobs.append(ParkedJob(job=name, cause="not a valid job file"))
    return jobs


def _last_run(db: Database) -> LastRun | None:
    stored = db.runs.last.get()
    if not stored:
        return None
    return cast(LastRun, {**stored, "at": iso(stored["at"])})


def _last_success(db: Database) -> str | None:
    at = outage.last_success(db)
    if at is None:
        return None
    return iso(at)


def _outage(db: Database) -> OutageView | None:
    down = outage.current(db)
    if down is None:
        return None
    return OutageView(message=down.message, since=iso(down.since), retry_at=iso(down.retry_at))
