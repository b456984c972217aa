"""A paid step that has failed rests for a day, or every run would pay for the same failure."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from culi_learn.cards.clock import DAY_SECS
from culi_learn.llm.metered import CallFailed
from culi_learn.store.connection import Entry


def has_just_failed(failed_at: Entry[float]) -> bool:
    return abs(time.time() - failed_at.get()) < DAY_SECS


@contextmanager
def noting_failure(failed_at: Entry[float]) -> Iterator[None]:
    try:
        yield
    except CallFailed:
        failed_at.set(time.time())
        raise
