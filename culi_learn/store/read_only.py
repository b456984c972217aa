"""The slow way to the index, for a hook with no current snapshot. It never waits or writes."""

import sqlite3
from contextlib import closing

from culi_learn.store.connection import Connection, begin_reading
from culi_learn.store.database import Database, migrate
from culi_learn.store.index import Index
from culi_learn.store.schema import STEPS

_BUSY_SECS = 0.1  # readers of a WAL database are shut out only for the instant in which it closes


class Unreadable(Exception):
    """Its text says why, for the person."""


class Busy(Unreadable):
    pass


def read_index(path: str) -> Index:
    try:
        with closing(begin_reading(path, options="mode=ro", wait_secs=_BUSY_SECS)) as stored:
            version = stored.value("PRAGMA user_version")
            if version > len(STEPS):
                raise Unreadable("the database is from a newer release")
            if version < 1:
                raise Unreadable("the database is damaged")
            if version == len(STEPS):
                return Database(stored).index()
            with closing(Connection(":memory:")) as copy:
                stored.sqlite.backup(copy.sqlite)
                migrate(copy)
                return Database(copy).index()
    except sqlite3.DatabaseError as error:
        if "locked" in str(error):
            raise Busy from error
        raise Unreadable(f"the database cannot be read ({error})") from error
