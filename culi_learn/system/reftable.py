"""What HEAD names in a repository that keeps its refs in git's reftable format.

Hooks use this, and they start no git. The format is in git's `technical/reftable` page.
"""

import os

_HEAD = b"HEAD"
_HEADER_BYTES = {b"REFT\1": 24, b"REFT\2": 28}
_MAX_BYTES = 1 << 18  # names are sorted, and only a few such as AUTO_MERGE come before HEAD
_REF_BLOCK = ord("r")
_SYMBOLIC = 3  # the lower kinds of record hold that many object ids


def head_in(git_dir: str) -> str:
    """Such as `refs/heads/main`. "" if it is detached, and in any doubt."""
    folder = os.path.join(git_dir, "reftable")
    try:
        names = _start_of(os.path.join(folder, "tables.list")).decode().split()
        for name in reversed(names):  # the newest table that has it counts
            target = _Table(_start_of(os.path.join(folder, name))).head()
            if target is not None:
                return target
    except (OSError, ValueError, LookupError):
        pass  # damaged, of a later version, or git is just merging the tables
    return ""


def _start_of(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read(_MAX_BYTES)


class _Table:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._at = _HEADER_BYTES[data[:5]]
        self._id_bytes = 20
        if data[24 : self._at] == b"s256":
            self._id_bytes = 32

    def head(self) -> str | None:
        """None if this table says nothing of it."""
        data = self._data
        start = 0  # the first block includes the file's header
        while data[self._at] == _REF_BLOCK:
            end = start + int.from_bytes(self._take(4)[1:])
            restarts = data[end - 2] << 8 | data[end - 1]
            records_end = end - 2 - 3 * restarts
            if records_end <= self._at:
                raise ValueError("a block with no record")
            name = b""
            while self._at < records_end:
                name, target = self._record(name)
                if self._at > records_end:
                    raise ValueError("a record past its block")
                if name == _HEAD:
                    return target.decode()
                if name > _HEAD:
                    return None
            start = end
            while not data[start]:  # padding
                start += 1
            self._at = start
        if data[self._at] not in b"iogR":  # an index, objects, logs or the footer
            raise ValueError("an unknown block")
        return None

    def _record(self, previous: bytes) -> tuple[bytes, bytes]:
        """A ref's name, and its target if it is symbolic."""
        shared = self._number()
        length, kind = divmod(self._number(), 8)
        name = previous[:shared] + self._take(length)
        self._number()  # when it was written
        if kind > _SYMBOLIC:
            raise ValueError("an unknown record")
        if kind == _SYMBOLIC:
            return name, self._take(self._number())
        self._take(kind * self._id_bytes)
        return name, b""

    def _number(self) -> int:
        value = -1
        for _ in range(10):
            byte = self._take(1)[0]
            value = (value + 1) << 7 | byte & 0x7F
            if byte < 0x80:
                return value
        raise ValueError("a number past 64 bits")

    def _take(self, count: int) -> bytes:
        self._at += count
        return self._data[self._at - count : self._at]
