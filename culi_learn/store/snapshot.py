"""The index as a file, so that a hook needs neither SQLite nor room on the disk.

    header    one line: this format, the cards' revision, the number of buckets, the file's size
    table     where each bucket starts, and where the last one ends
    values    JSON
    buckets   JSON: for each of its keys, where the value starts and ends

A hook reads only the few values that it asks for, so its time does not grow with the cards.
But where an open file cannot be replaced, it reads all of it and lets go.
The file is *current* while it has the database's own time of modification. So a database that was
restored, damaged or changed by another program is noticed without being opened.
"""

from __future__ import annotations

import io
import os

from culi_learn.system import quick_json
from culi_learn.system.home import OPEN_FILES_ARE_HELD, write_atomic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FORMAT = b"culi-snapshot-4"  # change this with the index's keys or rows
_HEADER_BYTES = 80
_OFFSET_BYTES = 4
_KEYS_IN_A_BUCKET = 4
_PRIME = 2_147_483_629


class Unusable(Exception):
    """The file is missing, damaged or of another format."""


class Snapshot:
    """It stays the same while it is open, since a new one comes by rename."""

    def __init__(self, path: str, *, is_brief: bool = False) -> None:
        """`is_brief` says that it will be closed at once."""
        try:
            self._file: io.FileIO | io.BytesIO = open(path, "rb", buffering=0)  # noqa: SIM115
        except OSError as error:
            raise Unusable from error
        try:
            status = os.fstat(self._file.fileno())
            if OPEN_FILES_ARE_HELD and not is_brief:
                with self._file as file:
                    self._file = io.BytesIO(file.read())
            name, revision, buckets, size = self._read(0, _HEADER_BYTES).split()
            if name != _FORMAT or int(size) != status.st_size:
                raise ValueError("not a whole snapshot")
            self.revision = int(revision)
            self._buckets = int(buckets)
        except (OSError, ValueError) as error:
            self.close()
            raise Unusable from error
        self.modified_ns = status.st_mtime_ns

    def get(self, key: str) -> Any:
        try:
            entry = _HEADER_BYTES + _bucket_of(key, self._buckets) * _OFFSET_BYTES
            ends = self._read(entry, entry + 2 * _OFFSET_BYTES)
            start = int.from_bytes(ends[:_OFFSET_BYTES])
            end = int.from_bytes(ends[_OFFSET_BYTES:])
            bucket = quick_json.loads(self._read(start, end))
            if key not in bucket:
                return None
            return quick_json.loads(self._read(*bucket[key]))
        except (OSError, ValueError, TypeError) as error:
            raise Unusable from error

    def close(self) -> None:
        self._file.close()

    def _read(self, start: int, end: int) -> bytes:
        self._file.seek(start)
        return self._file.read(end - start)


def write(path: str, values: dict[str, Any], revision: int) -> None:
    buckets: list[dict[str, list[int]]] = [{} for _ in range(len(values) // _KEYS_IN_A_BUCKET + 1)]
    body_start = _HEADER_BYTES + (len(buckets) + 1) * _OFFSET_BYTES
    body = bytearray()
    for key, value in values.items():
        start = body_start + len(body)
        body += quick_json.dumps(value)
        buckets[_bucket_of(key, len(buckets))][key] = [start, body_start + len(body)]
    table = bytearray()
    for bucket in buckets:
        table += (body_start + len(body)).to_bytes(_OFFSET_BYTES)
        body += quick_json.dumps(bucket)
    size = body_start + len(body)
    table += size.to_bytes(_OFFSET_BYTES)
    header = b"%s %d %d %d" % (_FORMAT, revision, len(buckets), size)
    write_atomic(path, header.ljust(_HEADER_BYTES - 1) + b"\n" + table + body)


def _bucket_of(key: str, buckets: int) -> int:
    return int.from_bytes(key.encode(errors="replace")) % _PRIME % buckets
