"""Notes that hooks leave for the worker, since hooks never write the database.

Storing a note twice changes nothing, so a crash between the commit and the unlink is harmless.
"""

import os
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any

from culi_learn.cards import steering
from culi_learn.store.card import Card
from culi_learn.store.database import Database
from culi_learn.store.exclusions import ExclusionKind
from culi_learn.system import quick_json
from culi_learn.system.home import Home, json_names, remove
from culi_learn.system.log import log_exception
from culi_learn.system.place import Place

Note = dict[str, Any]


def apply(home: Home, db: Database) -> list[str]:
    """Store the waiting notes and return their names. The files stay."""
    stored = []
    for name in json_names(home.spool):
        try:
            with db.transaction():  # read inside it, or a card just forgotten could come back
                note = quick_json.loads(Path(home.spool, name).read_bytes())
                _HANDLERS[note["kind"]](db, note)
        except FileNotFoundError:
            continue
        except (ValueError, LookupError, TypeError, AttributeError, sqlite3.ProgrammingError):
            log_exception(home, f"dropping the unreadable note {name}")
        stored.append(name)
    return stored


def drop(home: Home, stored: list[str]) -> None:
    for name in stored:
        remove(os.path.join(home.spool, name))


def _disable(db: Database, note: Note) -> None:
    session = note.get("session_id") or ""
    path = note.get("transcript_path") or ""
    if session:
        db.exclusions.add(ExclusionKind.SESSION, session)
    if path:
        path = os.path.realpath(path)
        db.exclusions.add(ExclusionKind.TRANSCRIPT, path)
        db.transcripts.rewind(path)
    # A resumed session may have been read before it was disabled.
    for window in db.windows.with_words_from(session, path):
        db.windows.erase(window.id)
        db.transcripts.rewind(window.transcript)
        db.free_space.owe_wipe()


def _delivered(db: Database, note: Note) -> None:
    db.projects.register(Place(note["root"], note["aliases"]))
    db.deliveries.record(note["cards"], note["session_id"], note["at"])


def _remember(db: Database, note: Note) -> None:
    project = db.projects.register(Place(note["root"], note["aliases"]))
    draft = Card(note["text"], project=project, hold=note["hold"], id=note["id"])
    steering.remember(db, draft, note["session_id"], note["at"])


_HANDLERS: dict[str, Callable[[Database, Note], None]] = {
    "disabled": _disable,
    "delivered": _delivered,
    "remember": _remember,
}
