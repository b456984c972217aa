"""The connection to `learn.db`."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from typing import Any

from culi_learn.store.schema import STEPS
from culi_learn.system.errors import CuliError
from culi_learn.system.home import Home, remove

_BUSY_SECS = 60
_READER_SECS = 5
_OLDEST_SQLITE = (3, 35)


class Database:
    """One connection that threads share; a transaction keeps the others out."""

    def __init__(self, path: str) -> None:
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise CuliError(
                f"This Python has SQLite {sqlite3.sqlite_version}, but 3.35 or later is needed. "
                "Install culi-learn on another Python: `uv tool install --managed-python .`"
            )
        self.path = path
        self._connection = sqlite3.connect(
            path, timeout=_BUSY_SECS, isolation_level=None, check_same_thread=False
        )
        self._connection.row_factory = sqlite3.Row
        self._lock = threading.RLock()

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self._lock:
            return self._connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def run(self, sql: str, *values: object) -> int:
        """Run a statement and return how many rows it changed."""
        with self._lock:
            return self._connection.execute(sql, values).rowcount

    def insert(self, table: str, row: Mapping[str, object], on_conflict: str = "") -> int | None:
        """Add a row and return its rowid, or None if `on_conflict` left the table as it was."""
        marks = ", ".join("?" * len(row))
        sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks}) {on_conflict}"
        with self._lock:
            cursor = self._connection.execute(sql, tuple(row.values()))
            return cursor.lastrowid if cursor.rowcount else None

    def upsert(self, table: str, row: Mapping[str, object]) -> None:
        changes = ", ".join(f"{column} = excluded.{column}" for column in row)
        self.insert(table, row, f"ON CONFLICT DO UPDATE SET {changes}")

    def get(self, key: str, default: Any = None) -> Any:
        """A small JSON value from the `meta` table."""
        stored = self.value("SELECT value FROM meta WHERE key = ?", key)
        return default if stored is None else json.loads(stored)

    def put(self, key: str, value: object) -> None:
        self.upsert("meta", {"key": key, "value": json.dumps(value)})

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """A write transaction, or a part of the one that this thread has open."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield

    def migrate(self) -> None:
        for done in range(self.value("PRAGMA user_version"), len(STEPS)):
            self._connection.executescript(
                f"BEGIN IMMEDIATE; {STEPS[done]}; PRAGMA user_version = {done + 1}; COMMIT"
            )
        self.run("PRAGMA foreign_keys = ON")

    def wipe_free_space(self) -> bool:
        """Leave no deleted text in the file's free pages or in its write-ahead log.

        Returns False if a reader still holds the old pages.
        """
        with self._lock:
            self.run("VACUUM")
            self.rows(f"PRAGMA busy_timeout = {_READER_SECS * 1000}")
            was_blocked = self.value("PRAGMA wal_checkpoint(TRUNCATE)")
            self.rows(f"PRAGMA busy_timeout = {_BUSY_SECS * 1000}")
        return not was_blocked

    def copy_to(self, other: "Database") -> None:
        self._connection.backup(other._connection)

    def close(self) -> None:
        with self._lock:
            self._connection.close()


@contextmanager
def open_database(home: Home) -> Iterator[Database]:
    """The database, created or upgraded if need be."""
    home.create()
    with _explained(home):
        if not os.path.exists(home.database):
            _create(home)
    with _explained(home), closing(Database(home.database)) as db:
        version = _version(db, home)
        _verify(db, home)  # before any write, so that a damaged file stays as it is
        if version < len(STEPS):
            with _migration_lock(home):
                db.migrate()
        db.run("PRAGMA foreign_keys = ON")
        db.rows("PRAGMA secure_delete = ON")
        yield db


@contextmanager
def scratch_copy(home: Home, *, verify: bool = False) -> Iterator[Database]:
    """An in-memory copy, for commands that must change nothing."""
    with _explained(home), closing(Database(":memory:")) as copy:
        if os.path.exists(home.database):
            with closing(Database(home.database)) as db:
                _version(db, home)
                db.copy_to(copy)
        if verify:
            _verify(copy, home)
        copy.migrate()
        yield copy


def _migration_lock(home: Home) -> AbstractContextManager[object]:
    from filelock import FileLock  # slow to import, and rarely needed

    return FileLock(home.path("migrate.lock"))


def _create(home: Home) -> None:
    """The file appears whole, so an empty one can only be damage."""
    with _migration_lock(home):
        if os.path.exists(home.database):
            return
        draft = home.database + ".new"
        for leftover in (draft, draft + "-journal", home.database + "-shm"):
            remove(leftover)
        if os.path.exists(log := home.database + "-wal"):  # of a database that was moved away
            os.replace(log, log + ".old")
        with closing(Database(draft)) as db:
            db.migrate()
            db.rows("PRAGMA journal_mode = WAL")
        os.replace(draft, home.database)


def _version(db: Database, home: Home) -> int:
    version: int = db.value("PRAGMA user_version")
    if version < 1:
        raise _damaged(home, "it is empty, or not ours")
    if version > len(STEPS):
        raise CuliError(
            f"{home.database} was written by a newer release (format {version}; this one reads up "
            f"to {len(STEPS)}). Upgrade culi-learn. The file was left as it is."
        )
    return version


def _verify(db: Database, home: Home) -> None:
    if (finding := db.value("PRAGMA quick_check(1)")) != "ok":
        raise _damaged(home, " ".join(finding.split()))


def _damaged(home: Home, cause: object) -> CuliError:
    return CuliError(
        f"{home.database} is damaged ({cause}) and was left as it is. Restore it from a backup, "
        "or move it away to start again without its cards. Queued jobs are kept, and so is what "
        "you have ignored, disabled or forgotten."
    )


@contextmanager
def _explained(home: Home) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise _damaged(home, error) from error
        if isinstance(error, sqlite3.OperationalError) and code != sqlite3.SQLITE_ERROR:
            raise CuliError(
                f"{home.database} cannot be used: {error}. Check the free disk space and the "
                "folder's permissions, then run again. Queued jobs are kept."
            ) from error
        raise
