"""The stored state, with what hooks have noted since the last run."""

from collections.abc import Iterator
from contextlib import contextmanager

from culi_learn.base.home import Home
from culi_learn.queue import spool
from culi_learn.store.database import Database, open_database, scratch_copy


@contextmanager
def snapshot(home: Home) -> Iterator[Database]:
    """A copy of the database with the spool laid over it."""
    with scratch_copy(home) as db:
        spool.apply(home, db)
        yield db


@contextmanager
def editable(home: Home) -> Iterator[Database]:
    with open_database(home) as db:
        spool.absorb(home, db)
        yield db
