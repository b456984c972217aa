"""What hooks can read: the database, which they never write or wait for, and the spool over it."""

from __future__ import annotations

import os

from culi_learn.cards.selection import Selection
from culi_learn.hook.payload import Payload
from culi_learn.store.read_only import DatabaseError, ReadOnlyDatabase
from culi_learn.system import quick_json
from culi_learn.system.home import Home, json_names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Memory(Selection):
    """One consistent view. `problem` says why the database cannot be read; it then looks empty."""

    def __init__(self, home: Home, payload: Payload, *, reads_files: bool = True) -> None:
        # The spool first: a note is removed only after the database has it.
        notes = _remember_notes(home)
        folder, host = payload.cwd or os.getcwd(), payload.host if reads_files else ""
        db = ReadOnlyDatabase(home.database)
        try:
            super().__init__(db.lookup, folder, host)
            self.latest_change = db.lookup.latest_change()
        except DatabaseError as error:
            db.give_up(error)
            super().__init__(db.lookup, folder, host)
            self.latest_change = 0
        self.problem = db.problem
        self.is_busy = db.is_busy
        here = set(self.place.aliases)
        notes = [note for note in notes if not note["hold"] and here.intersection(note["aliases"])]
        self.hidden = self.cards.hidden
        self.hidden.update(card for note in notes for card in note.get("replaces", ()))
        self.remembered: dict[str, str] = {
            note["id"]: note["text"] for note in notes if note["id"] not in self.hidden
        }


def _remember_notes(home: Home) -> list[dict[str, Any]]:
    """Newest first."""
    notes = []
    for name in reversed(json_names(home.spool)):
        if name.endswith(".remember.json"):
            note = quick_json.read(os.path.join(home.spool, name))
            notes += [note] if note.keys() >= {"id", "text", "hold", "aliases"} else []
    return notes
