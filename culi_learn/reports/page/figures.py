"""The numbers that the report shows."""

import time
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from typing import Any

from culi_learn.cards.view import describe, iso
from culi_learn.store.database import Database
from culi_learn.system.config import Settings

DAYS = 30
WEEKS = 12
_LOOPS = 10
_CORRECTING = ("correction", "rejection", "interruption", "repeated", "standing")
_STATUS_ORDER = ("active", "candidate", "retired", "rejected")


def figures(db: Database, settings: Settings) -> dict[str, Any]:
    today = _day(time.time())
    cards = [describe(db, card) for card in db.cards.find()]
    cards.sort(key=lambda c: (_STATUS_ORDER.index(c["status"]), -c["repeats"], -c["deliveries"]))
    days = (str(today - timedelta(back)) for back in reversed(range(DAYS)))
    return {
        "written_at": iso(time.time()),
        "cap_usd": settings.daily_usd,
        "spend": [{"day": day, **vars(db.calls.spent(day))} for day in days],
        "weeks": _weeks(db, today),
        "loops": [loop._asdict() for loop in db.windows.costliest_loops(_LOOPS)],
        "cards": cards,
    }


def _day(seconds: float) -> date:
    return datetime.fromtimestamp(seconds, UTC).date()


def _monday(day: date) -> date:
    return day - timedelta(day.weekday())


def _weeks(db: Database, today: date) -> list[dict[str, Any]]:
    """A correction is a typed turn with a cue. Purged windows keep their cue and their time."""
    cues = defaultdict(list)
    now = time.time()
    for at, cue in db.windows.cues_of_turns(now - WEEKS * 7 * 86_400, now + 86_400):
        cues[_monday(_day(at))].append(cue)
    mondays = (_monday(today) - timedelta(weeks=back) for back in reversed(range(WEEKS)))
    return [
        {
            "week": str(monday),
            "turns": len(cues[monday]),
            "corrections": sum(cue in _CORRECTING for cue in cues[monday]),
        }
        for monday in mondays
    ]
