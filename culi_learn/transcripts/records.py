"""JSON records from a transcript's bytes, in bounded memory."""

import hashlib
import json
import math
import os
import re
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, cast

import orjson

from culi_learn.transcripts.reader import Record
from culi_learn.transcripts.source import NotAFile as NotAFile
from culi_learn.transcripts.source import Unreadable as Unreadable

MAX_RECORD_BYTES = 64 * 2**20
MAX_RECORD_VALUES = 2_000_000  # each takes far more memory than its bytes
OVERSIZED = "over 64 MB or two million values"
_CHUNK_BYTES = 2**22
_WORTH_SKIPPING_BYTES = 1200  # a shorter line is parsed as fast as it is recognised
_FINGERPRINT_BYTES = 4096
_NEWLINE = ord("\n")
_GLUED = re.compile(rb"\}\{")  # two records can share a line, and the second may matter


@contextmanager
def open_transcript(path: str) -> Iterator[IO[bytes]]:
    """Open a transcript, plain or compressed. Offsets count unpacked bytes."""
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise NotAFile("it is not a regular file")
    if not path.endswith(".zst"):
        with open(path, "rb", buffering=2**18) as file:
            yield file
        return
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.open(path, "rb") as unpacked:
            yield cast(IO[bytes], unpacked)
    except (zstd.ZstdError, EOFError) as error:
        raise Unreadable(f"its compression is damaged: {error}") from error


def fingerprint(file: IO[bytes], offset: int) -> str:
    """A hash of the first and last bytes before `offset`."""
    size = min(offset, _FINGERPRINT_BYTES)
    hashed = hashlib.sha256()
    for start in (0, offset - size):
        file.seek(start)
        hashed.update(file.read(size))
    return hashed.hexdigest()[:24]


class Records:
    """Iterates from `offset`, which always stands after the last whole line."""

    def __init__(self, file: IO[bytes], offset: int) -> None:
        self._file = file
        self.offset = offset
        self.can_skip: Callable[[bytes], bool] = lambda line: False
        self.until_bytes = math.inf  # no line that starts here or later is read
        self.oversized = 0
        self.malformed = 0

    def document(self) -> Record | None:
        """The whole file as one object, if that is what it holds."""
        self._file.seek(0)
        data = self._file.read(MAX_RECORD_BYTES + 1)
        if len(data) > MAX_RECORD_BYTES or _has_too_many_values(data):
            raise Unreadable(f"it is one record of {OVERSIZED}")
        values = _salvage(data)
        if not values or len(values) > 1:
            return None
        self.offset = len(data)
        return values[0]

    def __iter__(self) -> Iterator[Record]:
        self._file.seek(self.offset)
        readline, loads, glued = self._file.readline, orjson.loads, _GLUED.search
        while self.offset < self.until_bytes and (line := readline(_CHUNK_BYTES)):
            if line[-1] == _NEWLINE:
                if len(line) > _WORTH_SKIPPING_BYTES and self.can_skip(line) and not glued(line):
                    self.offset += len(line)
                    continue
            elif len(line) == _CHUNK_BYTES and not (line := self._long_line()):
                continue
            try:
                record = loads(line)
            except orjson.JSONDecodeError:
                record = None
            if type(record) is dict:
                self.offset += len(line)
                yield record
                continue
            salvaged = _salvage(line)
            if salvaged is None and line[-1] != _NEWLINE:
                return  # the host is still writing it
            self.offset += len(line)
            self.malformed += salvaged is None
            yield from salvaged or ()

    def _long_line(self) -> bytes:
        """Measure a long line before holding it. One past the limit is skipped, giving b""."""
        size, chunk = _CHUNK_BYTES, b""
        while not chunk.endswith(b"\n") and (chunk := self._file.readline(_CHUNK_BYTES)):
            size += len(chunk)
        if size <= MAX_RECORD_BYTES:
            self._file.seek(self.offset)
            if not _has_too_many_values(line := self._file.read(size)):
                return line
        self.offset += size
        self.oversized += 1
        return b""


def _has_too_many_values(data: bytes) -> bool:
    return max(map(data.count, (b",", b"[", b"{"))) > MAX_RECORD_VALUES


def _salvage(data: bytes) -> list[Record] | None:
    """Objects from what orjson refuses: several on a line, bad UTF-8, half a surrogate pair."""
    text, decoder = data.decode("utf-8-sig", "replace").strip(), json.JSONDecoder()
    records, position = [], 0
    try:
        while position < len(text):
            value, position = decoder.raw_decode(text, position)
            if not isinstance(value, dict):
                return None
            records.append(
                orjson.loads(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))
            )
            while text[position : position + 1].isspace():
                position += 1
    except (ValueError, RecursionError):
        return None
    return records
