"""Windows in the database."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

import orjson

from culi_learn.signals.excerpt import size_bytes
from culi_learn.signals.window import AlsoKnownAs, Retraction, Signal, Window
from culi_learn.store.database import Database


@dataclass(frozen=True)
class StoredWindow:
    id: int
    project: str
    transcript: str
    window: Window


def store(db: Database, transcript: str, project: str, signals: Iterable[Signal]) -> None:
    for signal in signals:
        if isinstance(signal, Retraction):
            _retract(db, transcript, signal.source_id)
        elif isinstance(signal, AlsoKnownAs):
            _add_hashes(db, transcript, signal)
        else:
            _add(db, transcript, project, signal)


def reopen(db: Database, transcript: str) -> None:
    """Let a transcript's windows be mined again. Forgotten ones stay forgotten."""
    db.run(
        "UPDATE windows SET status = iif(status = 'purged', 'wanted', 'pending') "
        "WHERE transcript = ? AND status IN ('mined', 'parked', 'purged')",
        transcript,
    )


def load(db: Database, ids: Iterable[int]) -> list[StoredWindow]:
    """Those of the windows that are still pending, session by session."""
    rows = db.rows(
        "SELECT id, project, transcript, body FROM windows WHERE status = 'pending' "
        "AND id IN (SELECT value FROM json_each(?)) ORDER BY id",
        orjson.dumps(list(ids)).decode(),
    )
    return [
        StoredWindow(id_, project, transcript, Window(**orjson.loads(body)))
        for id_, project, transcript, body in rows
    ]


def mark_mined(db: Database, mined: Iterable[StoredWindow]) -> None:
    sql = "UPDATE windows SET status = 'mined', mined_at = ? WHERE id = ? AND status = 'pending'"
    for stored in mined:
        db.run(sql, time.time(), stored.id)


def _known(db: Database, hashes: tuple[str, ...]) -> int | None:
    found = (db.value("SELECT window FROM window_hashes WHERE hash = ?", h) for h in hashes)
    return next(filter(None, found), None)


def _link(db: Database, hashes: tuple[str, ...], window_id: int | None) -> None:
    for hashed in hashes:
        db.insert("window_hashes", {"hash": hashed, "window": window_id}, "ON CONFLICT DO NOTHING")


def _add(db: Database, transcript: str, project: str, window: Window) -> None:
    content = {
        "kind": window.kind,
        "cue": window.cue,
        "size_bytes": size_bytes(window),
        "body": orjson.dumps(window._asdict()).decode(),
    }
    if known := _known(db, window.hashes):
        # A loop that has grown, or a purged window that a re-mine wants back.
        db.run(
            "UPDATE windows SET kind = ?, cue = ?, size_bytes = ?, body = ?, status = 'pending' "
            "WHERE id = ? AND transcript = ? "
            "AND (status = 'wanted' OR status = 'pending' AND kind != 'turn')",
            *content.values(),
            known,
            transcript,
        )
    else:
        where = {"transcript": transcript, "project": project, "session": window.session}
        what = {"source_id": window.source_id, "at": window.at, "opening": window.opening}
        known = db.insert("windows", where | what | content)
    _link(db, window.hashes, known)


def _retract(db: Database, transcript: str, source_id: str) -> None:
    db.run(
        "UPDATE windows SET status = 'purged', body = '' "
        "WHERE transcript = ? AND status = 'pending' AND source_id = ?",
        transcript,
        source_id,
    )


def _add_hashes(db: Database, transcript: str, signal: AlsoKnownAs) -> None:
    sql = "SELECT id FROM windows WHERE transcript = ? AND source_id = ?"
    ours, known = db.value(sql, transcript, signal.source_id), _known(db, signal.hashes)
    if known and known != ours:  # a fork that inherited the second record was read first
        _retract(db, transcript, signal.source_id)
    elif ours:
        _link(db, signal.hashes, ours)
