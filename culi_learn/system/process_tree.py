"""Set a process apart, and find and end everything that descends from it, and nothing else."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from typing import Any

import psutil

GRACE_SECS = 2
KILL_SECS = 3
_POLL_SECS = 0.02


def own_group(*, windowless: bool = False) -> dict[str, Any]:
    """Options for `Popen` that put a process out of reach of a signal to our group."""
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP
        if windowless:
            flags |= subprocess.CREATE_NO_WINDOW
        return {"creationflags": flags}
    return {"start_new_session": True}


class Descendants:
    """Remembers each one that it has seen, since an orphan cannot be traced to its parent.

    psutil knows a process by its id and start time, so a reused id is never signalled.
    """

    def __init__(self, ancestor: int) -> None:
        self._ancestor = psutil.Process(ancestor)
        self._seen: set[psutil.Process] = set()
        self.group: int | None = None  # a process group that one of them leads

    def alive(self) -> set[psutil.Process]:
        below = _children(self._ancestor)
        for stray in (self._seen | self._group_members()) - below:
            below |= {stray, *_children(stray)}
        self._seen = set(filter(_is_alive, below))
        return self._seen

    def end(self) -> list[int]:
        """TERM, a bounded grace, then KILL. Returns the ids of any that outlived even that."""
        kill_at = time.monotonic() + GRACE_SECS
        asked: set[psutil.Process] = set()
        alive = self.alive()
        while alive and time.monotonic() < kill_at + KILL_SECS:
            for process in alive:
                with suppress(psutil.Error):
                    if time.monotonic() >= kill_at:
                        process.kill()
                    elif process not in asked:
                        process.terminate()
            asked |= alive
            time.sleep(_POLL_SECS)
            alive = self.alive()
        return sorted(process.pid for process in alive)

    def _group_members(self) -> set[psutil.Process]:
        members: set[psutil.Process] = set()
        if sys.platform != "win32" and self.group:
            for pid in psutil.pids():
                with suppress(OSError, psutil.Error):
                    if pid and os.getpgid(pid) == self.group:
                        members.add(psutil.Process(pid))
            if not members:
                self.group = None  # its id is free for others now
        return members


if sys.platform == "win32":
    from culi_learn.system.windows_api import Job

    class JobMembers(Descendants):
        """All that this process starts from now on. Windows keeps the list, orphans included."""

        def __init__(self) -> None:
            super().__init__(os.getpid())
            self._job = Job()

        def alive(self) -> set[psutil.Process]:
            members = set()
            for pid in self._job.process_ids():
                with suppress(psutil.Error):
                    members.add(psutil.Process(pid))
            return members - {self._ancestor}


def future_descendants() -> Descendants:
    """Of this process. Call it before starting any."""
    if sys.platform == "win32":
        return JobMembers()
    return Descendants(os.getpid())


def _children(process: psutil.Process) -> set[psutil.Process]:
    try:
        return set(process.children(recursive=True))
    except psutil.Error:
        return set()


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
