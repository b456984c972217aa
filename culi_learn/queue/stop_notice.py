"""Why learning has stopped. It is a file, since the cause may be the database."""

import json
import math
import time
from contextlib import suppress

from culi_learn.base import quick_json
from culi_learn.base.home import Home, remove, write_atomic
from culi_learn.base.redact import redact


def write(home: Home, why: str | None, until: float = math.inf) -> None:
    with suppress(OSError):
        if why:
            write_atomic(home.stopped, json.dumps({"why": redact(why), "until": until}).encode())
        else:
            remove(home.stopped)


def read(home: Home) -> str:
    notice = quick_json.read(home.stopped)
    return str(notice["why"]) if time.time() < notice.get("until", 0) else ""
