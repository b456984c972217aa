"""The stored state, as commands that only report see it."""

from collections.abc import Iterator
from contextlib import contextmanager

from culi_learn.base.home import Home
from culi_learn.queue import spool
from culi_learn.store.database import Database, scratch_copy


@contextmanager
def snapshot(home: Home) -> Iterator[Database]:
    """A copy of the database with the spool laid over it."""
    with scratch_copy(home) as db:
        spool.apply(home, db)
        yield db
