"""The one door to `learn.db`."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager

from culi_learn.store.calls import Calls
from culi_learn.store.cards import Cards
from culi_learn.store.connection import Connection
from culi_learn.store.deliveries import Deliveries
from culi_learn.store.drafts import Drafts
from culi_learn.store.evidence import EvidenceTable
from culi_learn.store.exclusions import ExclusionTable
from culi_learn.store.exports import Exports
from culi_learn.store.free_space import FreeSpace
from culi_learn.store.guards import Guards
from culi_learn.store.lookup import Lookup
from culi_learn.store.observations import Observations
from culi_learn.store.projects import Projects
from culi_learn.store.runs import Runs
from culi_learn.store.schema import STEPS
from culi_learn.store.transcripts import Transcripts
from culi_learn.store.watched import Watched
from culi_learn.store.windows import Windows
from culi_learn.system.errors import CuliError
from culi_learn.system.home import Home, remove


class Database:
    def __init__(self, path: str) -> None:
        self.path = path
        self._sql = sql = Connection(path)
        self.calls = Calls(sql)
        self.cards = Cards(sql)
        self.deliveries = Deliveries(sql)
        self.drafts = Drafts(sql)
        self.evidence = EvidenceTable(sql)
        self.exclusions = ExclusionTable(sql)
        self.exports = Exports(sql)
        self.free_space = FreeSpace(sql)
        self.guards = Guards(sql)
        self.lookup = Lookup(sql.rows)
        self.observations = Observations(sql)
        self.projects = Projects(sql)
        self.runs = Runs(sql)
        self.transcripts = Transcripts(sql)
        self.watched = Watched(sql)
        self.windows = Windows(sql)

    def transaction(self) -> AbstractContextManager[None]:
        """A write transaction, or a part of the one that this thread has open."""
        return self._sql.transaction()

    def close(self) -> None:
        self._sql.close()


@contextmanager
def open_database(home: Home) -> Iterator[Database]:
    """The database, created or upgraded if need be."""
    home.create()
    with _explained(home):
        if not os.path.exists(home.database):
            _create(home)
    with _explained(home), closing(Database(home.database)) as db:
        version = _version(db._sql, home)
        _verify(db._sql, home)  # before any write, so that a damaged file stays as it is
        if version < len(STEPS):
            with _migration_lock(home):
                _migrate(db._sql)
        db._sql.run("PRAGMA foreign_keys = ON")
        db._sql.run("PRAGMA secure_delete = ON")
        yield db


@contextmanager
def scratch_copy(home: Home, *, verify: bool = False) -> Iterator[Database]:
    """An in-memory copy, for commands that must change nothing."""
    with _explained(home), closing(Database(":memory:")) as copy:
        if os.path.exists(home.database):
            with closing(Connection(home.database)) as stored:
                _version(stored, home)
                stored.sqlite.backup(copy._sql.sqlite)
        if verify:
            _verify(copy._sql, home)
        _migrate(copy._sql)
        copy._sql.run("PRAGMA foreign_keys = ON")
        yield copy


def _migrate(sql: Connection) -> None:
    for done in range(sql.value("PRAGMA user_version"), len(STEPS)):
        sql.sqlite.executescript(
            f"BEGIN IMMEDIATE; {STEPS[done]}; PRAGMA user_version = {done + 1}; COMMIT"
        )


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
        log = home.database + "-wal"
        if os.path.exists(log):  # of a database that was moved away
            os.replace(log, log + ".old")
        with closing(Connection(draft)) as sql:
            _migrate(sql)
            sql.run("PRAGMA journal_mode = WAL")
        os.replace(draft, home.database)


def _version(sql: Connection, home: Home) -> int:
    version: int = sql.value("PRAGMA user_version")
    if version < 1:
        raise _damaged(home, "it is empty, or not ours")
    if version > len(STEPS):
        raise CuliError(
            f"{home.database} was written by a newer release (format {version}; this one reads up "
            f"to {len(STEPS)}). Upgrade culi-learn. The file was left as it is."
        )
    return version


def _verify(sql: Connection, home: Home) -> None:
    finding = sql.value("PRAGMA quick_check(1)")
    if finding != "ok":
        raise _damaged(home, " ".join(finding.split()))


def _damaged(home: Home, cause: object) -> CuliError:
    kept = "Queued jobs are kept, and so is what you have ignored, disabled or forgotten."
    if not os.path.exists(home.excluded):  # only an earlier release has had it open
        kept = "Queued jobs are kept. If you move it, `culi ignore` your folders again at once."
    return CuliError(
        f"{home.database} is damaged ({cause}) and was left as it is. Restore it from a backup, "
        f"or move it away to start again without its cards. {kept}"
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
