"""One pass over the inbox: read every job, mine what is pending, then drop the finished jobs."""

import os
import sqlite3
from dataclasses import replace

from culi_learn.cards import clock
from culi_learn.hosts.discovery import current_path
from culi_learn.llm.metered import MeteredModel
from culi_learn.mine import finding, live, plan
from culi_learn.mine.ingest import Ingestion
from culi_learn.mine.offline import mine_offline
from culi_learn.privacy import sightings
from culi_learn.privacy.exclusions import Excluded
from culi_learn.queue import attempts, cursors, inbox
from culi_learn.queue.inbox import Job, Listing
from culi_learn.run import Run
from culi_learn.store.windows import Pending
from culi_learn.system.errors import UsageError
from culi_learn.system.log import log_exception
from culi_learn.transcripts.records import NotAFile, Unreadable

# A transcript that we cannot see may be in another container, or on a disk that is unplugged.
MISSING_DAYS = 7


class Drain:
    """`failed` holds the transcripts that have used an attempt in this run, in any pass."""

    def __init__(self, run: Run, listing: Listing, failed: set[str]) -> None:
        self._run, self._failed = run, failed
        self._ingestion = Ingestion(run)
        for name in listing.corrupt:
            inbox.park(run.home, name)
            run.summary.parked += 1
            run.summary.note(f"{name} is not a valid job, and was parked in {run.home.parked}.")
        self.jobs = {job.key: job for job in listing.jobs}
        if run.automatic:
            self.jobs |= {job.key: job for job in finding.sweep(run.home, run.db, self.jobs)}
        self._others: set[str] = set()  # for another backend
        self._missing: set[str] = set()
        self.mined: set[str] = set()
        self.clean: set[str] = set()
        self._due: set[str] = set()
        self._unread: set[str] = set()
        self._live: set[str] = set()

    def leave_to_their_backend(self, backend: str) -> None:
        """Keep out of this pass the jobs for which the person chose another backend."""
        chosen = {key: job.backend for key, job in self.jobs.items() if job.backend}
        self._others = {key for key, name in chosen.items() if name != backend}
        for name in sorted({chosen[key] for key in self._others}):
            self._run.summary.note(f"Some jobs wait for `culi learn --backend {name}`.")

    def read(self) -> None:
        """Runs whatever the cap or the backend, because hosts delete old transcripts."""
        for done, job in enumerate([*self.jobs.values()]):
            self._run.progress.step("Reading", done, len(self.jobs))
            if self._run.is_paused():
                self._unread.add(job.key)
            elif job.key not in self._failed:
                self._read(job)
        self._run.progress.step("Reading", len(self.jobs), len(self.jobs))
        self._due = self._owing()
        if self._run.automatic:
            self._live = {key for key, job in self.jobs.items() if live.is_live(job)}

    @property
    def is_empty(self) -> bool:
        """Whether nothing that could be mined now is left."""
        return self.jobs.keys() <= self._live | self._missing | self._others

    def mine_with(self, model: MeteredModel) -> None:
        run = self._run
        ready = live.allowed(run.db, self._live, self._pending())
        batches = plan.batches(ready, automatic=run.automatic, capped=not run.ignore_caps)
        if batches := live.one_call_each(batches, self._live):
            from culi_learn.mine.dispatch import Dispatcher  # loads pydantic

            Dispatcher(run, model, self._fail).send(batches)

    def mine_offline(self) -> None:
        mine_offline(self._run, self._pending())

    def mine_live_offline(self) -> None:
        """A session that is still going gets the free rules while it waits for the model."""
        if self._live:
            mine_offline(self._run, (w for w in self._pending() if w.transcript in self._live))

    def finish(self, *, offline: bool) -> None:
        """The job file goes last, so a crash before this repeats no work and loses none."""
        owing = self._unread | self._missing | self._others
        if not offline:
            owing |= self._owing()
        for key, job in [*self.jobs.items()]:
            if key not in owing and key not in self._failed:
                inbox.finish(self._run.home, self.jobs.pop(key))
                (self.mined if job.key in self._due else self.clean).add(key)

    def _pending(self) -> list[Pending]:
        left_out = self._failed | self._others
        pending = [w for w in self._run.db.windows.pending() if w.transcript not in left_out]
        if self._run.automatic:
            # What the person had `offline` read goes to a model only when they ask again.
            read_offline = {w.transcript for w in pending if w.seen_offline} - self.jobs.keys()
            unseen = {key for key in read_offline if not sightings.load(self._run.home, key)}
            return [window for window in pending if window.transcript not in unseen]
        return pending

    def _owing(self) -> set[str]:
        """The transcripts that need a call."""
        automatic = self._run.automatic
        return {w.transcript for w in self._pending() if not (automatic and w.rides_along)}

    def _read(self, job: Job) -> None:
        run = self._run
        try:
            self._ingestion.ingest(job)
        except FileNotFoundError:
            self._wait_for_transcript(job)
        except NotAFile as error:
            run.summary.note(f"{job.key} was skipped: {error}.")
        except Excluded:
            self._leave_alone(job)
        except Unreadable as error:
            self._leave_alone(job)
            self._fail(job.key, f"unreadable: {error}", final=True)
        except (sqlite3.Error, UsageError):
            raise
        except Exception as error:
            log_exception(run.home, f"reading {job.key}")
            self._leave_alone(job)
            self._fail(job.key, f"unreadable: {error}")

    def _wait_for_transcript(self, job: Job) -> None:
        run = self._run
        is_overdue = inbox.waited_secs(run.home, job) > MISSING_DAYS * clock.DAY_SECS
        is_from_a_hook = job.automatic or job.session_id
        if not is_from_a_hook or (is_overdue and not clock.is_in_doubt(run.db)):
            run.summary.note(f"{job.key} is gone, so nothing new was read from it.")
            return
        self._missing.add(job.key)
        if not run.automatic:
            run.summary.note(f"{job.key} cannot be seen here. Its job waits {MISSING_DAYS} days.")

    def _leave_alone(self, job: Job) -> None:
        """Keep the sweep from queueing the file again until it changes."""
        if os.path.exists(path := current_path(job.key)):
            stamp = cursors.file_stamp(os.stat(path))
            cursor = self._run.db.transcripts.cursor(job.key)
            if cursor.is_at_rest:  # or what was written since would pass for read
                cursor = cursor.rewound()
            self._run.db.transcripts.save_cursor(replace(cursor, file_stamp=stamp))

    def _fail(self, transcript: str, cause: str, *, final: bool = False) -> None:
        run, job = self._run, self.jobs.get(transcript) or Job(transcript)
        self._failed.add(transcript)
        used = run.db.transcripts.record_failure(job.key, cause)
        run.summary.failed += 1
        if final or used >= attempts.MAX_ATTEMPTS:
            attempts.park(run.home, run.db, job)
            self.jobs.pop(transcript, None)
            run.summary.parked += 1
            run.summary.note(f"{transcript} was parked ({cause}). `culi retry` queues it again.")
        else:
            run.summary.note(
                f"{transcript} failed, attempt {used} of {attempts.MAX_ATTEMPTS}: {cause}"
            )
