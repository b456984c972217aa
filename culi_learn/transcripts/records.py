"""JSON records from a file's bytes, in bounded memory."""

import hashlib
import io
import json
from collections.abc import Iterator
from typing import IO, Any

import msgspec
import orjson

from culi_learn.transcripts.shapes import Shape
from culi_learn.transcripts.source import Unreadable

Parsed = dict[str, Any]
Block = bytes | memoryview  # whole lines

MAX_RECORD_BYTES = 64 * 2**20
MAX_RECORD_VALUES = 2_000_000  # each takes far more memory than its bytes
OVERSIZED = "over 64 MB or two million values"
MALFORMED = "not valid JSON, or nested too deeply"
_BLOCK_BYTES = 2**18  # its records stay in the CPU's cache until they are used
_LONG_LINE_BYTES = 2**21  # a block and this much more cannot pass either limit
_FINGERPRINT_BYTES = 4096
_REFUSED = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


def fingerprint(file: IO[bytes], offset: int) -> str:
    """A hash of the first and last bytes before `offset`."""
    size = min(offset, _FINGERPRINT_BYTES)
    hashed = hashlib.sha256()
    for start in (0, offset - size):
        file.seek(start)
        hashed.update(file.read(size))
    return hashed.hexdigest()[:24]


class Records:
    """`offset` always stands after the last whole line that was handed out."""

    def __init__(self, file: IO[bytes], offset: int) -> None:
        self._file = file
        self.offset = offset
        self.oversized = 0
        self.malformed = 0

    def document(self) -> Parsed | None:
        """The whole file as one object, if that is what it holds."""
        self._file.seek(0)
        data = self._file.read(MAX_RECORD_BYTES + 1)
        if len(data) > MAX_RECORD_BYTES or _has_too_many_values(data):
            raise Unreadable(f"it is one record of {OVERSIZED}")
        objects = _objects_in(data)
        if not objects or len(objects) > 1:
            return None
        self.offset = len(data)
        return objects[0]

    def blocks(self, until: float) -> Iterator[Block]:
        """The lines that start before `until`, many at a time.

        The first blocks are small, so that an excluded session is stopped at its start.
        """
        start = self.offset
        self._file.seek(start)
        while self.offset < until:
            size = int(min(self.offset - start, _BLOCK_BYTES, until - self.offset - 1))
            data = self._file.read(size)
            end = data.rfind(b"\n") + 1
            if end:
                self.offset += end
                yield memoryview(data)[:end]
            line = self._completed(data[end:])
            if line is None:
                return
            self.offset += len(line)
            yield line

    def parse(self, block: Block) -> list[Parsed]:
        """For a block whose host is not known yet."""
        parsed = []
        for line in io.BytesIO(block):
            parsed += self._parse_line(line)
        return parsed

    def decode(self, block: Block, shape: Shape[Any]) -> list[Any]:
        try:
            return shape.decoder.decode_lines(block)
        except _REFUSED:
            return self._decode_each_line(block, shape)

    def _decode_each_line(self, block: Block, shape: Shape[Any]) -> list[Any]:
        records = []
        for line in io.BytesIO(block):
            try:
                records.append(shape.decoder.decode(line))
            except _REFUSED:
                records += map(shape.fit, self._parse_line(line))
        return records

    def _parse_line(self, line: bytes) -> list[Parsed]:
        objects = _objects_in(line)
        if objects is None:
            self.malformed += 1
            return []
        return objects

    def _completed(self, start: bytes) -> bytes | None:
        """The line that begins with these bytes. None at the file's end."""
        line = start + self._file.readline(_LONG_LINE_BYTES)
        if len(line) >= _LONG_LINE_BYTES and not line.endswith(b"\n"):
            line = self._long_line(len(line))
            if not line:
                return b""
        if line.endswith(b"\n"):
            return line
        if not line or _objects_in(line) is None:  # the host may still be writing it
            return None
        return line

    def _long_line(self, size: int) -> bytes:
        """Measure the rest of a line before holding it. One past a limit is skipped, giving b""."""
        while chunk := self._file.readline(_LONG_LINE_BYTES):
            size += len(chunk)
            if chunk.endswith(b"\n"):
                break
        if size <= MAX_RECORD_BYTES:
            self._file.seek(self.offset)
            line = self._file.read(size)
            if not _has_too_many_values(line):
                return line
        self.offset += size
        self.oversized += 1
        return b""


def _has_too_many_values(data: bytes) -> bool:
    return any(data.count(sign) > MAX_RECORD_VALUES for sign in (b",", b"[", b"{"))


def _objects_in(data: bytes) -> list[Parsed] | None:
    """None if it holds anything but JSON objects."""
    try:
        value = orjson.loads(data)
    except orjson.JSONDecodeError:
        return _salvage(data)
    if isinstance(value, dict):
        return [value]
    return None


def _salvage(data: bytes) -> list[Parsed] | None:
    """Objects from what orjson refuses: several on a line, bad UTF-8, half a surrogate pair."""
    text = data.decode("utf-8-sig", "replace").strip()
    decoder = json.JSONDecoder()
    objects = []
    position = 0
    try:
        while position < len(text):
            value, position = decoder.raw_decode(text, position)
            if not isinstance(value, dict):
                return None
            mended = json.dumps(value, ensure_ascii=False).encode("utf-8", "replace")
            objects.append(orjson.loads(mended))
            while text[position : position + 1].isspace():
                position += 1
    except (ValueError, RecursionError):
        return None
    return objects
