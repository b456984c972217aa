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
    if abs(now - db.runs.clock_at.get()) < _NOTED_EVERY_SECS:
        return
    with db.transaction():
        last_noted = db.runs.clock_at.get() or last_sound_time(home, db)
        step = now - last_noted
        if abs(step) > _LEAP_SECS:
            db.cards.shift_renewals(step)
            db.runs.upkeep_at.set(db.runs.upkeep_at.get() + step)
            db.runs.clock_leapt_at.set(now)
        db.runs.clock_at.set(now)


def is_in_doubt(db: Database) -> bool:
    """Whether the clock has just leapt, so that nothing should go for good by its age."""
    return abs(time.time() - db.runs.clock_leapt_at.get()) < DAY_SECS


def last_sound_time(home: Home, db: Database) -> float:
    """The end of the last run, unless the clock was ahead then."""
    ended_at: float = db.runs.last.get().get("at", 0)
    if ended_at and not is_future(ended_at):
        return ended_at
    return home.first_run()
