"""Failed attempts, parking and retrying."""

from culi_learn.queue import inbox
from culi_learn.queue.inbox import Job
from culi_learn.store.database import Database
from culi_learn.store.windows import WindowState
from culi_learn.system.home import Home

MAX_ATTEMPTS = 3


def park(home: Home, db: Database, job: Job) -> None:
    if not job.name:  # its windows rode along, after its file had gone
        job = inbox.add(home, job)
    # The file moves first: windows that are parked without it could never be retried.
    inbox.park(home, job.name)
    _move_windows(db, job, WindowState.PENDING, WindowState.PARKED)


def retry(home: Home, db: Database) -> inbox.Listing:
    """Queue the parked jobs again, with fresh attempts. Corrupt job files stay where they are."""
    parked = inbox.read(home, home.parked)
    for job in parked.jobs:
        _move_windows(db, job, WindowState.PARKED, WindowState.PENDING)
        inbox.unpark(home, job.name)
    return parked


def _move_windows(db: Database, job: Job, old: WindowState, new: WindowState) -> None:
    with db.transaction():
        for transcript in db.transcripts.spellings_of(job.key):
            db.transcripts.reset_attempts(transcript)
            db.windows.move(transcript, old, new)
