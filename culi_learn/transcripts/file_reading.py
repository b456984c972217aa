"""Read a session's file, from where the last reading stopped."""

import copy
import math
from collections.abc import Sequence
from typing import IO, Any

from culi_learn.system.text import count
from culi_learn.transcripts.events import Emit, Event
from culi_learn.transcripts.machine_text import MachineText
from culi_learn.transcripts.reader import Reader
from culi_learn.transcripts.records import MALFORMED, OVERSIZED, Parsed, Records, fingerprint
from culi_learn.transcripts.source import START, Bookmark, Redact

# What a record of the right types can still cause, such as arguments that are not JSON.
ODD_VALUE = (AttributeError, IndexError, KeyError, TypeError, ValueError, RecursionError)
_SHORT_LINE_BYTES = 1024


class FileReading:
    """The first record that one of the readers recognises decides whose the file is."""

    def __init__(
        self,
        file: IO[bytes],
        key: str,
        bookmark: Bookmark,
        *,
        readers: Sequence[type[Reader[Any]]],
        machine_text: MachineText,
        may_be_document: bool,
    ) -> None:
        self.was_rewritten = False
        if bookmark.position and fingerprint(file, bookmark.position) != bookmark.fingerprint:
            self.was_rewritten = True
            bookmark = _after_rewrite(bookmark, readers)
        self._file = file
        self._key = key
        self._readers = readers
        self._machine_text = machine_text
        self._may_be_document = may_be_document
        self._records = Records(file, bookmark.position)
        self._memory = copy.deepcopy(bookmark.memory or {})
        self._events: list[Event] = []
        self._has_records = False
        self._reader: Reader[Any] | None = None
        for kind in readers:
            if kind.host == self._memory.get("host"):
                self._start(kind)

    @property
    def host(self) -> str:
        if self._reader is None:
            return ""
        return self._reader.host

    @property
    def position(self) -> int:
        return self._records.offset

    @property
    def notes(self) -> list[str]:
        skipped = {
            OVERSIZED: self._records.oversized,
            MALFORMED: self._records.malformed,
        }
        return [f"skipped {count(n, 'record')} ({why})" for why, n in skipped.items() if n]

    @property
    def is_unrecognised(self) -> bool:
        return self._reader is None and (self._has_records or bool(self.notes))

    def read(self, emit: Emit, until: float = math.inf) -> None:
        if self._may_be_document and not self.position:
            document = self._records.document()
            if document is not None:
                self._feed(self._recognised([document]), emit)
                return
        for block in self._records.blocks(until):
            if self._reader is None:
                records = self._recognised(self._records.parse(block))
            else:
                records = self._records.decode(block, self._reader.shape)
            self._feed(records, emit)
        if self._reader is not None:
            self._reader.pause()
            self._feed([], emit)

    def drop_open_calls(self) -> None:
        if self._reader is not None:
            self._reader.drop_open_calls()

    def bookmark(self, redact: Redact) -> Bookmark:
        memory = self._memory
        if self._reader is not None:
            memory = {**self._reader.saved(redact), "host": self.host}
        position = self.position
        if self._reader is not None and self._reader.overwritten_last_line and position:
            position = self._before_a_last_line(self._reader.overwritten_last_line)
        return Bookmark(position, fingerprint(self._file, position), memory)

    def _before_a_last_line(self, opening: bytes) -> int:
        """The position, or that of the last line read, if it is a short one that starts so."""
        start = max(0, self.position - _SHORT_LINE_BYTES)
        self._file.seek(start)
        tail = self._file.read(self.position - start)
        line_start = tail.rfind(b"\n", 0, -1) + 1
        if line_start and tail.startswith(opening, line_start):
            return start + line_start
        return self.position

    def _recognised(self, objects: list[Parsed]) -> list[Any]:
        """The typed records, from the first that a reader knows."""
        records = []
        for parsed in objects:
            self._has_records = True
            for kind in self._readers:
                if self._reader is None and kind.recognises(parsed):
                    self._start(kind)
            if self._reader is not None:
                records.append(self._reader.shape.fit(parsed))
        return records

    def _start(self, kind: type[Reader[Any]]) -> None:
        self._reader = kind(self._key, self._memory, self._events.append, self._machine_text)

    def _feed(self, records: list[Any], emit: Emit) -> None:
        """One stage after the other, which keeps each stage's code in the CPU's cache."""
        if self._reader is None:
            return
        feed = self._reader.feed
        for record in records:
            try:
                feed(record)
            except ODD_VALUE:
                continue
        for event in self._events:
            try:
                emit(event)
            except ODD_VALUE:
                continue
        self._events.clear()


def _after_rewrite(bookmark: Bookmark, readers: Sequence[type[Reader[Any]]]) -> Bookmark:
    memory = bookmark.memory or {}
    for kind in readers:
        if kind.host == memory.get("host"):
            return Bookmark(memory=kind.after_rewrite(memory))
    return START
