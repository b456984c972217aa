"""The numbers that the report shows."""

import time
from datetime import UTC, date, datetime, timedelta
from typing import TypedDict

from culi_learn.cards.clock import DAY_SECS
from culi_learn.cards.view import CardView, describe, iso
from culi_learn.store.database import Database
from culi_learn.system.config import Settings

DAYS = 30
WEEKS = 12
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
    cards: list[CardView]


def figures(db: Database, settings: Settings) -> Figures:
    now = time.time()
    cards = [describe(db, card) for card in db.cards.find()]
    return Figures(
        written_at=iso(now),
        cap_usd=settings.daily_usd,
        spend=_spend(db, now),
        weeks=_weeks(db, now),
        loops=_loops(db),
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
    """A correction is a typed turn with a cue. Purged windows keep their cue and their time."""
    weeks = {}
    for back in reversed(range(WEEKS)):
        monday = _monday(now) - timedelta(weeks=back)
        weeks[monday] = Week(week=str(monday), turns=0, corrections=0)
    for at, cue in db.windows.cues_of_turns(now - WEEKS * 7 * DAY_SECS, now + DAY_SECS):
        week = weeks.get(_monday(at))
        if week is None:
            continue
        week["turns"] += 1
        if cue in _CORRECTING:
            week["corrections"] += 1
    return list(weeks.values())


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
