"""A fork copies its parent's history, also from a session that was disabled."""

from contextlib import suppress
from functools import lru_cache

from culi_learn.hosts.transcript import open_session, stamp_of
from culi_learn.privacy.exclusions import Exclusions
from culi_learn.signals.builder import WindowBuilder
from culi_learn.signals.window import Retraction
from culi_learn.transcripts.source import Stamp, Unreadable


def disabled_hashes(excluded: Exclusions) -> frozenset[str]:
    """The hashes by which a copy of a disabled session is known. None of its words are kept."""
    sessions = []
    for key in excluded.disabled_transcripts:
        stamp = stamp_of(key)
        if stamp is not None:
            sessions.append((key, stamp))
    return _hashes_in(tuple(sessions))


@lru_cache(maxsize=1)
def _hashes_in(sessions: tuple[tuple[str, Stamp], ...]) -> frozenset[str]:
    """The stamps are there so that a changed session is read again."""
    hashes: set[str] = set()
    for key, _ in sessions:
        builder = WindowBuilder(redact=str)
        with suppress(Unreadable, OSError), open_session(key) as reading:
            reading.read(builder.feed)
        for signal in builder.signals:
            if not isinstance(signal, Retraction):
                hashes.update(signal.hashes)
    return frozenset(hashes)
