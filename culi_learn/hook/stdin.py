"""Read the payload from a stdin that the host may never close."""

import os

from culi_learn.system import alarm, quick_json

MAX_PAYLOAD_BYTES = 16_000_000
_FIRST_BYTE_SECS = 60  # a busy host can be slow to begin, and its job must not be lost
_NEXT_BYTE_SECS = 3
_CHUNK_BYTES = 2**20
_TOO_LATE = "no whole payload came on stdin"


def read_payload() -> object:
    """Returns as soon as one whole JSON object has come."""
    alarm.time_out_after(_FIRST_BYTE_SECS, _TOO_LATE)
    try:
        return _read()
    finally:
        alarm.cancel()


def _read() -> object:
    data = bytearray()
    while chunk := os.read(0, _CHUNK_BYTES):
        alarm.time_out_after(_NEXT_BYTE_SECS, _TOO_LATE)
        data += chunk
        if len(data) > MAX_PAYLOAD_BYTES:
            raise ValueError("the payload is over 16 MB")
        if chunk.rstrip().endswith(b"}"):
            try:
                return quick_json.loads(bytes(data))
            except ValueError:
                continue  # that brace was not the last
    return quick_json.loads(bytes(data))
