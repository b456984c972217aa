"""Running SQL. Only the modules of this folder use it."""

import json
import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic, TypeVar

from culi_learn.system.errors import CuliError
from culi_learn.system.sqlite_uri import uri_of

T = TypeVar("T")

OLDEST_SQLITE = (3, 35)
BUSY_SECS = 60


class Connection:
    """One connection that threads share; a transaction keeps the others out."""

    def __init__(self, path: str, *, options: str = "", wait_secs: float = BUSY_SECS) -> None:
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise CuliError(
                f"This Python has SQLite {sqlite3.sqlite_version}, but 3.35 or later is needed. "
                "Install culi-learn on another Python: `uv tool install --managed-python .`"
            )
        self.path = path
        self.lock = threading.RLock()
        self.before_commit: Callable[[], None] = lambda: None
        self.after_commit: Callable[[], None] = lambda: None
        if options:
            path = uri_of(path, options)
        self.sqlite = sqlite3.connect(
            path,
            timeout=wait_secs,
            isolation_level=None,
            check_same_thread=False,
            uri=bool(options),
        )
        self.sqlite.row_factory = sqlite3.Row
        # Without it, macOS leaves a commit in the drive's cache. Other systems ignore it.
        self.sqlite.execute("PRAGMA fullfsync = ON")

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self.lock:
            return self.sqlite.execute(sql, values).fetchall()

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def pairs(self, sql: str, *values: object) -> dict[Any, Any]:
        """The second column by the first."""
        return {row[0]: row[1] for row in self.rows(sql, *values)}

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        return next(iter(self.column(sql, *values)), None)

    def run(self, sql: str, *values: object) -> None:
        self.rows(sql, *values)

    def insert(self, table: str, row: Mapping[str, object]) -> int:
        """Add a row and return its rowid."""
        return self._insert(table, row, "").lastrowid or 0

    def insert_if_new(self, table: str, row: Mapping[str, object]) -> bool:
        return bool(self._insert(table, row, "ON CONFLICT DO NOTHING").rowcount)

    def upsert(self, table: str, row: Mapping[str, object]) -> None:
        changes = ", ".join(f"{column} = excluded.{column}" for column in row)
        self._insert(table, row, f"ON CONFLICT DO UPDATE SET {changes}")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """A write transaction, or a part of the one that this thread has open."""
        with self.lock:
            if self.sqlite.in_transaction:
                yield
                return
            self.sqlite.execute("BEGIN IMMEDIATE")
            with self.sqlite:
                yield
                self.before_commit()
            self.after_commit()

    @contextmanager
    def others_kept_out(self) -> Iterator[None]:
        """For reading, while no other writer can commit."""
        with self.lock:
            self.sqlite.execute("BEGIN IMMEDIATE")
            try:
                yield
            finally:
                self.sqlite.rollback()

    def close(self) -> None:
        with self.lock:
            self.sqlite.close()

    def _insert(self, table: str, row: Mapping[str, object], on_conflict: str) -> sqlite3.Cursor:
        marks = ", ".join("?" * len(row))
        sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks}) {on_conflict}"
        with self.lock:
            return self.sqlite.execute(sql, tuple(row.values()))


def begin_reading(path: str, *, options: str = "", wait_secs: float = BUSY_SECS) -> Connection:
    """One consistent view, also on a full or read-only disk, where SQLite cannot open its log."""
    sql = Connection(path, options=options, wait_secs=wait_secs)
    try:
        sql.run("BEGIN")
        sql.run("PRAGMA user_version")
    except sqlite3.DatabaseError as error:
        sql.close()
        log = Path(f"{path}-wal")
        is_all_in_the_file = not log.exists() or not log.stat().st_size
        if "locked" in str(error) or not is_all_in_the_file:
            raise
        return Connection(path, options="immutable=1")
    return sql


class Table:
    """The named operations on one table, and on the keys of `meta` that belong with it."""

    def __init__(self, sql: Connection) -> None:
        self._sql = sql


class Entry(Generic[T]):
    """One small JSON value in the table `meta`."""

    def __init__(self, sql: Connection, key: str, default: T) -> None:
        self._sql = sql
        self._key = key
        self._default = default

    def get(self) -> T:
        stored = self._sql.value("SELECT value FROM meta WHERE key = ?", self._key)
        if stored is None:
            return self._default
        value: T = json.loads(stored)
        return value

    def set(self, value: T) -> None:
        self._sql.upsert("meta", {"key": self._key, "value": json.dumps(value)})

    def clear(self) -> None:
        self._sql.run("DELETE FROM meta WHERE key = ?", self._key)
