"""The one supervised way to run a client: bounded in time and memory, and leaving nothing."""

import json
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import psutil

from culi_learn.llm.watch import POLL_SECS, Cancelled, Expired, Watch
from culi_learn.llm.workspace import Workspace
from culi_learn.system.home import remove
from culi_learn.system.process_tree import GRACE_SECS, KILL_SECS, Descendants

KEPT_BYTES = 1_000_000  # the end of each stream; also the longest line
_EXIT_SECS = 2  # what a client gets to exit in, once it has said its last word


@dataclass(frozen=True)
class Command:
    argv: list[str]
    env: Mapping[str, str]
    input: str = ""
    streams: bool = False  # it reports progress while it works, so silence means a hang


@dataclass(frozen=True)
class Outcome:
    stdout: str
    stderr: str
    status: int | None  # negative for a signal; None when unknown
    stopped: Expired | Cancelled | None  # why we ended it
    survivors: list[int]  # processes that outlived KILL


def run(
    command: Command,
    workspace: Workspace,
    watch: Watch,
    is_last_word: Callable[[bytes], bool] = lambda line: False,
) -> Outcome:
    """Run to the end or to a deadline. `is_last_word` sees each line of stdout as it comes."""
    report = workspace.files / f"{uuid.uuid4().hex}.json"
    order = {"argv": command.argv, "input": command.input, "report": str(report)}
    keeper = _start_keeper(command.env, workspace.cwd)
    assert keeper.stdin and keeper.stdout and keeper.stderr
    stdout, stderr = _Drain(keeper.stdout, is_last_word), _Drain(keeper.stderr, lambda line: False)
    stopped = None
    try:
        with suppress(OSError):  # a keeper that failed to start says why on stderr
            keeper.stdin.write(json.dumps(order).encode() + b"\n")
            keeper.stdin.flush()
        while not _exits_within(keeper, POLL_SECS) and time.monotonic() < stdout.exit_due:
            watch.check(streaming=command.streams)
    except (Expired, Cancelled) as reason:
        stopped = reason
    finally:
        with suppress(OSError):
            keeper.stdin.close()
        _see_off(keeper)
    try:
        ending = json.loads(report.read_bytes())
    except (OSError, ValueError):
        ending = {"status": None, "survivors": []}
    remove(str(report))
    return Outcome(stdout.text(), stderr.text(), ending["status"], stopped, ending["survivors"])


def _start_keeper(env: Mapping[str, str], cwd: Path) -> "subprocess.Popen[bytes]":
    # Out of reach of a signal to the worker's group, so that it is there to clean up.
    apart: dict[str, Any] = {"start_new_session": True}
    if sys.platform == "win32":
        apart = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    pipe, argv = subprocess.PIPE, [sys.executable, "-P", "-m", "culi_learn.system.supervisor"]
    return subprocess.Popen(argv, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, **apart)


def _exits_within(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None


def _see_off(keeper: "subprocess.Popen[bytes]") -> None:
    if not _exits_within(keeper, GRACE_SECS + KILL_SECS + 5):
        with suppress(psutil.Error):
            Descendants(keeper.pid).end()
        keeper.kill()
        keeper.wait()


class _Drain:
    """Reads a pipe to its end, so that the client never blocks, and keeps the last of it."""

    def __init__(self, pipe: IO[bytes], is_last_word: Callable[[bytes], bool]) -> None:
        self.exit_due = float("inf")
        self._kept = bytearray()
        self._thread = threading.Thread(target=self._read, args=(pipe, is_last_word), daemon=True)
        self._thread.start()

    def text(self) -> str:
        self._thread.join(_EXIT_SECS)  # only a process that could not be ended keeps it open
        return self._kept.decode(errors="replace")

    def _read(self, pipe: IO[bytes], is_last_word: Callable[[bytes], bool]) -> None:
        with pipe:
            while line := pipe.readline(KEPT_BYTES):
                self._kept += line
                del self._kept[:-KEPT_BYTES]
                if is_last_word(line):
                    self.exit_due = min(self.exit_due, time.monotonic() + _EXIT_SECS)
