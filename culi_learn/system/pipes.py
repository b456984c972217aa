"""Reading from a pipe whose other end may stay open for ever. Hooks use this."""

import os
import sys

_CHUNK_BYTES = 2**20
_FIRST_PAUSE_SECS = 0.0002
_LONGEST_PAUSE_SECS = 0.02


def read_some(descriptor: int, seconds: float) -> bytes:
    """What has come, or b"" at the end. Raises TimeoutError.

    An alarm would also ring for a process that a busy machine has kept from its waiting input.
    """
    if not _is_ready_within(descriptor, seconds):
        raise TimeoutError(f"nothing more came within {seconds:g} s")
    return os.read(descriptor, _CHUNK_BYTES)


if sys.platform == "win32":
    import _winapi
    import msvcrt
    import time

    def _is_ready_within(descriptor: int, seconds: float) -> bool:
        """`select` takes only sockets here, and a thread that reads would block closing."""
        deadline = time.monotonic() + seconds
        pause = _FIRST_PAUSE_SECS
        while True:
            is_late = time.monotonic() >= deadline
            try:
                if _winapi.PeekNamedPipe(msvcrt.get_osfhandle(descriptor))[0]:
                    return True
            except OSError:  # it has ended, or is a file
                return True
            if is_late:
                return False
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECS)

else:
    import select

    def _is_ready_within(descriptor: int, seconds: float) -> bool:
        ready, _, _ = select.select([descriptor], [], [], seconds)
        return bool(ready)
