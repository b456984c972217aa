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

from culi_learn.system import batch_files, pipes, streams
from culi_learn.system.process_tree import Descendants, future_descendants, own_group

_LOOK_SECS = 0.25
_LONG_SECS = 3600
_ORPHANS_ARE_KNOWN = sys.platform in ("linux", "win32")  # elsewhere only by having seen them
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36


def main() -> None:
    streams.use_utf8()
    order = json.loads(sys.stdin.buffer.readline())
    try:
        descendants = future_descendants()
        report = _supervise(_start(order["argv"]), order["input"].encode(), descendants)
    except OSError as error:
        print(f"{order['argv'][0]} cannot be started: {error.strerror}", file=sys.stderr)
        report = {"status": 126, "survivors": []}  # as a shell would
    with open(order["report"], "w", encoding="utf-8") as file:
        json.dump(report, file)


def _start(argv: list[str]) -> "subprocess.Popen[bytes]":
    command = batch_files.command_for(argv)
    options = own_group()
    if sys.platform == "linux":
        import ctypes

        prctl = ctypes.CDLL(None).prctl
        prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # orphans become our children, not init's
        options["preexec_fn"] = lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=sys.stdout, stderr=sys.stderr, **options
    )


def _supervise(
    client: "subprocess.Popen[bytes]", data: bytes, descendants: Descendants
) -> dict[str, Any]:
    descendants.group = client.pid
    over = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: over.set())
    threading.Thread(target=_feed, args=(client.stdin, data), daemon=True).start()
    for wait in (client.wait, _wait_for_stdin_to_close):
        threading.Thread(target=_set_after, args=(wait, over), daemon=True).start()
    while not over.wait(_LOOK_SECS):
        if not _ORPHANS_ARE_KNOWN:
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
    """On Windows a read that blocks would hold up other uses of the descriptor, as at our exit."""
    while True:
        with suppress(TimeoutError):
            pipes.read_some(0, _LONG_SECS)
            return


def _set_after(wait: Callable[[], object], over: threading.Event) -> None:
    wait()
    over.set()


def _feed(pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError), pipe:  # a client may exit without reading
        pipe.write(data)


if __name__ == "__main__":
    main()
