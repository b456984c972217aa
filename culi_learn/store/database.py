"""The one door to `learn.db`."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager

from culi_learn.store import copies, index_building
from culi_learn.store.arrivals import Arrivals
from culi_learn.store.calls import Calls
from culi_learn.store.cards import Cards
from culi_learn.store.checks import Checks
from culi_learn.store.connection import Connection, begin_reading
from culi_learn.store.deliveries import Deliveries
from culi_learn.store.drafts import Drafts
from culi_learn.store.evidence import EvidenceTable
from culi_learn.store.exclusions import ExclusionTable
from culi_learn.store.exports import Exports
from culi_learn.store.free_space import FreeSpace
from culi_learn.store.index import Index
from culi_learn.store.lineage import Lineage
from culi_learn.store.observations import Observations
from culi_learn.store.projects import Projects
from culi_learn.store.proposals import Proposals
from culi_learn.store.publishing import Publisher
from culi_learn.store.restoring import Restoring
from culi_learn.store.runs import Runs
from culi_learn.store.schema import STEPS
from culi_learn.store.teams import Teams
from culi_learn.store.transcripts import Transcripts
from culi_learn.store.watched import Watched
from culi_learn.store.windows import Windows
from culi_learn.system.errors import CuliError, UsageError
from culi_learn.system.home import Home, remove, rename


class Damaged(CuliError):
    pass


class Database:
    def __init__(self, sql: Connection) -> None:
        self.path = sql.path
        self._sql = sql
        self.arrivals = Arrivals(sql)
        self.calls = Calls(sql)
        self.cards = Cards(sql)
        self.checks = Checks(sql)
        self.deliveries = Deliveries(sql)
        self.drafts = Drafts(sql)
        self.evidence = EvidenceTable(sql)
        self.exclusions = ExclusionTable(sql)
        self.exports = Exports(sql)
        self.free_space = FreeSpace(sql)
        self.lineage = Lineage(sql)
        self.observations = Observations(sql)
        self.projects = Projects(sql)
        self.proposals = Proposals(sql)
        self.restoring = Restoring(sql)
        self.runs = Runs(sql)
        self.teams = Teams(sql)
        self.transcripts = Transcripts(sql)
        self.watched = Watched(sql)
        self.windows = Windows(sql)

    def transaction(self) -> AbstractContextManager[None]:
        """A write transaction, or a part of the one that this thread has open."""
        return self._sql.transaction()

    def index(self) -> Index:
        """The cards as hooks see them, made anew."""
        return Index(index_building.build(self).get)

    def copy_in_memory(self) -> "Database":
        copy = Connection(":memory:")
        with self._sql.lock:
            self._sql.sqlite.backup(copy.sqlite)
        return Database(copy)

    def close(self) -> None:
        self._sql.close()


@contextmanager
def open_database(home: Home) -> Iterator[Database]:
    """The database, created or upgraded if need be."""
    home.create()
    with _explained(home):
        if not os.path.exists(home.database):
            _create(home)
    with _explained(home), closing(Database(Connection(home.database))) as db:
        version = _version(db._sql, home)
        _verify(db._sql, home)  # before any write, so that a damaged file stays as it is
        if version < len(STEPS):
            with _migration_lock(home):
                if _version(db._sql, home) < len(STEPS):  # another may have had the lock
                    copies.keep_before_migration(db._sql)
                    migrate(db._sql)
        db._sql.run("PRAGMA foreign_keys = ON")
        db._sql.run("PRAGMA secure_delete = ON")
        with _publishing(home, db):
            yield db


@contextmanager
def _publishing(home: Home, db: Database) -> Iterator[None]:
    publisher = Publisher(home, db._sql, lambda: index_building.build(db))
    db._sql.before_commit = publisher.before_commit
    db._sql.after_commit = publisher.after_commit
    publisher.after_commit()  # the last writer may have been stopped before it
    try:
        yield
    finally:
        publisher.after_commit()  # for statements outside a transaction
        db.close()
        publisher.mark_as_current()


@contextmanager
def scratch_copy(home: Home, *, verify: bool = False) -> Iterator[Database]:
    """An in-memory copy, for commands that must change nothing."""
    with _explained(home), closing(Database(Connection(":memory:"))) as copy:
        if os.path.exists(home.database):
            with closing(begin_reading(home.database)) as stored:
                _version(stored, home)
                stored.sqlite.backup(copy._sql.sqlite)
        if verify:
            _verify(copy._sql, home)
        migrate(copy._sql)
        copy._sql.run("PRAGMA foreign_keys = ON")
        yield copy


@contextmanager
def empty_copy() -> Iterator[Database]:
    with closing(Database(Connection(":memory:"))) as db:
        migrate(db._sql)
        yield db


@contextmanager
def copy_of_file(path: str) -> Iterator[Database]:
    """An in-memory copy of a database that is not the home's. Raises ValueError for damage."""
    try:
        with closing(Database(Connection(":memory:"))) as copy:
            with closing(begin_reading(path, options="mode=ro")) as stored:
                stored.sqlite.backup(copy._sql.sqlite)
            version = copy._sql.value("PRAGMA user_version")
            if version > len(STEPS):
                raise UsageError(f"{path} was written by a newer release. Upgrade culi-learn.")
            if version < 1:
                raise UsageError(f"{path} is no culi-learn backup, but another's database.")
            migrate(copy._sql)
            yield copy
    except (sqlite3.DatabaseError, LookupError, TypeError) as error:
        raise ValueError(error) from error


def migrate(sql: Connection) -> None:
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
            rename(log, log + ".old")
        with closing(Connection(draft)) as sql:
            migrate(sql)
            sql.run("PRAGMA journal_mode = WAL")
        rename(draft, home.database)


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
    return Damaged(
        f"{home.database} is damaged ({cause}) and was left as it is. Run `culi restore FILE` with "
        f"a backup, or move it away to start again without its cards. {kept}"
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
