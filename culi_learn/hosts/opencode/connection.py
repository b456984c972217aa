"""Ask OpenCode's database without holding up the client, or writing anything beside it."""

import os
import sqlite3
import stat
from typing import Any

from culi_learn.system.sqlite_uri import uri_of
from culi_learn.transcripts.records import MAX_RECORD_BYTES
from culi_learn.transcripts.source import Busy, Unreadable

_WAIT_SECS = 1.0
_PASSING_ERRORS = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL)


class UnreadableDatabase(Unreadable, OSError):
    """Also an OSError, which is all that the callers of `stamp` expect."""


class Oversized(UnreadableDatabase):
    """SQLite refused to load one value."""


class Connection:
    """Each query is a transaction of its own, so no checkpoint of the client's waits for us."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._sqlite: sqlite3.Connection | None = None
        self._state_at_rest: tuple[int, int] | None = None

    def close(self) -> None:
        if self._sqlite is not None:
            self._sqlite.close()
            self._sqlite = None

    def rows(self, sql: str, *values: object) -> list[Any]:
        """Raises no error of SQLite's, which the worker would take for one in our own database."""
        try:
            rows = self._opened().execute(sql, values).fetchall()
        except (sqlite3.Error, UnicodeDecodeError) as error:
            self._check_unchanged()
            raise _in_our_terms(error) from error
        self._check_unchanged()
        return rows

    def _opened(self) -> sqlite3.Connection:
        if self._sqlite is not None:
            return self._sqlite
        status = os.stat(self._file)
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableDatabase("it is not a regular file")
        options = "mode=ro"
        if not any(os.path.exists(self._file + suffix) for suffix in ("-wal", "-journal")):
            # No client has it open, and even a reader would leave a log and its index behind.
            options += "&immutable=1"
            self._state_at_rest = (status.st_size, status.st_mtime_ns)
        self._sqlite = sqlite3.connect(uri_of(self._file, options), timeout=_WAIT_SECS, uri=True)
        self._sqlite.text_factory = lambda data: data.decode(errors="replace")
        self._sqlite.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_RECORD_BYTES)
        return self._sqlite

    def _check_unchanged(self) -> None:
        """What was read with no lock cannot be trusted once a client has written the file."""
        if self._state_at_rest is None:
            return
        status = os.stat(self._file)
        if (status.st_size, status.st_mtime_ns) != self._state_at_rest:
            raise Busy("OpenCode wrote its database while it was being read")


def _in_our_terms(error: Exception) -> OSError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in _PASSING_ERRORS:
        return Busy("OpenCode has locked its database")
    if code == sqlite3.SQLITE_TOOBIG:
        return Oversized("a value in OpenCode's database is too large")
    return UnreadableDatabase(f"OpenCode's database cannot be read: {error}")
