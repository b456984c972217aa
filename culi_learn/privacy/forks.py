"""A fork copies its parent's history, also from a session that was disabled."""

import os
from contextlib import suppress
from functools import lru_cache

from culi_learn.hosts.discovery import current_path
from culi_learn.hosts.transcript import Transcript
from culi_learn.privacy.exclusions import Exclusions
from culi_learn.queue.cursors import file_stamp
from culi_learn.signals.builder import WindowBuilder
from culi_learn.signals.window import Retraction
from culi_learn.transcripts.records import Unreadable, open_transcript


def disabled_hashes(excluded: Exclusions) -> frozenset[str]:
    """The hashes by which a copy of a disabled session is known. None of its words are kept."""
    files = []
    for path in map(current_path, excluded.disabled_transcripts):
        with suppress(OSError):
            files.append((path, file_stamp(os.stat(path))))
    return _hashes_in(tuple(files))


@lru_cache(maxsize=1)
def _hashes_in(files: tuple[tuple[str, str], ...]) -> frozenset[str]:
    hashes: set[str] = set()
    for path, _ in files:
        builder = WindowBuilder(redact=str)
        with suppress(Unreadable, OSError), open_transcript(path) as file:
            Transcript(file, path).read(builder.feed)
        for signal in builder.signals:
            if not isinstance(signal, Retraction):
                hashes.update(signal.hashes)
    return frozenset(hashes)
