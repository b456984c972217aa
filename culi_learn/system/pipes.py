"""Reading from a pipe whose other end may stay open for ever. Hooks use this."""

import os
import select
import sys

_CHUNK_BYTES = 2**20


def read_some(descriptor: int, seconds: float) -> bytes:
    """What has come, or b"" at the end. Raises TimeoutError, but not on Windows.

    An alarm would also ring for a process that a busy machine has kept from its waiting input.
    """
    if sys.platform != "win32":
        ready, _, _ = select.select([descriptor], [], [], seconds)
        if not ready:
            raise TimeoutError(f"nothing more came within {seconds:g} s")
    return os.read(descriptor, _CHUNK_BYTES)
