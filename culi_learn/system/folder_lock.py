"""Take turns with the hooks of parallel tool calls. `filelock` is too slow to import in them."""

import os
import sys
import time

_TRIES = 100
_PAUSE_SECS = 0.005


def hold_until_exit(folder: str) -> None:
    """It gives up soon, since the agent must not wait for a stuck process."""
    try:
        descriptor = _open(folder)
        for _ in range(_TRIES):
            if _lock(descriptor):
                return
            time.sleep(_PAUSE_SECS)
    except OSError:  # there is no such folder, or its file system has no locks
        return


if sys.platform == "win32":
    import msvcrt

    def _open(folder: str) -> int:
        """Only a file can be locked here."""
        return os.open(folder + ".lock", os.O_RDWR | os.O_CREAT)

    def _lock(descriptor: int) -> bool:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except OSError:
            return False
        return True

else:

    def _open(folder: str) -> int:
        return os.open(folder, os.O_RDONLY)

    def _lock(descriptor: int) -> bool:
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True
