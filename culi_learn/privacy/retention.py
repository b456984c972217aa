"""How long each thing is kept, so that the home does not grow with every session."""

import time
from pathlib import Path

from culi_learn.cards import clock
from culi_learn.cards.clock import DAY_SECS
from culi_learn.hosts.transcript import stamp_of
from culi_learn.privacy import notes, sightings
from culi_learn.queue import inbox
from culi_learn.store.database import Database
from culi_learn.system import paths
from culi_learn.system.home import Home, remove

_CURSOR_SECS = 7 * DAY_SECS
_WORDS_SECS = 30 * DAY_SECS
_TRACES_SECS = 90 * DAY_SECS  # longer than the weeks that the report shows
_RECEIPTS_SECS = 400 * DAY_SECS


def purge(home: Home, db: Database) -> None:
    now = time.time()
    # Dropping these early loses nothing, so they go by any clock.
    db.transcripts.rest_idle(now - _CURSOR_SECS)
    db.windows.purge_mined(now - _WORDS_SECS)
    if clock.is_in_doubt(db):
        return
    queued = {db.transcripts.as_stored(job.key) for job in inbox.read_all(home)}
    # No job waits for what `offline` has read, or for an opening request.
    db.windows.purge_waiting(now, now - _TRACES_SECS, except_transcripts=queued)
    in_sight = _drop_sightings(home, db, queued, now - _TRACES_SECS)
    # A session that may go on needs its hashes, or it would be paid for again.
    db.windows.delete_wordless(now - _TRACES_SECS, except_transcripts=in_sight)
    _drop_traces(db, queued, now - _TRACES_SECS)
    oldest_day = time.strftime("%Y-%m-%d", time.gmtime(now - _RECEIPTS_SECS))
    db.calls.delete_before(oldest_day)
    _drop_files(home, now - _WORDS_SECS)


def _drop_traces(db: Database, queued: set[str], cutoff: float) -> None:
    """Rows that hold no words."""
    db.deliveries.fold_before(cutoff)
    db.arrivals.delete_before(cutoff)
    for path in db.transcripts.without_windows():
        is_gone = stamp_of(path) is None
        if is_gone and path not in queued and db.transcripts.cursor(path).modified_at < cutoff:
            db.transcripts.delete(path)
    suspects = db.transcripts.breaks.get()
    db.transcripts.breaks.set({path: breaks for path, breaks in suspects.items() if path in queued})


def _drop_files(home: Home, cutoff: float) -> None:
    notes.erase_older(home, cutoff)
    for pattern in ("inbox/*.tmp", "spool/*.tmp", "seen/*.tmp", "cards.*.tmp"):
        for file in Path(home.root).glob(pattern):
            if file.stat().st_mtime < cutoff:
                remove(file)


def _drop_sightings(home: Home, db: Database, queued: set[str], cutoff: float) -> set[str]:
    """Returns the sessions whose notes stay."""
    kept = set()
    queued_keys = set(map(paths.key, queued))
    for sighting in sightings.load_all(home):
        spellings = db.transcripts.spellings_of(sighting.transcript)
        if sighting.seen_at < cutoff and paths.key(sighting.transcript) not in queued_keys:
            sightings.drop(home, sighting.transcript)
            for path in spellings:
                db.transcripts.withheld(path).clear()
        else:
            kept.update(spellings)
    return kept
