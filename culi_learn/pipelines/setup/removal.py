"""After the last hook has gone: stop the worker and, if asked, erase the home."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import psutil

from culi_learn.base.errors import CuliError
from culi_learn.base.home import Home
from culi_learn.queue.lock import worker_lock

_GRACE_SECS = 15
# The home may be a folder that also holds the user's own files.
_OUR_NAMES = (
    "inbox spool sessions logs calls learn.db* config.toml *.lock worker.pid first-run paused "
    "stopped.json noticed.json installed.json spent.json report.html"
).split()


def stop_worker(home: Home) -> bool:
    """Returns whether one was running. Its jobs stay queued."""
    if not os.path.exists(home.lock):
        return False
    with worker_lock(home) as free:
        if free:
            return False
    with suppress(OSError, ValueError, psutil.NoSuchProcess):
        file = Path(home.worker_pid)
        worker = psutil.Process(int(file.read_text()))
        # A process that began after the file was written only shares the number.
        if worker.create_time() <= file.stat().st_mtime + 1:
            worker.terminate()
            if psutil.wait_procs([worker], _GRACE_SECS)[1]:
                worker.kill()
            return True
    raise CuliError("The hooks are removed, but a worker is just starting. Run this again.")


def erase(home: Home) -> None:
    for path in (path for name in _OUR_NAMES for path in Path(home.root).glob(name)):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
    with suppress(OSError):
        os.rmdir(home.root)
