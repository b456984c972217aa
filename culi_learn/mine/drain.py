"""One pass over the inbox: read every job, mine what is pending, then drop the finished jobs."""

import math
import sqlite3
from dataclasses import dataclass, field, replace

from culi_learn.cards import clock
from culi_learn.hosts.transcript import stamp_of
from culi_learn.llm.metered import MeteredModel
from culi_learn.mine import finding, live, plan
from culi_learn.mine.ingest import Ingestion
from culi_learn.mine.offline import mine_offline
from culi_learn.privacy import sightings
from culi_learn.privacy.exclusions import Excluded
from culi_learn.queue import attempts, inbox
from culi_learn.queue.inbox import Job, Listing
from culi_learn.run import Run
from culi_learn.store.windows import Pending
from culi_learn.system.errors import UsageError
from culi_learn.system.log import log_exception
from culi_learn.transcripts.source import Busy, NotAFile, Unreadable

# A transcript that we cannot see may be in another container, or on a disk that is unplugged.
MISSING_DAYS = 7


@dataclass
class Outcomes:
    """The transcripts of one run, over all its passes."""

    seen: set[str] = field(default_factory=set)
    mined: set[str] = field(default_factory=set)
    clean: set[str] = field(default_factory=set)  # needed no call
    failed: set[str] = field(default_factory=set)  # have used an attempt, and get no second


class Drain:
    """`jobs` are those that are still queued. They and the sets below go by transcript."""

    def __init__(self, run: Run, listing: Listing, outcomes: Outcomes) -> None:
        self._run = run
        self._outcomes = outcomes
        self._ingestion = Ingestion(run)
        self._unread: set[str] = set()  # since the person paused
        self._missing: set[str] = set()
        self._live: set[str] = set()
        self._needed_a_call: set[str] = set()
        self._for_another_backend: set[str] = set()
        for name in listing.corrupt:
            inbox.park(run.home, name)
            run.summary.parked += 1
            run.summary.note(f"{name} is not a valid job, and was parked in {run.home.parked}.")
        listed = [finding.as_stored(run.db, job) for job in listing.jobs]
        self.jobs = {job.key: job for job in listed}
        if run.automatic or any(job.automatic for job in listing.jobs):
            for job in finding.sweep(run.home, run.db, self.jobs, automatic=run.automatic):
                self.jobs[job.key] = job
        outcomes.seen.update(self.jobs)

    def read(self) -> None:
        """Runs whatever the cap or the backend, because hosts delete old transcripts."""
        for done, job in enumerate(list(self.jobs.values())):
            self._run.progress.step("Reading", done, len(self.jobs))
            if self._run.is_paused():
                self._unread.add(job.key)
            elif job.key not in self._outcomes.failed:
                self._read(job)
        self._run.progress.step("Reading", len(self.jobs), len(self.jobs))
        self._needed_a_call = self._needing_a_call()
        if self._run.automatic:
            self._live = {key for key, job in self.jobs.items() if live.is_live(job)}

    def leave_to_their_backend(self, backend: str) -> None:
        """Keep out of this pass the jobs for which the person chose another backend."""
        for key, job in self.jobs.items():
            if job.backend not in ("", backend):
                self._for_another_backend.add(key)
                self._run.summary.note(f"Some jobs wait for `culi learn --backend {job.backend}`.")

    def mine_with(self, model: MeteredModel) -> None:
        run = self._run
        ready = live.allowed(run.db, self._live, self._pending())
        batches = plan.batches(ready, automatic=run.automatic, capped=not run.ignore_caps)
        batches = live.one_call_each(batches, self._live)
        if batches:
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
        staying = self._unread | self._missing | self._for_another_backend | self._outcomes.failed
        if not offline:
            staying |= self._needing_a_call()
        for key in list(self.jobs):
            if key in staying:
                continue
            inbox.finish(self._run.home, self.jobs.pop(key))
            if key in self._needed_a_call:
                self._outcomes.mined.add(key)
            else:
                self._outcomes.clean.add(key)

    @property
    def is_empty(self) -> bool:
        """Whether nothing that could be mined now is left."""
        return self.jobs.keys() <= self._live | self._missing | self._for_another_backend

    def _pending(self) -> list[Pending]:
        left_out = self._outcomes.failed | self._for_another_backend
        pending = [w for w in self._run.db.windows.pending() if w.transcript not in left_out]
        if self._run.automatic:
            return self._without_offline_history(pending)
        return pending

    def _without_offline_history(self, pending: list[Pending]) -> list[Pending]:
        """What no hook saw, and the person had `offline` read, goes to a model only if asked."""
        unseen_until = {}
        for key in {window.transcript for window in pending if window.seen_offline}:
            job = self.jobs.get(key, Job(key, automatic=True))
            sighting = sightings.load(self._run.home, job.parent or key)
            if not job.automatic:
                unseen_until[key] = 0.0
            elif sighting:
                unseen_until[key] = sighting.missed_until
            else:
                unseen_until[key] = math.inf
        return [w for w in pending if not w.seen_offline or w.at >= unseen_until[w.transcript]]

    def _needing_a_call(self) -> set[str]:
        pending = self._pending()
        if self._run.automatic:
            pending = [window for window in pending if not window.rides_along]
        return plan.transcripts_in(pending)

    def _read(self, job: Job) -> None:
        run = self._run
        try:
            self._ingestion.ingest(job)
        except FileNotFoundError:
            self._wait_for_transcript(job)
        except Busy as error:
            self._missing.add(job.key)
            run.summary.note(f"{job.key} waits for the next run: {error}.")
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
        stamp = stamp_of(job.key)
        if stamp is not None:
            cursor = self._run.db.transcripts.cursor(job.key)
            if cursor.is_at_rest:  # or what was written since would pass for read
                cursor = cursor.rewound()
            self._run.db.transcripts.save_cursor(replace(cursor, file_stamp=stamp.text))

    def _fail(self, transcript: str, cause: str, *, final: bool = False) -> None:
        run = self._run
        job = self.jobs.get(transcript) or Job(transcript)
        self._outcomes.failed.add(transcript)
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
