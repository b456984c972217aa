"""Windows in the database."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

import orjson

from culi_learn.signals.excerpt import size_bytes
from culi_learn.signals.window import AlsoKnownAs, Retraction, Signal, Window
from culi_learn.store.card import Evidence, Source
from culi_learn.store.database import Database
from culi_learn.store.windows import NewWindow


@dataclass(frozen=True)
class StoredWindow:
    id: int
    project: str
    transcript: str
    window: Window

    def evidence(self, quote: str, source: Source) -> Evidence:
        window = self.window
        if window.may_be_scripted:
            source = "pasted"  # so that it supports no card, and retires none
        return Evidence(quote, window.session, window.at, source, self.id, window.wasted_tokens)


def store(db: Database, transcript: str, project: str, signals: Iterable[Signal]) -> None:
    for signal in signals:
        if isinstance(signal, Retraction):
            db.windows.retract(transcript, signal.source_id)
        elif isinstance(signal, AlsoKnownAs):
            _add_hashes(db, transcript, signal)
        else:
            _add(db, transcript, project, signal)


def load(db: Database, ids: Iterable[int]) -> list[StoredWindow]:
    """Those of the windows that are still pending, session by session."""
    return [
        StoredWindow(row.id, row.project, row.transcript, Window(**orjson.loads(row.body)))
        for row in db.windows.still_pending(ids)
    ]


def mark_mined(db: Database, mined: Iterable[StoredWindow]) -> None:
    for stored in mined:
        db.windows.mark_mined(stored.id, time.time())


def _add(db: Database, transcript: str, project: str, window: Window) -> None:
    row = NewWindow(
        transcript=transcript,
        project=project,
        session=window.session,
        source_id=window.source_id,
        kind=window.kind,
        at=window.at,
        cue=window.cue,
        opening=window.opening,
        size_bytes=size_bytes(window),
        body=orjson.dumps(window._asdict()).decode(),
    )
    window_id = db.windows.known_by(window.hashes)
    if window_id:
        db.windows.refill(window_id, row)
    else:
        window_id = db.windows.add(row)
    db.windows.add_hashes(window_id, window.hashes)


def _add_hashes(db: Database, transcript: str, signal: AlsoKnownAs) -> None:
    ours = db.windows.of_source(transcript, signal.source_id)
    known = db.windows.known_by(signal.hashes)
    if known and known != ours:  # a fork that inherited the second record was read first
        db.windows.retract(transcript, signal.source_id)
    elif ours:
        db.windows.add_hashes(ours, signal.hashes)
