"""The database as hooks open it: they never write it, and never wait for it."""

from __future__ import annotations

# The `sqlite3` package adds only date adapters to this, and a fifth to the hook's time.
import _sqlite3
import os

from culi_learn.store.lookup import Lookup
from culi_learn.store.schema import STEPS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_BUSY_SECS = 0.1  # readers of a WAL database are shut out only for the instant in which it closes

DatabaseError = _sqlite3.DatabaseError


class ReadOnlyDatabase:
    """One consistent view. A database that cannot be read looks empty, and `problem` says why."""

    def __init__(self, path: str) -> None:
        self.problem = ""
        self.is_busy = False
        self.lookup = Lookup(self._query)
        self._connection: _sqlite3.Connection | None = None
        if os.path.exists(path):
            try:
                self._open(path)
            except DatabaseError as error:
                self.give_up(error)

    def give_up(self, error: Exception) -> None:
        """Look empty from now on."""
        self._connection = None
        self.is_busy = "locked" in str(error)
        if not self.is_busy:
            self.problem = f"the database cannot be read ({error})"

    def _open(self, path: str) -> None:
        quoted = path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
        self._connection = _sqlite3.connect(f"file:{quoted}?mode=ro", timeout=_BUSY_SECS, uri=True)
        self._query("BEGIN")
        version = self._query("PRAGMA user_version")[0][0]
        if version > len(STEPS):
            self.problem = "the database is from a newer release"
        elif version < 1:
            self.problem = "the database is damaged"
        if self.problem:
            self._connection = None

    def _query(self, sql: str, *values: object) -> list[Any]:
        if self._connection is None:
            return []
        return self._connection.execute(sql, values).fetchall()
