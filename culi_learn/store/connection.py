"""Running SQL. Only the modules of this folder use it."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from culi_learn.system.errors import CuliError

T = TypeVar("T")

OLDEST_SQLITE = (3, 35)
BUSY_SECS = 60


class Connection:
    """One connection that threads share; a transaction keeps the others out."""

    def __init__(self, path: str) -> None:
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise CuliError(
                f"This Python has SQLite {sqlite3.sqlite_version}, but 3.35 or later is needed. "
                "Install culi-learn on another Python: `uv tool install --managed-python .`"
            )
        self.lock = threading.RLock()
        self.sqlite = sqlite3.connect(
            path, timeout=BUSY_SECS, isolation_level=None, check_same_thread=False
        )
        self.sqlite.row_factory = sqlite3.Row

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

    def close(self) -> None:
        with self.lock:
            self.sqlite.close()

    def _insert(self, table: str, row: Mapping[str, object], on_conflict: str) -> sqlite3.Cursor:
        marks = ", ".join("?" * len(row))
        sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks}) {on_conflict}"
        with self.lock:
            return self.sqlite.execute(sql, tuple(row.values()))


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
