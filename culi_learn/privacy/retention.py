"""How long each thing is kept, so that the home does not grow with every session."""

import os
import time
from pathlib import Path

from culi_learn.cards import clock, outcome
from culi_learn.cards.clock import DAY_SECS
from culi_learn.hosts.discovery import current_path
from culi_learn.privacy import sightings
from culi_learn.queue import cursors, inbox
from culi_learn.store.database import Database
from culi_learn.system.home import Home

_CURSOR_SECS = 7 * DAY_SECS
_WORDS_SECS = 30 * DAY_SECS
_TRACES_SECS = 90 * DAY_SECS  # longer than the weeks that the report shows
_RECEIPTS_SECS = 400 * DAY_SECS


def purge(home: Home, db: Database) -> None:
    now = time.time()
    # Dropping these early loses nothing, so they go by any clock.
    cursors.rest_idle(db, now - _CURSOR_SECS)
    db.run(
        "UPDATE windows SET status = 'purged', body = '' WHERE status = 'mined' AND mined_at < ?",
        now - _WORDS_SECS,
    )
    if clock.is_in_doubt(db):
        return
    queued = {job.key for job in inbox.read_all(home)}
    _drop_unmined_words(db, queued, now)
    _drop_traces(db, queued, now - _TRACES_SECS)
    oldest_day = time.strftime("%Y-%m-%d", time.gmtime(now - _RECEIPTS_SECS))
    db.run("DELETE FROM calls WHERE day < ?", oldest_day)
    _drop_files(home, now - _WORDS_SECS)
    _drop_sightings(home, queued, now - _TRACES_SECS)


def _drop_unmined_words(db: Database, queued: set[str], now: float) -> None:
    """Those that no job waits for: what `offline` has read, and opening requests."""
    # Until a window is mined, `mined_at` is when it was first found waiting.
    db.run("UPDATE windows SET mined_at = ? WHERE mined_at IS NULL", now)
    stale = "status = 'pending' AND mined_at < ?"
    cutoff = now - _TRACES_SECS
    for (transcript,) in db.rows(f"SELECT DISTINCT transcript FROM windows WHERE {stale}", cutoff):
        if transcript not in queued:
            db.run(
                f"UPDATE windows SET status = 'purged', body = '' WHERE {stale} AND transcript = ?",
                cutoff,
                transcript,
            )


def _drop_traces(db: Database, queued: set[str], cutoff: float) -> None:
    """Rows that hold no words. A window stays known for as long as a card rests on it."""
    old = "SELECT id FROM windows WHERE body = '' AND mined_at < ?"
    db.run(f"DELETE FROM observations WHERE window IN ({old})", cutoff)
    db.run(
        f"DELETE FROM windows WHERE id IN ({old}) "
        "AND id NOT IN (SELECT window FROM evidence WHERE window IS NOT NULL)",
        cutoff,
    )
    db.run("DELETE FROM window_hashes WHERE window NOT IN (SELECT id FROM windows)")
    outcome.fold_deliveries(db, cutoff)
    unused = "SELECT path FROM transcripts WHERE path NOT IN (SELECT transcript FROM windows)"
    for (path,) in db.rows(unused):
        is_gone = not os.path.exists(current_path(path))
        if is_gone and path not in queued and cursors.load(db, path).modified_at < cutoff:
            db.run("DELETE FROM transcripts WHERE path = ?", path)
    suspects = db.get("suspects", {})
    db.put("suspects", {path: breaks for path, breaks in suspects.items() if path in queued})


def _drop_files(home: Home, cutoff: float) -> None:
    for pattern in ("sessions/*", "inbox/*.tmp", "spool/*.tmp", "seen/*.tmp"):
        for file in Path(home.root).glob(pattern):
            if file.stat().st_mtime < cutoff:
                file.unlink(missing_ok=True)


def _drop_sightings(home: Home, queued: set[str], cutoff: float) -> None:
    for sighting in sightings.load_all(home):
        if sighting.closed_at:
            is_stale = sighting.closed_at < cutoff
        else:
            never_written = not os.path.exists(sighting.transcript)
            is_stale = never_written and sighting.first_seen_ns / 1e9 < cutoff
        if is_stale and sighting.transcript not in queued:
            sightings.drop(home, sighting.transcript)
