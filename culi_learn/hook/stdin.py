"""Read the payload from a stdin that the host may never close."""

import _signal  # type: ignore[import-not-found]  # `signal` would import `enum`
import os
import sys

from culi_learn.system import quick_json

MAX_PAYLOAD_BYTES = 16_000_000
_FIRST_BYTE_SECS = 60  # a busy host can be slow to begin, and its job must not be lost
_NEXT_BYTE_SECS = 3
_CHUNK_BYTES = 2**20


def read_payload() -> object:
    """Returns as soon as one whole JSON object has come."""
    _give_up_after(_FIRST_BYTE_SECS)
    try:
        return _read()
    finally:
        _give_up_after(0)


def _read() -> object:
    data = bytearray()
    while chunk := os.read(0, _CHUNK_BYTES):
        _give_up_after(_NEXT_BYTE_SECS)
        data += chunk
        if len(data) > MAX_PAYLOAD_BYTES:
            raise ValueError("the payload is over 16 MB")
        if chunk.rstrip().endswith(b"}"):
            try:
                return quick_json.loads(bytes(data))
            except ValueError:
                continue  # that brace was not the last
    return quick_json.loads(bytes(data))


def _give_up_after(seconds: int) -> None:
    """0 lifts the deadline."""
    if sys.platform != "win32":
        _signal.signal(_signal.SIGALRM, _give_up)
        _signal.alarm(seconds)


def _give_up(number: int, frame: object) -> None:
    raise TimeoutError("no whole payload came on stdin")
