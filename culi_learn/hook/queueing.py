"""Hand a session over to the worker."""

import os
import sys

from culi_learn.base.detach import detach
from culi_learn.base.home import Home
from culi_learn.base.place import locate
from culi_learn.hook.payload import Payload
from culi_learn.queue.publish import publish_job, publish_note


def queue_session(home: Home, payload: Payload) -> None:
    if payload.in_subagent or (payload.cwd and home.holds(payload.cwd)):
        return
    if not payload.transcript_path:
        raise ValueError(f"{payload.event} came without a transcript_path, so nothing was queued")
    job: dict[str, object] = {
        "transcript_path": os.path.abspath(payload.transcript_path),
        "session_id": payload.session_id,
        "live": payload.event != "SessionEnd",
    }
    if payload.cwd:
        place = locate(payload.cwd)
        job |= {"cwd": payload.cwd, "root": place.root, "aliases": place.aliases}
    publish_job(home, job)
    start_worker(home)


def disable_session(home: Home, payload: Payload) -> None:
    session = {"session_id": payload.session_id, "transcript_path": payload.transcript_path}
    publish_note(home, "disabled", {**session})


def start_worker(home: Home) -> None:
    os.environ["CULI_HOME"] = home.root  # it may have been relative to the project
    # -P keeps a module in the working directory from shadowing one of ours.
    detach([sys.executable, "-P", "-m", "culi_learn.cli.background"], home.root)
