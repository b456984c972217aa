"""The worker's lock. The OS holds it, so a dead worker's is free and a slow one's is safe."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from culi_learn.system.home import Home


@contextmanager
def worker_lock(home: Home) -> Iterator[bool]:
    """Yield whether this process got the lock. It never waits."""
    lock = FileLock(home.lock)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()
