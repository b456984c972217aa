"""How hooks hand things to the worker: one new file each, published by rename."""

import os

from culi_learn.system import quick_json
from culi_learn.system.home import Home, new_name, write_atomic


def publish_job(home: Home, job: dict[str, object], name: str = "") -> str:
    """Queue a job (see `inbox.Job` for its keys) and return its file's name."""
    return _publish(home, home.inbox, f"{name or new_name()}.json", job)


def publish_note(home: Home, kind: str, note: dict[str, object], name: str = "") -> str:
    """Leave a note in the spool (see `spool` for the kinds) and return its file's name."""
    # The name holds the kind, so that hooks open only the notes that they need.
    return _publish(home, home.spool, f"{name or new_name()}.{kind}.json", {"kind": kind, **note})


def _publish(home: Home, folder: str, name: str, content: dict[str, object]) -> str:
    home.create()
    write_atomic(os.path.join(folder, name), quick_json.dumps(content))
    return name
