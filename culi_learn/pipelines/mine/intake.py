"""Jobs that do not come from a hook: those that the user asks for, and the sweep."""

import os
import time
from collections.abc import Sequence

from culi_learn.base.home import Home
from culi_learn.hosts import discovery
from culi_learn.queue import cursors, inbox
from culi_learn.queue.inbox import Job
from culi_learn.store.database import Database


def asked_for(home: Home, paths: Sequence[str | os.PathLike[str]], from_start: bool) -> list[Job]:
    found = discovery.kept_by_hosts() if from_start and not paths else discovery.expand(paths)
    if not from_start:
        return [Job(path) for path in found]
    queued = inbox.read(home, home.inbox).jobs
    # While jobs of an earlier re-mine remain, this run is a part of it, and repeats nothing.
    began = max((job.remine_at for job in queued), default=0) or time.time()
    found += [] if paths else [job.transcript_path for job in queued]
    return [Job(path, remine_at=began) for path in dict.fromkeys(found)]


def swept(home: Home, db: Database) -> list[Job]:
    """What was written since the first run and is not read yet. A killed client fires no hook."""
    since = home.first_run()
    stamps = dict(map(tuple, db.rows("SELECT path, file_stamp FROM transcripts")))
    jobs = []
    for path in discovery.kept_by_hosts():
        job = Job(path, live=True, swept=True)
        try:
            status = os.stat(path)
        except OSError:
            continue
        if status.st_mtime >= since and stamps.get(job.key) != cursors.file_stamp(status):
            jobs.append(job)
    return jobs
