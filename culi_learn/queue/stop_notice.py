"""Why learning has stopped. It is a file, since the cause may be the database. Hooks read it."""

import time

from culi_learn.system import quick_json
from culi_learn.system.home import Home, remove, write_atomic

_LONGEST_SECS = 86_400  # of a notice that has an end


def write(home: Home, why: str | None, until: float = float("inf")) -> None:
    from culi_learn.redaction.redact import redact

    try:
        if why:
            write_atomic(home.stopped, quick_json.dumps({"why": redact(why), "until": until}))
        else:
            remove(home.stopped)
    except OSError:
        pass


def read(home: Home) -> str:
    notice = quick_json.read(home.stopped)
    remaining = notice.get("until", 0) - time.time()
    is_from_the_future = _LONGEST_SECS < remaining < float("inf")
    if remaining <= 0 or is_from_the_future:
        return ""
    return str(notice["why"])
