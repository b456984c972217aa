"""The name of the folder in which Claude Code keeps a project's sessions and memory."""

import re
import string
import struct
from unicodedata import normalize

from culi_learn.system.paths import plain

_MAX_SLUG_CHARS = 200
_BASE_36 = string.digits + string.ascii_lowercase


def slug_of(root: str) -> str:
    """The client counts UTF-16 units, so an emoji gives two dashes."""
    data = normalize("NFC", plain(root)).encode("utf-16-le", "surrogatepass")
    units = [unit for (unit,) in struct.iter_unpack("<H", data)]
    slug = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(slug) <= _MAX_SLUG_CHARS:
        return slug
    return f"{slug[:_MAX_SLUG_CHARS]}-{_hash(units)}"


def _hash(units: list[int]) -> str:
    """Java's hash of a string, without its sign."""
    value = 0
    for unit in units:
        value = (value * 31 + unit) % 2**32
    value = min(value, 2**32 - value)
    digits = ""
    while value:
        value, digit = divmod(value, 36)
        digits = _BASE_36[digit] + digits
    return digits or "0"
