"""A fork copies its parent's history, also from a session that was disabled."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from culi_learn.hosts.transcript import open_session, source_of
from culi_learn.privacy.exclusions import Exclusions
from culi_learn.signals.builder import WindowBuilder
from culi_learn.signals.window import Retraction
from culi_learn.transcripts.source import Busy, Stamp, Unreadable


def disabled_hashes(excluded: Exclusions, fork: str) -> frozenset[str]:
    """The hashes by which a copy of a disabled session is known. None of its words are kept."""
    sessions = []
    for key in excluded.disabled_transcripts:
        if source_of(key) is source_of(fork):  # no fork leaves its kind of store
            with _unless_unreadable():
                sessions.append((key, source_of(key).stamp(key)))
    return _hashes_in(tuple(sessions))


@contextmanager
def _unless_unreadable() -> Iterator[None]:
    """A session that is only busy must be waited for, or a copy of it would pass."""
    try:
        yield
    except Busy:
        raise
    except (Unreadable, OSError):
        pass


@lru_cache(maxsize=4)
def _hashes_in(sessions: tuple[tuple[str, Stamp], ...]) -> frozenset[str]:
    """The stamps are there so that a changed session is read again."""
    hashes: set[str] = set()
    for key, _ in sessions:
        builder = WindowBuilder(redact=str)
        with _unless_unreadable(), open_session(key) as reading:
            reading.read(builder.feed)
        for signal in builder.signals:
            if not isinstance(signal, Retraction):
                hashes.update(signal.hashes)
    return frozenset(hashes)
