"""The first transaction: store a session's new windows and move its cursor."""

import time
from dataclasses import dataclass, replace
from pathlib import Path

from culi_learn.cards import clock
from culi_learn.hosts.transcript import current_name, open_session, source_of
from culi_learn.mine import windows
from culi_learn.privacy import exclusions, forks
from culi_learn.privacy.excluding_builder import ExcludingBuilder
from culi_learn.privacy.exclusions import Excluded, Exclusions
from culi_learn.privacy.permit import Permit, read_what_was_seen
from culi_learn.queue.inbox import Job
from culi_learn.run import Run
from culi_learn.signals.window import Signal, Window
from culi_learn.store.exclusions import ExclusionKind
from culi_learn.store.transcripts import Cursor
from culi_learn.system.place import Place
from culi_learn.transcripts.source import Bookmark


@dataclass(frozen=True)
class _News:
    cursor: Cursor  # as it stands afterwards
    signals: list[Signal]
    place: Place
    is_remine: bool
    inherited: set[str]  # hashes of what it copied from a disabled session
    withheld: set[str]  # hashes of the turns that an automatic reading left out


class Ingestion:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._excluded = exclusions.load(run.home, run.db)

    def ingest(self, job: Job) -> None:
        """Raises Excluded, Unreadable or OSError, having stored nothing of the session."""
        while True:
            news = self._read(job, self._current_exclusions())
            if news is None:
                return
            with self._run.db.transaction():
                # If the person has excluded something meanwhile, it is read again.
                if self._excluded.stamp == exclusions.stamp(self._run.home):
                    self._store(job, news)
                    return

    def _current_exclusions(self) -> Exclusions:
        if self._excluded.stamp != exclusions.stamp(self._run.home):
            self._excluded = exclusions.load(self._run.home, self._run.db)
        return self._excluded

    def _read(self, job: Job, excluded: Exclusions) -> _News | None:
        """None if nothing is new."""
        permit = Permit(self._run.home, job)
        cursor = self._run.db.transcripts.cursor(job.key)
        excluded.check_names(job.key, job.session_id, cursor.project)
        self._check_start(permit, excluded)
        stamp = source_of(job.key).stamp(job.key)
        permit.note_last_write(stamp.modified_at)
        is_remine = job.remine_at not in (0, cursor.remined_at)
        if is_remine or (cursor.skipped_older and not job.automatic):
            cursor = replace(cursor.rewound(), skipped_older=False)
        if cursor.is_at_rest and cursor.file_stamp == stamp.text:
            return None
        with open_session(job.key, _bookmark_of(cursor)) as reading:
            if reading.was_rewritten:
                cursor = cursor.rewound()
            builder = ExcludingBuilder(excluded, permit.locate, cursor.state.get("builder"))
            # What a fork has inherited stands at its start.
            if permit.may_be_a_fork and (builder.is_muted or not builder.turns):
                builder.disabled_hashes = forks.disabled_hashes(excluded, job.key)
            builder.notes_reach = True
            builder.trusts_sight = permit.marks_what_was_inherited
            if job.automatic:
                builder.withheld = set(self._run.db.transcripts.withheld(job.key).get())
            read_what_was_seen(reading, builder, permit, stamp)
            if builder.has_left_out:
                reading.drop_open_calls()
            bookmark = reading.bookmark(builder.redact)
        for note in reading.notes:
            self._run.summary.note(f"{current_name(job.key)}: {note}")
        place = permit.home_place(builder.started_in, builder.remote)
        if place.is_gone and not permit.noted_place:
            place = place.showing(builder.shown)
        if place.shown:
            excluded.check_place("", place)
        moved = replace(
            cursor,
            offset_bytes=bookmark.position,
            fingerprint=bookmark.fingerprint,
            state={"reader": bookmark.memory, "builder": builder.saved()},
            file_stamp=stamp.text,
            skipped_older=cursor.skipped_older or builder.has_missed,
            remined_at=job.remine_at or cursor.remined_at,
        )
        return _News(
            cursor=moved,
            signals=self._completed(builder.signals, job, reading.host, stamp.modified_at),
            place=place,
            is_remine=is_remine,
            inherited=builder.inherited,
            withheld=builder.withheld,
        )

    def _check_start(self, permit: Permit, excluded: Exclusions) -> None:
        try:
            permit.check_start(excluded)
        except Excluded:
            place = permit.home_place("", "")
            if excluded.ignored.covering(place):
                self._run.db.projects.register(place)  # so that its folder is known once gone
            raise

    def _store(self, job: Job, news: _News) -> None:
        db = self._run.db
        project = news.cursor.project
        if (news.signals and not project) or news.place.shown:
            project = db.projects.register(news.place)
            if self._excluded.ignored.folders:  # it may just have been joined to an ignored one
                self._excluded = exclusions.load(self._run.home, db)
        elif project:
            project = db.transcripts.cursor(job.key).project or project  # merged meanwhile
        self._excluded.check_names(project)
        if news.is_remine:
            db.windows.reopen(job.key)
        windows.store(db, job.key, project, news.signals)
        db.transcripts.save_cursor(replace(news.cursor, project=project))
        if job.automatic and news.withheld:
            db.transcripts.withheld(job.key).set(sorted(news.withheld))
        if news.inherited:  # the host may delete the disabled session before its fork
            for hashed in news.inherited:
                db.exclusions.add(ExclusionKind.WINDOW, hashed)
            exclusions.save(self._run.home, db)

    def _completed(
        self, signals: list[Signal], job: Job, host: str, modified_at: float
    ) -> list[Signal]:
        """Fill in the host, and the session and time where the records had none that can be."""
        latest = max((s.at for s in signals if isinstance(s, Window)), default=0.0)
        written_by = modified_at
        if clock.is_future(modified_at):
            written_by = clock.last_sound_time(self._run.home, self._run.db)
        written_by = min(written_by, time.time())
        completed = []
        for index, signal in enumerate(signals):
            if isinstance(signal, Window):
                at = signal.at or written_by
                if clock.is_future(latest):
                    at = min(at, written_by - (len(signals) - index) / 1e6)  # keeps their order
                session = signal.session or job.session_id or Path(job.key).stem
                signal = signal._replace(session=session, at=at, host=host)
            completed.append(signal)
        return completed


def _bookmark_of(cursor: Cursor) -> Bookmark:
    if not cursor.offset_bytes:  # a rewound cursor keeps its old fingerprint
        return Bookmark(memory=cursor.state.get("reader"))
    return Bookmark(cursor.offset_bytes, cursor.fingerprint, cursor.state.get("reader"))
