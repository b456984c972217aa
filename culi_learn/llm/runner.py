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
from typing import IO

import psutil

from culi_learn.llm.watch import POLL_SECS, Cancelled, Expired, Watch
from culi_learn.llm.workspace import Workspace
from culi_learn.redaction.redact import redact
from culi_learn.system.home import remove
from culi_learn.system.process_tree import GRACE_SECS, KILL_SECS, Descendants, own_group

KEPT_BYTES = 1_000_000  # the end of each stream; also the longest line
_MARGIN = 64_000  # held before what is kept, and longer than any secret
_EXIT_SECS = 2  # what a client gets to exit in, once it has said its last word


@dataclass(frozen=True)
class Command:
    argv: list[str]
    env: Mapping[str, str]
    input: str = ""
    streams: bool = False  # it reports progress while it works, so silence means a hang
    hide_secrets: Callable[[str], str] = redact  # for output that is too long to keep whole
    must_stop: Callable[[], bool] = lambda: False  # it is about to spend more than we reserved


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
    supervisor = _start_supervisor(command.env, workspace.cwd)
    assert supervisor.stdin and supervisor.stdout and supervisor.stderr
    stdout = _Drain(supervisor.stdout, is_last_word)
    stderr = _Drain(supervisor.stderr, lambda line: False)
    stopped = None
    try:
        with suppress(OSError):  # a supervisor that failed to start says why on stderr
            supervisor.stdin.write(json.dumps(order).encode() + b"\n")
            supervisor.stdin.flush()
        while not _exits_within(supervisor, POLL_SECS) and time.monotonic() < stdout.exit_due:
            watch.check(streaming=command.streams)
            if command.must_stop():
                break
    except (Expired, Cancelled) as reason:
        stopped = reason
    finally:
        with suppress(OSError):
            supervisor.stdin.close()
        _see_off(supervisor)
    try:
        ending = json.loads(report.read_bytes())
    except (OSError, ValueError):
        ending = {"status": None, "survivors": []}
    remove(str(report))
    return Outcome(
        stdout=stdout.text(command.hide_secrets),
        stderr=stderr.text(command.hide_secrets),
        status=ending["status"],
        stopped=stopped,
        survivors=ending["survivors"],
    )


def _start_supervisor(env: Mapping[str, str], cwd: Path) -> "subprocess.Popen[bytes]":
    """In a group of its own, so that it is there to clean up when the worker's is killed."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "culi_learn.system.supervisor"],
        cwd=cwd,
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        **own_group(windowless=True),
    )


def _exits_within(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None


def _see_off(supervisor: "subprocess.Popen[bytes]") -> None:
    if not _exits_within(supervisor, GRACE_SECS + KILL_SECS + 5):
        with suppress(psutil.Error):
            Descendants(supervisor.pid).end()
        supervisor.kill()
        supervisor.wait()


class _Drain:
    """Reads a pipe to its end, so that the client never blocks, and keeps the last of it."""

    def __init__(self, pipe: IO[bytes], is_last_word: Callable[[bytes], bool]) -> None:
        self.exit_due = float("inf")
        self._kept = bytearray()
        self._is_cut = False
        self._thread = threading.Thread(target=self._read, args=(pipe, is_last_word), daemon=True)
        self._thread.start()

    def text(self, hide_secrets: Callable[[str], str]) -> str:
        self._thread.join(_EXIT_SECS)  # only a process that could not be ended keeps it open
        text = self._kept.decode(errors="replace")
        if not self._is_cut:
            return text
        # It may start inside a secret, whose end is not known for one. So the margin goes,
        # but only once the secrets that this second cut could halve are hidden.
        return hide_secrets(text)[_MARGIN:]

    def _read(self, pipe: IO[bytes], is_last_word: Callable[[bytes], bool]) -> None:
        with pipe:
            while True:
                line = pipe.readline(KEPT_BYTES)
                if not line:
                    break
                self._kept += line
                if len(self._kept) > _MARGIN + KEPT_BYTES:
                    self._is_cut = True
                    del self._kept[: -(_MARGIN + KEPT_BYTES)]
                if is_last_word(line):
                    self.exit_due = min(self.exit_due, time.monotonic() + _EXIT_SECS)
