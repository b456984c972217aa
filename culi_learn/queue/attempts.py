"""Failed attempts, parking and retrying."""

from culi_learn.queue import inbox
from culi_learn.queue.inbox import Job
from culi_learn.store.database import Database
from culi_learn.system.home import Home

MAX_ATTEMPTS = 3


def record_failure(db: Database, job: Job, cause: str) -> int:
    """Use up one attempt, and return how many are used."""
    with db.transaction():
        used: int = 1 + (db.value("SELECT attempts FROM transcripts WHERE path = ?", job.key) or 0)
        db.upsert("transcripts", {"path": job.key, "attempts": used, "last_error": cause})
    return used


def last_error(db: Database, job: Job) -> str:
    return db.value("SELECT last_error FROM transcripts WHERE path = ?", job.key) or ""


def park(home: Home, db: Database, job: Job) -> None:
    # The file moves first: windows that are parked without it could never be retried.
    inbox.park(home, (job if job.name else inbox.add(home, job)).name)
    _move_windows(db, job, "pending", "parked")


def retry(home: Home, db: Database) -> inbox.Listing:
    """Queue the parked jobs again, with fresh attempts. Corrupt job files stay where they are."""
    parked = inbox.read(home, home.parked)
    for job in parked.jobs:
        _move_windows(db, job, "parked", "pending")
        inbox.unpark(home, job.name)
    return parked


def _move_windows(db: Database, job: Job, old: str, new: str) -> None:
    with db.transaction():
        db.run("UPDATE transcripts SET attempts = 0 WHERE path = ?", job.key)
        db.run(
            "UPDATE windows SET status = ? WHERE transcript = ? AND status = ?", new, job.key, old
        )
