"""Notes that hooks leave for the worker, since hooks never write the database.

Storing a note twice changes nothing, so a crash between the commit and the unlink is harmless.
"""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from culi_learn.base.home import Home, json_names, remove
from culi_learn.base.log import log_exception
from culi_learn.store import exclusions
from culi_learn.store.database import Database

Note = dict[str, Any]


def apply(home: Home, db: Database) -> list[str]:
    """Store the waiting notes and return their names. The files stay."""
    stored = []
    for name in json_names(home.spool):
        try:
            note = json.loads(Path(home.spool, name).read_bytes())
            with db.transaction():
                _HANDLERS[note["kind"]](db, note)
        except FileNotFoundError:
            continue
        except (ValueError, KeyError, TypeError):
            log_exception(home, f"dropping the unreadable note {name}")
        stored.append(name)
    return stored


def absorb(home: Home, db: Database) -> None:
    for name in apply(home, db):
        remove(os.path.join(home.spool, name))


def _disable(db: Database, note: Note) -> None:
    if session := note.get("session_id"):
        exclusions.add(db, "session", session)
    if path := note.get("transcript_path"):
        exclusions.add(db, "transcript", os.path.realpath(path))


_HANDLERS: dict[str, Callable[[Database, Note], None]] = {"disabled": _disable}
