"""Read a transcript of any host, from where the last read stopped."""

import copy
import math
from collections.abc import Iterable
from typing import IO

from culi_learn.hosts.claude.reader import ClaudeReader
from culi_learn.hosts.codex.reader import CodexReader
from culi_learn.hosts.gemini.reader import GeminiReader
from culi_learn.system.text import count
from culi_learn.transcripts.events import Emit, Event
from culi_learn.transcripts.reader import Reader, Record, Redact
from culi_learn.transcripts.records import OVERSIZED, Records, Unreadable

_READERS: dict[str, type[Reader]] = {r.host: r for r in (ClaudeReader, CodexReader, GeminiReader)}
_BATCH_BYTES = 2**21
_ODD_SHAPE = (AttributeError, IndexError, KeyError, TypeError, ValueError, RecursionError)


class Transcript:
    """One read of an open file. `state` is what `saved` gave after the previous read."""

    def __init__(
        self, file: IO[bytes], path: str, offset: int = 0, state: Record | None = None
    ) -> None:
        self._path, self._records = path, Records(file, offset)
        self._state = copy.deepcopy(state) if state else {}
        self._reader: Reader | None = None
        self._events: list[Event] = []
        self._has_records = False

    @property
    def offset(self) -> int:
        return self._records.offset

    @property
    def host(self) -> str:
        return self._reader.host if self._reader else ""

    @property
    def notes(self) -> list[str]:
        skipped = {
            OVERSIZED: self._records.oversized,
            "not valid JSON, or nested too deeply": self._records.malformed,
        }
        return [f"skipped {count(n, 'record')} ({why})" for why, n in skipped.items() if n]

    def saved(self, redact: Redact) -> Record:
        if self._reader is None:
            return self._state  # nothing was read
        return {**self._reader.saved(redact), "host": self.host}

    def drop_open_calls(self) -> None:
        """Keep no command or output that still waits for its other half."""
        for key in ("calls", "early_results"):
            self._state.get(key, {}).clear()

    def read(self, emit: Emit, *, fast: bool = True) -> None:
        """Pass each new event to `emit`. `fast` skips unused lines without parsing them."""
        self.read_until(math.inf, emit, fast=fast)
        self.check_recognised()

    def read_until(self, until_bytes: float, emit: Emit, *, fast: bool = True) -> None:
        self._records.until_bytes = until_bytes
        records: Iterable[Record] = self._records
        if self._path.endswith(".json") and not self.offset:
            document = self._records.document()
            records = records if document is None else [document]
        reader, events = self._reader, self._events
        if reader is None and (known := _READERS.get(self._state.get("host", ""))):
            reader = self._start(known, events.append, fast)
        source, start, hand_over_at = self._records, self.offset, 0
        for record in records:
            if reader is None:
                self._has_records = True
                found = next((r for r in _READERS.values() if r.recognises(record)), None)
                if found is None:
                    continue
                reader = self._start(found, events.append, fast)
            try:
                reader.feed(record)
            except _ODD_SHAPE:
                continue
            # Batches keep each stage's code in the CPU's cache. The first are small, so that an
            # excluded session is stopped at its start.
            if source.offset >= hand_over_at:
                _hand_over(events, emit)
                hand_over_at = source.offset + min(source.offset - start, _BATCH_BYTES)
        _hand_over(events, emit)

    def check_recognised(self) -> None:
        if self._reader is None and (self._has_records or self.notes):
            raise Unreadable("no record in it looks like Claude Code, Codex or Gemini CLI")

    def _start(self, kind: type[Reader], emit: Emit, fast: bool) -> Reader:
        self._reader = kind(self._path, self._state, emit)
        if fast:
            self._records.can_skip = kind.can_skip
        return self._reader


def _hand_over(events: list[Event], emit: Emit) -> None:
    for event in events:
        try:
            emit(event)
        except _ODD_SHAPE:
            continue
    events.clear()
