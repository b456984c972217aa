"""JSON for hooks: the C half of `json`. Its Python half would take a quarter of their time."""

from __future__ import annotations

import _json

from culi_learn.system.home import read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Defaults:
    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(data: bytes) -> Any:
    try:
        text = data.decode().strip("\ufeff \t\r\n")  # PowerShell adds a byte-order mark
        value, end = _json.make_scanner(_Defaults)(text, 0)  # type: ignore[arg-type]
        if end == len(text):
            return value
    except Exception:
        pass
    import json  # only it can say what is wrong

    try:
        return json.loads(data)
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None


def read(path: str) -> dict[str, Any]:
    """One of our own small files. One that is gone or damaged counts as empty."""
    try:
        value = loads(read_bytes(path))
    except (OSError, ValueError):
        return {}
    if isinstance(value, dict):
        return value
    return {}


def dumps(value: object) -> bytes:
    escape = _json.encode_basestring_ascii
    # These are the defaults of `json.dumps`, with `str` for other types and no check for cycles.
    encode = _json.make_encoder(None, str, escape, None, ": ", ", ", False, False, True)
    return "".join(encode(value, 0)).encode()
