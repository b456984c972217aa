"""After the last hook has gone: stop the worker and, if asked, erase the home."""

import os
from contextlib import suppress
from pathlib import Path

import psutil

from culi_learn.privacy import notes
from culi_learn.queue.lock import worker_lock
from culi_learn.system.errors import CuliError
from culi_learn.system.files import remove_tree
from culi_learn.system.home import Home, remove

_GRACE_SECS = 15
# The home may be a folder that also holds the user's own files.
_OUR_FILES = (
    "inbox/*.json* inbox/failed/*.json spool/*.json* seen/*.json* "
    "hook-commands.json ignored.txt ignored-repositories.json excluded.jsonl "
    "logs/culi.log* learn.db* cards.snapshot* config.toml worker.lock migrate.lock "
    "calls/[0-9]*.lock calls/culi-call-* calls/files-[0-9]* "
    "worker.pid paused stopped.json noticed.json installed.json spent.json report.html first-run"
).split()
_OUR_FOLDERS = ("inbox/failed", "inbox", "spool", "seen", "logs", "calls", "")


def stop_worker(home: Home) -> bool:
    """Returns whether one was running. Its jobs stay queued."""
    if not os.path.exists(home.lock):
        return False
    with worker_lock(home) as free:
        if free:
            return False
    with suppress(OSError, ValueError, psutil.NoSuchProcess):
        file = Path(home.worker_pid)
        worker = psutil.Process(int(file.read_bytes()))
        # A process that began after the file was written only shares the number.
        if worker.create_time() <= file.stat().st_mtime + 1:
            worker.terminate()
            _gone, alive = psutil.wait_procs([worker], _GRACE_SECS)
            if alive:
                worker.kill()
            return True
    raise CuliError("The hooks are removed, but a worker is just starting. Run this again.")


def erase(home: Home) -> None:
    if not os.path.exists(home.path("first-run")):
        return  # culi-learn never ran here
    notes.erase_all(home)
    drafts = [f"{pattern}.*.tmp" for pattern in _OUR_FILES]
    for pattern in [*drafts, *_OUR_FILES]:
        for file in Path(home.root).glob(pattern):
            if file.is_dir():
                remove_tree(file)
            else:
                remove(file)
    for folder in _OUR_FOLDERS:
        with suppress(OSError):
            os.rmdir(home.path(folder))
