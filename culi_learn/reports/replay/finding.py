"""Which past sessions a replay may read, and the project of each."""

import os
from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from culi_learn.hosts import discovery
from culi_learn.hosts.transcript import open_session, stamp_of
from culi_learn.privacy import sightings
from culi_learn.privacy.exclusions import Excluded, Exclusions
from culi_learn.privacy.permit import Permit, subagents_in_sight
from culi_learn.privacy.sightings import Sighting
from culi_learn.queue.inbox import Job
from culi_learn.store.database import Database
from culi_learn.store.transcripts import Cursor
from culi_learn.system.home import Home
from culi_learn.system.place import Place
from culi_learn.transcripts.events import Context, Event
from culi_learn.transcripts.source import Unreadable

LATEST_SESSIONS = 200


@dataclass
class Recorded:
    """A session that has not been read yet."""

    id: str
    project: str  # "" for one that has no cards and was never mined
    place: Place
    modified_at: float
    jobs: list[Job] = field(default_factory=list)  # its transcript, and those of its subagents


class _Started(Exception):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context


def asked_for(
    home: Home, db: Database, excluded: Exclusions, paths: Sequence[str] = ()
) -> list[Recorded]:
    """The sessions at the paths, or else all that are known. The oldest comes first."""
    keys = discovery.expand(paths)
    if not paths:
        known = [*db.transcripts.stamps(), *(s.transcript for s in sightings.load_all(home))]
        keys = [*discovery.kept_by_hosts(), *known]
    found: dict[tuple[str, str], Recorded] = {}
    for key in discovery.distinct(keys):
        with suppress(Excluded, Unreadable, OSError, ValueError):  # the last for an impossible path
            one = _of_transcript(home, db, excluded, Job(key))
            whole = found.setdefault((one.id, one.project), one)
            if whole is not one:
                whole.jobs += one.jobs
                whole.modified_at = max(whole.modified_at, one.modified_at)
    return sorted(found.values(), key=lambda session: session.modified_at)


def seen_by_hook(home: Home, db: Database) -> list[tuple[Sighting, str]]:
    """The hook's notes with their projects, the oldest first. This opens no transcript."""
    found = []
    for sighting in sightings.load_all(home):
        place = sighting.place_of(sighting.started_in)
        if place and not sighting.is_ignored:
            found.append((sighting, db.projects.find(place) or ""))
    return sorted(found, key=lambda pair: pair[0].seen_at)


def of_sighting(sighting: Sighting, project: str) -> Recorded:
    """Its jobs are automatic, so only what the hook saw of it will be read."""
    job = Job(sighting.transcript, sighting.session_id, live=not sighting.closed_at, automatic=True)
    subagents = [subagent for subagent, _ in subagents_in_sight(job, sighting)]
    place = sighting.place_of(sighting.started_in) or Place(sighting.started_in, [])
    return Recorded(sighting.session_id, project, place, sighting.seen_at, [job, *subagents])


def learned_on_request(
    home: Home, db: Database, excluded: Exclusions, projects: Container[str]
) -> list[Recorded]:
    """Sessions that no hook saw, but that the person had read, and that have not gone on since."""
    keys = []
    for key in db.transcripts.stamps():
        cursor = db.transcripts.cursor(key)
        is_wanted = cursor.project in projects or "" in projects
        if is_wanted and _was_read_whole(cursor) and not sightings.load(home, key):
            keys.append(key)
    if not keys:
        return []
    return asked_for(home, db, excluded, keys)[-LATEST_SESSIONS:]


def _was_read_whole(cursor: Cursor) -> bool:
    stamp = stamp_of(cursor.path)
    if stamp is None or stamp.text != cursor.file_stamp or cursor.skipped_older:
        return False
    # A file that was passed over gets its stamp too, but its cursor stays behind.
    return cursor.is_at_rest or cursor.file_stamp.startswith(f"{cursor.offset_bytes}:")


def _of_transcript(home: Home, db: Database, excluded: Exclusions, job: Job) -> Recorded:
    excluded.check_names(job.key)
    stamp = stamp_of(job.key)
    if stamp is None:
        raise FileNotFoundError(job.key)
    start = _first_context(job.key)
    place = Permit(home, job).home_place(start.cwd, start.remote)
    cursor = db.transcripts.cursor(db.transcripts.as_stored(job.key))
    project = cursor.project or db.projects.find(place) or ""
    session = start.session or os.path.basename(job.key)
    return Recorded(session, project, place, stamp.modified_at, [job])


def _first_context(key: str) -> Context:
    def stop_at_a_folder(event: Event) -> None:
        if isinstance(event, Context) and event.cwd:
            raise _Started(event)

    try:
        with open_session(key) as reading:
            reading.read(stop_at_a_folder)
    except _Started as started:
        return started.context
    return Context("", "")
