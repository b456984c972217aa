"""Notes that hooks leave for the worker, since hooks never write the database.

Storing a note twice changes nothing, so a crash between the commit and the unlink is harmless.
"""

import os
import sqlite3
from collections.abc import Callable
from typing import Any

from culi_learn.cards import steering
from culi_learn.store.arrivals import Arrival
from culi_learn.store.card import Card
from culi_learn.store.database import Database
from culi_learn.store.exclusions import ExclusionKind
from culi_learn.system import quick_json
from culi_learn.system.home import Home, json_names, read_bytes, remove
from culi_learn.system.log import log_exception
from culi_learn.system.place import Place

Note = dict[str, Any]

# Some hosts stamp a prompt after its hook. A card that a correction itself brought came too late,
# and must not pass for one that the agent had.
_PROMPT_STAMPED_WITHIN_SECS = 2


def apply(home: Home, db: Database) -> list[str]:
    """Store the waiting notes and return their names. The files stay."""
    stored = []
    for name in json_names(home.spool):
        try:
            with db.transaction():  # read inside it, or a card just forgotten could come back
                note = quick_json.loads(read_bytes(os.path.join(home.spool, name)))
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
    # A resumed session may have been read before it was disabled.
    for transcript in db.transcripts.spellings_of(path):
        db.transcripts.rewind(transcript)
        for window in db.windows.with_words_from(session, transcript):
            db.windows.erase(window.id)
            db.transcripts.rewind(window.transcript)
            db.free_space.owe_wipe()


def _delivered(db: Database, note: Note) -> None:
    project = db.projects.register(Place(note["root"], note["aliases"]))
    had_since = note["at"]
    if note.get("moment") == "prompt":
        had_since += _PROMPT_STAMPED_WITHIN_SECS
    db.deliveries.record(note["cards"], note["session_id"], had_since)
    if "moment" not in note:  # an earlier release wrote it
        return
    reply = Arrival(note["session_id"], note["at"], project, note["moment"], "", "", 0)
    arrivals = [reply._replace(size_bytes=note["size_bytes"])]
    for card, why in zip(note["cards"], note["reasons"], strict=True):
        arrivals.append(reply._replace(card=card, why=why))
    db.arrivals.record(arrivals)


def _remember(db: Database, note: Note) -> None:
    project = db.projects.register(Place(note["root"], note["aliases"]))
    draft = Card(note["text"], project=project, hold=note["hold"], id=note["id"])
    steering.remember(db, draft, note["session_id"], note["at"])


_HANDLERS: dict[str, Callable[[Database, Note], None]] = {
    "disabled": _disable,
    "delivered": _delivered,
    "remember": _remember,
}
