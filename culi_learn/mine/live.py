"""How often a session that is still going may lead to a call."""

import time

from culi_learn.hosts.transcript import stamp_of
from culi_learn.mine.plan import Batch
from culi_learn.queue.inbox import Job
from culi_learn.store.database import Database
from culi_learn.store.windows import Pending

_BETWEEN_CALLS_SECS = 600
_CALLS_AN_HOUR = 3
_HOUR_SECS = 3600


def is_live(job: Job) -> bool:
    """A killed client never says that its session has ended, but the session stops changing."""
    if not job.live:
        return False
    stamp = stamp_of(job.key)
    return stamp is not None and abs(time.time() - stamp.modified_at) < _HOUR_SECS


def allowed(db: Database, live: set[str], pending: list[Pending]) -> list[Pending]:
    """Leave out the live sessions that have had a call too lately. One with no newly typed turn
    only rides along with another's call."""
    too_soon = {key for key in live if _is_too_soon(_recent_calls(db, key))}
    quiet = set(live)
    for window in pending:
        if window.kind == "turn" and not window.rides_along:
            quiet.discard(window.transcript)
    kept = []
    for window in pending:
        if window.transcript in too_soon:
            continue
        if window.transcript in quiet:
            window = window._replace(opening=True, cue="")
        kept.append(window)
    return kept


def one_call_each(batches: list[Batch], live: set[str]) -> list[Batch]:
    """What does not fit a live session's first call waits for its next."""
    kept = []
    served: set[str] = set()
    for batch in batches:
        unserved = [window for window in batch if window.transcript not in served]
        if unserved:
            kept.append(unserved)
        served |= live & {window.transcript for window in unserved}
    return kept


def record_call(db: Database, transcript: str) -> None:
    times = [*_recent_calls(db, transcript), time.time()]
    db.transcripts.save_call_times(transcript, times[-_CALLS_AN_HOUR:])


def _recent_calls(db: Database, transcript: str) -> list[float]:
    now = time.time()
    return [at for at in db.transcripts.call_times(transcript) if 0 <= now - at < _HOUR_SECS]


def _is_too_soon(calls: list[float]) -> bool:
    if len(calls) >= _CALLS_AN_HOUR:
        return True
    return time.time() - max(calls, default=0) < _BETWEEN_CALLS_SECS
