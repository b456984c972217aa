"""The first transaction: store a transcript's new windows and move its cursor."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from culi_learn.base.place import Place, locate
from culi_learn.hosts.discovery import current_path
from culi_learn.hosts.events import Context
from culi_learn.hosts.records import fingerprint, open_transcript
from culi_learn.hosts.transcript import Transcript
from culi_learn.pipelines.mine import windows
from culi_learn.pipelines.run import Run
from culi_learn.queue import cursors
from culi_learn.queue.cursors import Cursor
from culi_learn.queue.inbox import Job
from culi_learn.signals.builder import WindowBuilder
from culi_learn.signals.window import Signal, Window
from culi_learn.store import exclusions, projects


class Excluded(Exception):
    """The session must not be read."""


def ingest(run: Run, job: Job) -> None:
    """Raises Excluded, Unreadable or OSError, having stored nothing."""
    db, path = run.db, current_path(job.key)
    cursor = cursors.load(db, job.key)
    _check_job(run, job, cursor)
    status = os.stat(path)
    remine = job.remine_at > cursor.remined_at
    wants_older = cursor.skipped_older and not job.swept
    with open_transcript(path) as file:
        if remine or wants_older or fingerprint(file, cursor.offset_bytes) != cursor.fingerprint:
            cursor = replace(cursor, offset_bytes=0, state={}, skipped_older=False)
        builder = _GuardedBuilder(run, job, cursor)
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


class _GuardedBuilder(WindowBuilder):
    """Stops the read at the first record that shows the session to be excluded."""

    def __init__(self, run: Run, job: Job, cursor: Cursor) -> None:
        super().__init__(cursor.state.get("builder"))
        on_context = self.handlers[Context]

        def guarded(context: Context) -> None:
            if exclusions.has(run.db, "session", context.session):
                raise Excluded
            if context.cwd and not self.started_in:
                _check_folder(run, context.cwd, _place(job, context.cwd, context.remote))
            on_context(context)

        self.handlers[Context] = guarded


def _check_job(run: Run, job: Job, cursor: Cursor) -> None:
    earlier = cursor.state.get("builder", {})
    known = (
        ("transcript", job.key),
        ("session", job.session_id),
        ("session", earlier.get("session", "")),
        ("project", cursor.project),
    )
    if any(exclusions.has(run.db, kind, value) for kind, value in known):  # type: ignore[arg-type]
        raise Excluded
    if folder := earlier.get("cwd") or job.cwd:
        _check_folder(run, folder, _place(job, folder, ""))


def _check_folder(run: Run, folder: str, place: Place) -> None:
    own_call = os.path.isabs(folder) and run.home.holds(folder)
    if own_call or exclusions.covers(run.db, folder, place):
        raise Excluded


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
