"""The first transaction: store a transcript's new windows and move its cursor."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from culi_learn.cards import clock
from culi_learn.hosts.discovery import current_path
from culi_learn.hosts.transcript import Transcript
from culi_learn.mine import windows
from culi_learn.mine.permit import Permit
from culi_learn.privacy import exclusions, forks
from culi_learn.privacy.excluding_builder import GuardedBuilder
from culi_learn.privacy.exclusions import Excluded, Exclusions
from culi_learn.queue import cursors
from culi_learn.queue.inbox import Job
from culi_learn.run import Run
from culi_learn.signals.window import Signal, Window
from culi_learn.store.exclusions import ExclusionKind
from culi_learn.store.transcripts import Cursor
from culi_learn.system.place import Place
from culi_learn.transcripts.records import fingerprint, open_transcript


@dataclass(frozen=True)
class _Reading:
    cursor: Cursor  # as it stands afterwards
    signals: list[Signal]
    place: Place
    is_remine: bool
    inherited: set[str]  # hashes of what it copied from a disabled session


class Ingestion:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._excluded = exclusions.load(run.home, run.db)

    def ingest(self, job: Job) -> None:
        """Raises Excluded, Unreadable or OSError, having stored nothing of the session."""
        home, db = self._run.home, self._run.db
        while reading := self._read(job, self._current_exclusions()):
            with db.transaction():
                # If the person has excluded something meanwhile, it is read again.
                if self._excluded.stamp == exclusions.stamp(home):
                    self._store(job, reading)
                    return

    def _current_exclusions(self) -> Exclusions:
        if self._excluded.stamp != exclusions.stamp(self._run.home):
            self._excluded = exclusions.load(self._run.home, self._run.db)
        return self._excluded

    def _read(self, job: Job, excluded: Exclusions) -> _Reading | None:
        """None if nothing is new."""
        permit = Permit(self._run.home, job)
        cursor = self._run.db.transcripts.cursor(job.key)
        excluded.check_names(job.key, job.session_id, cursor.project)
        self._check_start(permit, excluded)
        path = current_path(job.key)
        status = os.stat(path)
        is_remine = job.remine_at not in (0, cursor.remined_at)
        if is_remine or (cursor.skipped_older and not job.automatic):
            cursor = replace(cursor.rewound(), skipped_older=False)
        if cursor.is_at_rest and cursor.file_stamp == cursors.file_stamp(status):
            return None
        with open_transcript(path) as file:
            matches = fingerprint(file, cursor.offset_bytes) == cursor.fingerprint
            was_rewritten = bool(cursor.offset_bytes) and not matches
            if was_rewritten:
                cursor = cursor.rewound()
            builder = GuardedBuilder(excluded, permit.locate, cursor.state.get("builder"))
            builder.seen_since = permit.seen_since(was_rewritten=was_rewritten)
            # What a fork has inherited stands at its start.
            if permit.may_be_a_fork and (builder.is_muted or not builder.turns):
                builder.disabled_hashes = forks.disabled_hashes(excluded)
            transcript = Transcript(file, job.key, cursor.offset_bytes, cursor.state.get("reader"))
            for part in permit.parts(was_rewritten=was_rewritten):
                if transcript.offset < part.until_bytes:
                    builder.out_of_sight = not part.was_seen
                    if builder.out_of_sight:
                        builder.mute()
                    transcript.read_until(part.until_bytes, builder.feed)
            builder.has_missed |= part.until_bytes < status.st_size
            transcript.check_recognised()
            read_so_far = fingerprint(file, transcript.offset)
        for note in transcript.notes:
            self._run.summary.note(f"{path}: {note}")
        if builder.has_left_out:
            transcript.drop_open_calls()
        moved = replace(
            cursor,
            offset_bytes=transcript.offset,
            fingerprint=read_so_far,
            state={"reader": transcript.saved(builder.redact), "builder": builder.saved()},
            file_stamp=cursors.file_stamp(status),
            skipped_older=cursor.skipped_older or builder.has_missed,
            remined_at=job.remine_at or cursor.remined_at,
        )
        signals = list(self._completed(builder.signals, job, status.st_mtime))
        place = permit.home_place(builder.started_in, builder.remote)
        return _Reading(moved, signals, place, is_remine, builder.inherited)

    def _check_start(self, permit: Permit, excluded: Exclusions) -> None:
        if not permit.started_in:
            return
        place = permit.home_place("", "")
        try:
            excluded.check_place(permit.started_in, place)
        except Excluded:
            if excluded.ignored.covering(place):
                self._run.db.projects.register(place)  # so that its folder is known once gone
            raise

    def _store(self, job: Job, reading: _Reading) -> None:
        db = self._run.db
        project = reading.cursor.project
        if reading.signals and not project:
            project = db.projects.register(reading.place)
        self._excluded.check_names(project)
        if reading.is_remine:
            db.windows.reopen(job.key)
        windows.store(db, job.key, project, reading.signals)
        db.transcripts.save_cursor(replace(reading.cursor, project=project))
        if reading.inherited:  # the host may delete the disabled session before its fork
            for hashed in reading.inherited:
                db.exclusions.add(ExclusionKind.WINDOW, hashed)
            exclusions.save(self._run.home, db)

    def _completed(self, signals: list[Signal], job: Job, modified_at: float) -> Iterator[Signal]:
        """Fill in the session and the time where the records had none, or an impossible one."""
        latest = max((s.at for s in signals if isinstance(s, Window)), default=0.0)
        written_by = modified_at
        if clock.is_future(modified_at):
            written_by = clock.last_sound_time(self._run.home, self._run.db)
        written_by = min(written_by, time.time())
        for index, signal in enumerate(signals):
            if isinstance(signal, Window):
                at = signal.at or written_by
                if clock.is_future(latest):
                    at = min(at, written_by - (len(signals) - index) / 1e6)  # keeps their order
                session = signal.session or job.session_id or Path(job.key).stem
                signal = signal._replace(session=session, at=at)
            yield signal
