"""A bounded, redacted log. Hooks share it, and `logging` is too slow for them to import."""

import os
import time

from culi_learn.system.home import Home

MAX_BYTES = 1_000_000


def log_path(home: Home) -> str:
    return os.path.join(home.logs, "culi.log")


def log(home: Home, message: str) -> None:
    """Append a message. A log that cannot be written never stops the work."""
    from culi_learn.redaction.redact import redact

    path = log_path(home)
    stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    try:
        with open(path, "a", encoding="utf-8", errors="replace", newline="\n") as file:
            file.write(f"{stamp} [{os.getpid()}] {redact(message)[:20_000]}\n")
            full = file.tell() > MAX_BYTES
        if full:
            os.replace(path, path + ".1")  # if it is held open, the next message tries again
    except OSError:
        pass


def log_exception(home: Home, doing: str) -> None:
    import traceback

    log(home, f"{doing}: {traceback.format_exc()}")
