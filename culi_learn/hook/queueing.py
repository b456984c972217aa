"""Hand a session over to the worker."""

import os
import sys

from culi_learn.hook.consent import see_session
from culi_learn.hosts.moment import Kind, Moment, Reply
from culi_learn.privacy import sightings
from culi_learn.queue.publish import publish_job
from culi_learn.system.detach import detach
from culi_learn.system.home import Home


def queue_session(home: Home, moment: Moment) -> Reply:
    if not (moment.transcript or moment.in_subagent):
        raise ValueError(f"a {moment.kind} came without a transcript_path, so nothing was queued")
    sighting = see_session(home, moment)
    if sighting is None:
        return Reply()
    job: dict[str, object] = {
        "transcript_path": sighting.transcript,
        "session_id": moment.session_id,
        "live": moment.kind != Kind.SESSION_END,
        "automatic": True,
    }
    name = ""
    if os.path.exists(home.paused):  # no worker takes jobs now, so each turn's replaces the last
        name = f"{sighting.first_seen_ns}-{sightings.short_name(sighting.transcript)}"
    publish_job(home, job, name)
    start_worker(home)
    return Reply()


def start_worker(home: Home) -> None:
    os.environ["CULI_HOME"] = home.root  # it may have been relative to the project
    # -P keeps a module in the working directory from shadowing one of ours.
    detach([sys.executable, "-P", "-m", "culi_learn.cli.detached_worker"], home.root)
