"""Jobs that do not come from a hook: those that the user asks for, and the sweep."""

import os
import time
from collections.abc import Collection, Sequence
from dataclasses import replace

from culi_learn.hosts import discovery
from culi_learn.hosts.transcript import stamp_of
from culi_learn.privacy import sightings
from culi_learn.privacy.permit import subagents_in_sight
from culi_learn.privacy.sightings import IN_SIGHT_SECS, Sighting
from culi_learn.queue import inbox
from culi_learn.queue.inbox import Job
from culi_learn.store.database import Database
from culi_learn.system.home import Home
from culi_learn.system.paths import key as path_key
from culi_learn.transcripts.source import Stamp


def asked_for(home: Home, paths: Sequence[str | os.PathLike[str]], from_start: bool) -> list[Job]:
    if from_start and not paths:
        found = discovery.kept_by_hosts()
    else:
        found = discovery.expand(paths)
    if not from_start:
        return [Job(path) for path in found]
    queued = inbox.read(home, home.inbox).jobs
    # While jobs of an earlier re-mine remain, this run is a part of it, and repeats nothing.
    began = max((job.remine_at for job in queued), default=0) or time.time()
    if not paths:
        found += [job.transcript_path for job in queued]
    return [Job(path, remine_at=began) for path in dict.fromkeys(found)]


def as_stored(db: Database, job: Job) -> Job:
    """In the spelling of its cursor, so that another spelling does not read it again."""
    stored = db.transcripts.as_stored(job.key)
    if stored == job.key:
        return job
    # A single disk can tell case apart, and then a renamed folder has only its new name.
    if stamp_of(stored) is None and stamp_of(job.key) is not None:
        return job
    return replace(job, transcript_path=stored)


def sweep(home: Home, db: Database, queued: Collection[str], *, automatic: bool) -> list[Job]:
    """Queue what the sessions that our hook has seen have written since they were last read.

    A killed client fires no last hook, and a subagent none of its own. A manual run looks only
    for the subagents of the queued sessions.
    """
    stamps = db.transcripts.stamps()
    queued = set(map(path_key, queued))
    added = []
    for sighting in sightings.load_all(home):
        may_have_news = automatic and not sighting.closed_at
        if sighting.is_ignored or not (may_have_news or path_key(sighting.transcript) in queued):
            continue
        stamp = stamp_of(sighting.transcript)
        if stamp is None:
            continue  # not written yet, or in another container
        session = Job(
            sighting.transcript, sighting.session_id, live=not sighting.closed_at, automatic=True
        )
        for found, current in [(session, stamp), *subagents_in_sight(session, sighting)]:
            job = as_stored(db, found)
            if path_key(job.key) not in queued and stamps.get(job.key) != current.text:
                added.append(inbox.add(home, job))
        _close_if_idle(home, sighting, stamp)
    return added


def _close_if_idle(home: Home, sighting: Sighting, stamp: Stamp) -> None:
    """Then the sweep passes over it, until its next hook here opens it again."""
    if time.time() - stamp.modified_at > IN_SIGHT_SECS and not sighting.closed_at:
        sighting.close_if_gone_on(stamp.modified_at)
        if not sighting.closed_at:
            sighting.close(stamp.size)
        sightings.save(home, sighting)
