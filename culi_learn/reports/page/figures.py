"""The numbers that the report shows."""

import time
from datetime import UTC, date, datetime, timedelta
from typing import TypedDict

from culi_learn.cards.clock import DAY_SECS
from culi_learn.cards.view import CardView, describe, iso
from culi_learn.reports.audit import Audit
from culi_learn.reports.session_cards import tokens_per_session
from culi_learn.store.database import Database
from culi_learn.system.config import Settings

DAYS = 30
WEEKS = 12
_EARLIEST_SECS = 1  # a turn that its host gave no time has 0
_LOOPS = 10
_CORRECTING = ("correction", "rejection", "interruption", "repeated", "standing")
_STATUS_ORDER = ("active", "candidate", "retired", "rejected")


class DaySpend(TypedDict):
    day: str
    usd: float
    calls: int


class Week(TypedDict):
    week: str  # its Monday
    turns: int
    corrections: int


class LoopCost(TypedDict):
    project: str
    failed: str
    worked: str
    failure: str
    times: int
    wasted_tokens: int


class Figures(TypedDict):
    """What the page is made from, and the JSON of `culi report`."""

    written_at: str
    cap_usd: float
    spend: list[DaySpend]
    weeks: list[Week]
    loops: list[LoopCost]
    audit: Audit
    tokens_per_session: int | None
    cards: list[CardView]


def figures(db: Database, settings: Settings, audit: Audit) -> Figures:
    now = time.time()
    cards = [describe(db, card) for card in db.cards.find()]
    return Figures(
        written_at=iso(now),
        cap_usd=settings.daily_usd,
        spend=_spend(db, now),
        weeks=_weeks(db, now),
        loops=_loops(db),
        audit=audit,
        tokens_per_session=tokens_per_session(db),
        cards=sorted(cards, key=_place_on_page),
    )


def _place_on_page(card: CardView) -> tuple[int, int, int]:
    """By status, then the most repeated, then the most delivered."""
    return _STATUS_ORDER.index(card["status"]), -card["repeats"], -card["deliveries"]


def _spend(db: Database, now: float) -> list[DaySpend]:
    days = []
    for back in reversed(range(DAYS)):
        day = str(_day(now) - timedelta(days=back))
        spent = db.calls.spent(day)
        days.append(DaySpend(day=day, usd=spent.usd, calls=spent.calls))
    return days


def _weeks(db: Database, now: float) -> list[Week]:
    """The latest that have typed turns, however long ago.

    A correction is a typed turn with a cue. Purged windows keep their cue and their time.
    """
    weeks: dict[date, Week] = {}
    for at, cue in db.windows.cues_of_turns(_EARLIEST_SECS, now + DAY_SECS):
        monday = _monday(at)
        if monday not in weeks:
            weeks[monday] = Week(week=str(monday), turns=0, corrections=0)
        week = weeks[monday]
        week["turns"] += 1
        if cue in _CORRECTING:
            week["corrections"] += 1
    if not weeks:
        return [Week(week=str(_monday(now)), turns=0, corrections=0)]
    return [weeks[monday] for monday in sorted(weeks)[-WEEKS:]]


def _loops(db: Database) -> list[LoopCost]:
    return [
        LoopCost(
            project=loop.project,
            failed=loop.failed,
            worked=loop.worked,
            failure=loop.failure,
            times=loop.times,
            wasted_tokens=loop.wasted_tokens,
        )
        for loop in db.windows.costliest_loops(_LOOPS)
    ]


def _day(seconds: float) -> date:
    return datetime.fromtimestamp(seconds, UTC).date()


def _monday(seconds: float) -> date:
    day = _day(seconds)
    return day - timedelta(days=day.weekday())
