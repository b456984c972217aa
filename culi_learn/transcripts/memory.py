"""Keep what is remembered between two readings small."""

from typing import TypeVar
from zlib import crc32

V = TypeVar("V")


def remember(table: dict[str, V], key: str, value: V, limit: int) -> None:
    """Past the limit, the oldest entry goes."""
    table[key] = value
    if len(table) > limit:
        del table[next(iter(table))]


def checksum(text: str) -> int:
    return crc32(text.encode())
