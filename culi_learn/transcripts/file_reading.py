"""Read a session's file, from where the last reading stopped."""

import copy
import math
from collections.abc import Iterable, Sequence
from typing import IO

from culi_learn.system.text import count
from culi_learn.transcripts.events import Emit, Event
from culi_learn.transcripts.file_format import FileFormat
from culi_learn.transcripts.reader import Reader, Record
from culi_learn.transcripts.records import OVERSIZED, Records, fingerprint
from culi_learn.transcripts.source import START, Bookmark, Redact

_BATCH_BYTES = 2**21
_ODD_SHAPE = (AttributeError, IndexError, KeyError, TypeError, ValueError, RecursionError)


class FileReading:
    def __init__(
        self,
        file: IO[bytes],
        key: str,
        formats: Sequence[FileFormat],
        bookmark: Bookmark,
        may_be_document: bool,
    ) -> None:
        self.was_rewritten = False
        if bookmark.position and fingerprint(file, bookmark.position) != bookmark.fingerprint:
            self.was_rewritten = True
            bookmark = START
        self._file = file
        self._key = key
        self._formats = formats
        self._may_be_document = may_be_document
        self._records = Records(file, bookmark.position)
        self._memory = copy.deepcopy(bookmark.memory or {})
        self._events: list[Event] = []
        self._has_records = False
        self._reader: Reader | None = None
        for form in formats:
            if form.reader.host == self._memory.get("host"):
                self._start(form.reader)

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
            "not valid JSON, or nested too deeply": self._records.malformed,
        }
        return [f"skipped {count(n, 'record')} ({why})" for why, n in skipped.items() if n]

    @property
    def is_unrecognised(self) -> bool:
        return self._reader is None and (self._has_records or bool(self.notes))

    def read(self, emit: Emit, until: float = math.inf) -> None:
        self._records.until_bytes = until
        records: Iterable[Record] = self._records
        if self._may_be_document and not self.position:
            document = self._records.document()
            if document is not None:
                records = [document]
        start = self.position
        hand_over_at = 0
        for record in records:
            reader = self._reader or self._recognise(record)
            if reader is None:
                continue
            try:
                reader.feed(record)
            except _ODD_SHAPE:
                continue
            # Batches keep each stage's code in the CPU's cache. The first are small, so that an
            # excluded session is stopped at its start.
            if self.position >= hand_over_at:
                self._hand_over(emit)
                hand_over_at = self.position + min(self.position - start, _BATCH_BYTES)
        self._hand_over(emit)

    def drop_open_calls(self) -> None:
        for key in ("calls", "early_results"):
            self._memory.get(key, {}).clear()

    def bookmark(self, redact: Redact) -> Bookmark:
        memory = self._memory
        if self._reader is not None:
            memory = {**self._reader.saved(redact), "host": self.host}
        return Bookmark(self.position, fingerprint(self._file, self.position), memory)

    def _recognise(self, record: Record) -> Reader | None:
        self._has_records = True
        for form in self._formats:
            if form.reader.recognises(record):
                self._start(form.reader)
                break
        return self._reader

    def _start(self, kind: type[Reader]) -> None:
        self._reader = kind(self._key, self._memory, self._events.append)
        self._records.can_skip = kind.can_skip

    def _hand_over(self, emit: Emit) -> None:
        for event in self._events:
            try:
                emit(event)
            except _ODD_SHAPE:
                continue
        self._events.clear()
