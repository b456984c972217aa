"""What hooks can read: the database, which they never write or wait for, and the spool over it."""

from __future__ import annotations

# The `sqlite3` package adds only date adapters to this, and a fifth to the hook's time.
import _sqlite3
import os

from culi_learn.cards.selection import Selection
from culi_learn.hook.payload import Payload
from culi_learn.store.schema import STEPS
from culi_learn.system import quick_json
from culi_learn.system.home import Home, json_names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_BUSY_SECS = 0.1  # readers of a WAL database are shut out only for the instant in which it closes


class Memory(Selection):
    """One consistent view. `problem` says why the database cannot be read; it then looks empty."""

    def __init__(self, home: Home, payload: Payload, *, reads_files: bool = True) -> None:
        # The spool first: a note is removed only after the database has it.
        notes = _remember_notes(home)
        self._connection: _sqlite3.Connection | None = None
        self.problem, self.is_busy = "", False
        folder, host = payload.cwd or os.getcwd(), payload.host if reads_files else ""
        try:
            self._open(home)
            super().__init__(self._query, folder, host)
            latest = self._query("SELECT max(number) FROM changes")
        except _sqlite3.DatabaseError as error:
            self._connection, latest = None, []
            self.is_busy = "locked" in str(error)
            self.problem = "" if self.is_busy else f"the database cannot be read ({error})"
            super().__init__(self._query, folder, host)
        self.latest_change: int = (latest and latest[0][0]) or 0
        here = set(self.place.aliases)
        notes = [note for note in notes if not note["hold"] and here.intersection(note["aliases"])]
        self.hidden = {card for note in notes for card in note.get("replaces", ())}
        self.remembered: dict[str, str] = {
            note["id"]: note["text"] for note in notes if note["id"] not in self.hidden
        }

    def _open(self, home: Home) -> None:
        if not os.path.exists(home.database):
            return
        path = home.database.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
        self._connection = _sqlite3.connect(f"file:{path}?mode=ro", timeout=_BUSY_SECS, uri=True)
        self._query("BEGIN")
        version = self._query("PRAGMA user_version")[0][0]
        if not 0 < version <= len(STEPS):
            self.problem = "the database is " + ("from a newer release" if version else "damaged")
            self._connection = None

    def _query(self, sql: str, *values: object) -> list[Any]:
        return self._connection.execute(sql, values).fetchall() if self._connection else []


def _remember_notes(home: Home) -> list[dict[str, Any]]:
    """Newest first."""
    notes = []
    for name in reversed(json_names(home.spool)):
        if name.endswith(".remember.json"):
            note = quick_json.read(os.path.join(home.spool, name))
            notes += [note] if note.keys() >= {"id", "text", "hold", "aliases"} else []
    return notes
