"""`culi-hook`: read one payload and act on it. Exit status 2 would block the agent, so it is 0."""

import os
import sys

MAX_PAYLOAD_BYTES = 16_000_000


def main() -> int:
    if os.environ.get("CULI_INTERNAL"):
        return 0
    try:
        _run()
    except BaseException:
        _log_failure()
    return 0


def _run() -> None:
    from culi_learn.base.home import Home
    from culi_learn.hook import queueing
    from culi_learn.hook.payload import Payload

    payload = Payload(sys.stdin.buffer.read(MAX_PAYLOAD_BYTES), sys.argv[1:])
    home = Home()
    if payload.unknown_arguments:
        from culi_learn.base.log import log

        home.create()
        log(home, f"hook: ignoring the arguments {payload.unknown_arguments}")
    if os.environ.get("CULI_DISABLE", "").lower() not in ("", "0", "false"):
        queueing.disable_session(home, payload)
    elif payload.event == "SessionEnd":
        queueing.queue_session(home, payload)


def _log_failure() -> None:
    try:
        from culi_learn.base.home import Home
        from culi_learn.base.log import log_exception

        home = Home()
        home.create()
        log_exception(home, "hook")
    except BaseException:
        pass
