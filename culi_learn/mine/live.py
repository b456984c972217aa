"""How often a session that is still going may lead to a call."""

import os
import time

from culi_learn.mine.plan import Batch
from culi_learn.queue.inbox import Job
from culi_learn.store.database import Database
from culi_learn.store.windows import Pending

_BETWEEN_CALLS_SECS = 600
_CALLS_AN_HOUR = 3
_HOUR_SECS = 3600


def is_live(job: Job) -> bool:
    """A killed client never says that its session has ended, but its file stops changing."""
    try:
        return job.live and abs(time.time() - os.path.getmtime(job.transcript_path)) < _HOUR_SECS
    except OSError:
        return False


def allowed(db: Database, live: set[str], pending: list[Pending]) -> list[Pending]:
    """Leave out the live sessions that have had a call too lately. One with no newly typed turn
    only rides along with another's call."""
    too_soon = {key for key in live if _is_too_soon(_recent_calls(db, key))}
    quiet = live - {w.transcript for w in pending if w.kind == "turn" and not w.rides_along}
    return [
        window._replace(opening=True, cue="") if window.transcript in quiet else window
        for window in pending
        if window.transcript not in too_soon
    ]


def one_call_each(batches: list[Batch], live: set[str]) -> list[Batch]:
    """What does not fit a live session's first call waits for its next."""
    kept, served = [], set[str]()
    for batch in batches:
        batch = [window for window in batch if window.transcript not in served]
        served |= live & {window.transcript for window in batch}
        kept.append(batch)
    return [batch for batch in kept if batch]


def record_call(db: Database, transcript: str) -> None:
    times = [*_recent_calls(db, transcript), time.time()]
    db.transcripts.save_call_times(transcript, times[-_CALLS_AN_HOUR:])


def _recent_calls(db: Database, transcript: str) -> list[float]:
    now = time.time()
    return [at for at in db.transcripts.call_times(transcript) if 0 <= now - at < _HOUR_SECS]


def _is_too_soon(calls: list[float]) -> bool:
    return len(calls) >= _CALLS_AN_HOUR or time.time() - max([0, *calls]) < _BETWEEN_CALLS_SECS
