"""The machine's clock can be wrong, and what one run does by it must not last."""

import time

from culi_learn.store.card import is_future
from culi_learn.store.database import Database
from culi_learn.system.home import Home

__all__ = ["is_future", "is_in_doubt", "last_sound_time", "steady"]

DAY_SECS = 86_400
_LEAP_SECS = 180 * DAY_SECS
_NOTED_EVERY_SECS = 3600


def steady(home: Home, db: Database) -> None:
    """Over a leap of the clock in either direction, no time passes for the cards.

    A long absence looks the same, and is no reason to lose them either.
    """
    now = time.time()
    if abs(now - db.get("clock_at", 0)) < _NOTED_EVERY_SECS:
        return
    with db.transaction():
        step = now - (db.get("clock_at") or last_sound_time(home, db))
        if abs(step) > _LEAP_SECS:
            db.run("UPDATE cards SET renewed_at = renewed_at + ?", step)
            db.put("upkeep_at", db.get("upkeep_at", 0) + step)
            db.put("leapt_at", now)
        db.put("clock_at", now)


def is_in_doubt(db: Database) -> bool:
    """Whether the clock has just leapt, so that nothing should go for good by its age."""
    return bool(abs(time.time() - db.get("leapt_at", 0)) < DAY_SECS)


def last_sound_time(home: Home, db: Database) -> float:
    """The end of the last run, unless the clock was ahead then."""
    ended_at: float = db.get("last_run", {}).get("at", 0)
    if ended_at and not is_future(ended_at):
        return ended_at
    return home.first_run()
