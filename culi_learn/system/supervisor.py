"""The parent of one client: a small process that sees to it that nothing of the client stays.

It reads one line of JSON with the command and its input. When the client exits, or our stdin
closes, it ends every descendant and writes a report. The OS closes that pipe for a worker that
is killed, which therefore leaves no client behind.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

from culi_learn.system.process_tree import Descendants, own_group

_LOOK_SECS = 0.25
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36


def main() -> None:
    order = json.loads(sys.stdin.buffer.readline())
    try:
        report = _supervise(_start(order["argv"]), order["input"].encode())
    except OSError as error:
        print(f"{order['argv'][0]} cannot be started: {error.strerror}", file=sys.stderr)
        report = {"status": 126, "survivors": []}  # as a shell would
    with open(order["report"], "w", encoding="utf-8") as file:
        json.dump(report, file)


def _start(argv: list[str]) -> "subprocess.Popen[bytes]":
    options = own_group()
    if sys.platform == "linux":
        import ctypes

        prctl = ctypes.CDLL(None).prctl
        prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # orphans become our children, not init's
        options["preexec_fn"] = lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    return subprocess.Popen(
        argv, stdin=subprocess.PIPE, stdout=sys.stdout, stderr=sys.stderr, **options
    )


def _supervise(client: "subprocess.Popen[bytes]", data: bytes) -> dict[str, Any]:
    descendants = Descendants(os.getpid())
    descendants.group = client.pid
    over = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: over.set())
    threading.Thread(target=_feed, args=(client.stdin, data), daemon=True).start()
    for wait in (client.wait, _wait_for_stdin_to_close):
        threading.Thread(target=_set_after, args=(wait, over), daemon=True).start()
    while not over.wait(_LOOK_SECS):
        if sys.platform != "linux":  # where orphans can only be found by having seen them
            descendants.alive()
    survivors = descendants.end()
    status = None
    if client.pid not in survivors:
        status = client.wait()
    if sys.platform == "linux":
        with suppress(ChildProcessError):  # a container's init may never reap what we adopted
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
    return {"status": status, "survivors": survivors}


def _wait_for_stdin_to_close() -> None:
    os.read(0, 1)


def _set_after(wait: Callable[[], object], over: threading.Event) -> None:
    wait()
    over.set()


def _feed(pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError), pipe:  # a client may exit without reading
        pipe.write(data)


if __name__ == "__main__":
    main()
