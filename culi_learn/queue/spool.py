"""Notes that hooks leave for the worker, since hooks never write the database.

Storing a note twice changes nothing, so a crash between the commit and the unlink is harmless.
"""

import os
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any

from culi_learn.base import quick_json
from culi_learn.base.home import Home, json_names, remove
from culi_learn.base.log import log_exception
from culi_learn.base.place import Place
from culi_learn.cards import outcome, steering
from culi_learn.cards.card import Card
from culi_learn.store import exclusions, projects
from culi_learn.store.database import Database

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


def absorb(home: Home, db: Database) -> None:
    for name in apply(home, db):
        remove(os.path.join(home.spool, name))


def _disable(db: Database, note: Note) -> None:
    if session := note.get("session_id"):
        exclusions.add(db, "session", session)
        # A resumed session may have been read before it was disabled.
        db.run(
            "UPDATE windows SET status = 'purged', body = '' WHERE session = ? AND body != ''",
            session,
        )
    if path := note.get("transcript_path"):
        exclusions.add(db, "transcript", os.path.realpath(path))


def _delivered(db: Database, note: Note) -> None:
    projects.register(db, Place(note["root"], note["aliases"]))
    outcome.record_deliveries(db, note["cards"], note["session_id"], note["at"])


def _remember(db: Database, note: Note) -> None:
    project = projects.register(db, Place(note["root"], note["aliases"]))
    draft = Card(note["text"], project=project, hold=note["hold"], id=note["id"])
    steering.remember(db, draft, note["session_id"], note["at"])


_HANDLERS: dict[str, Callable[[Database, Note], None]] = {
    "disabled": _disable,
    "delivered": _delivered,
    "remember": _remember,
}
