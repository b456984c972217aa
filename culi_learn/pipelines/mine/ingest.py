"""The first transaction: store a transcript's new windows and move its cursor."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from culi_learn.base.place import Place, locate
from culi_learn.hosts.discovery import current_path
from culi_learn.hosts.records import fingerprint, open_transcript
from culi_learn.hosts.transcript import Transcript
from culi_learn.pipelines.guarded import GuardedBuilder
from culi_learn.pipelines.mine import windows
from culi_learn.pipelines.run import Run
from culi_learn.queue import cursors
from culi_learn.queue.inbox import Job
from culi_learn.signals.window import Signal, Window
from culi_learn.store import exclusions, projects


def ingest(run: Run, job: Job) -> None:
    """Raises Excluded, Unreadable or OSError, having stored nothing."""
    db, path = run.db, current_path(job.key)
    cursor = cursors.load(db, job.key)
    excluded = exclusions.load(run.home, db)
    excluded.check_names(job.key, job.session_id, cursor.project)
    if job.cwd:
        excluded.check_place(job.cwd, _place(job, job.cwd, ""))
    status = os.stat(path)
    remine = job.remine_at > cursor.remined_at
    wants_older = cursor.skipped_older and not job.swept
    with open_transcript(path) as file:
        if remine or wants_older or fingerprint(file, cursor.offset_bytes) != cursor.fingerprint:
            cursor = replace(cursor, offset_bytes=0, state={}, skipped_older=False)
        builder = GuardedBuilder(excluded, partial(_place, job), cursor.state.get("builder"))
        transcript = Transcript(file, job.key, cursor.offset_bytes, cursor.state.get("reader"))
        transcript.read(builder.feed)
        read_so_far = fingerprint(file, transcript.offset)
    for note in transcript.notes:
        run.summary.note(f"{path}: {note}")
    signals = list(_completed(builder.signals, job, status.st_mtime))
    since = run.home.first_run() if job.swept else 0
    wanted = [s for s in signals if not isinstance(s, Window) or s.at >= since]
    with db.transaction():
        project = cursor.project
        if wanted and not project:
            project = projects.register(db, _place(job, builder.started_in, builder.remote))
        if remine:
            windows.reopen(db, job.key)
        exclusions.load(run.home, db).check_names(project)  # it may be ignored by now
        windows.store(db, job.key, project, wanted)
        state = {"reader": transcript.saved(builder.redact), "builder": builder.saved()}
        moved = replace(
            cursor,
            offset_bytes=transcript.offset,
            fingerprint=read_so_far,
            state=state,
            file_stamp=cursors.file_stamp(status),
            project=project,
            skipped_older=cursor.skipped_older or len(wanted) < len(signals),
            remined_at=max(cursor.remined_at, job.remine_at),
        )
        cursors.save(db, moved)


def _place(job: Job, started_in: str, remote: str) -> Place:
    """Where the session started. The hook's view stands in when that folder is gone."""
    if job.aliases and not (os.path.isabs(started_in) and os.path.isdir(started_in)):
        return Place(job.root, job.aliases)
    return locate(started_in or job.cwd or os.path.dirname(job.key), remote)


def _completed(signals: list[Signal], job: Job, modified_at: float) -> Iterator[Signal]:
    """Fill in the session and the time where the records had none."""
    for signal in signals:
        if isinstance(signal, Window):
            session = signal.session or job.session_id or Path(job.key).stem
            signal = signal._replace(session=session, at=signal.at or modified_at)
        yield signal
