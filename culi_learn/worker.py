"""One run of the worker: Options in, Summary out. It is safe to start at any moment."""

import os
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from culi_learn.cards.clock import DAY_SECS
from culi_learn.llm import outage
from culi_learn.llm.backend import Backend
from culi_learn.llm.choose import OFFLINE, NoBackend, choose
from culi_learn.llm.ledger import CapReached
from culi_learn.llm.metered import MeteredModel
from culi_learn.llm.outage import BackendDown
from culi_learn.mine import finding
from culi_learn.mine.drain import Drain, Outcomes
from culi_learn.mine.second_reader.step import read_doubts
from culi_learn.privacy import consent, retention
from culi_learn.queue import inbox, stop_notice
from culi_learn.queue.inbox import Job, Listing
from culi_learn.queue.lock import worker_lock
from culi_learn.run import Progress, Run, Summary
from culi_learn.store.database import Database, open_database, scratch_copy
from culi_learn.store.free_space import STILL_IN_FILE
from culi_learn.system import config
from culi_learn.system.config import Settings
from culi_learn.system.errors import CuliError
from culi_learn.system.home import Home, json_names, write_atomic
from culi_learn.upkeep import steps

__all__ = ["Options", "Summary", "learn"]


@dataclass(frozen=True)
class Options:
    paths: Sequence[str | os.PathLike[str]] = ()  # transcripts or folders to queue first
    from_start: bool = False
    ignore_caps: bool = False
    force_style: bool = False
    dry_run: bool = False
    backend: str | None = None
    model: str | None = None  # for the cheap tier
    home: str | os.PathLike[str] | None = None
    automatic: bool = False  # started by a hook, with nobody watching


def learn(options: Options | None = None, progress: Progress | None = None) -> Summary:
    """Queue what was asked for, then drain the inbox.

    A cap, a lock and a backend that is down are reported in the summary. Bad settings raise
    UsageError, and a database that cannot be used raises CuliError.
    """
    worker = _Worker(options or Options(), progress or Progress())
    asked = worker.jobs_asked_for()
    if worker.options.dry_run:
        worker.preview(asked)
        return worker.summary
    try:
        worker.work(asked)
    except OSError as error:
        fix = "Check the free disk space and the folder's permissions. Queued jobs are kept."
        raise CuliError(f"{worker.home.root} cannot be written: {error}. {fix}") from error
    except CuliError as error:
        stop_notice.write(worker.home, str(error))
        raise
    return worker.summary


class _Worker:
    """The methods stand in the order in which a run goes through them."""

    def __init__(self, options: Options, progress: Progress) -> None:
        self.options = options
        self.progress = progress
        self.home = Home(options.home)
        self.settings = _settings(self.home, options)
        self.summary = Summary(notes=list(self.settings.warnings))
        self._outcomes = Outcomes()
        self._seen_job_files: set[str] = set()
        self._passes = 0

    def jobs_asked_for(self) -> list[Job]:
        jobs = finding.asked_for(self.home, self.options.paths, self.options.from_start)
        backend = self.settings.backend
        usual_backend = config.load(self.home, automatic=True).backend
        if self.options.backend or backend != usual_backend:
            # Another worker may come to these jobs first, and must not pay for them.
            return [replace(job, backend=backend) for job in jobs]
        return jobs

    def preview(self, asked: list[Job]) -> None:
        from culi_learn.mine.preview import preview  # loads pydantic

        with scratch_copy(self.home) as db:
            preview(replace(self._run_on(db), automatic=False), asked)

    def work(self, asked: list[Job]) -> None:
        self.home.create()
        for job in asked:
            inbox.add(self.home, job)
        while True:
            with worker_lock(self.home) as is_ours:
                if not is_ours:
                    self.summary.locked = self._passes == 0
                    return
                self._make_a_pass()
            # A worker that was started while we held the lock has given up, and left it all to us.
            if self.summary.paused and not os.path.exists(self.home.paused):
                self.summary.forget_pause()
            elif self._seen_job_files.issuperset(json_names(self.home.inbox)):
                return

    def _make_a_pass(self) -> None:
        write_atomic(self.home.worker_pid, str(os.getpid()).encode())
        listing = self._list_jobs()
        self._passes += 1
        with open_database(self.home) as db:
            run = self._run_on(db)
            # After the listing: a session's "disabled" note is older than any job for it.
            consent.catch_up(self.home, db)
            if run.is_paused():
                retention.purge(self.home, db)
            else:
                self._drain(run, listing)
            if not db.free_space.wipe_if_owed():
                self.summary.note(STILL_IN_FILE)

    def _list_jobs(self) -> Listing:
        """One for each transcript. This needs no database, so the inbox is bounded without one."""
        names = json_names(self.home.inbox)
        listing = inbox.read(self.home, self.home.inbox, names)
        jobs = inbox.compact(self.home, listing.jobs)
        self._seen_job_files.update(names)
        self._seen_job_files.update(job.name for job in jobs)
        if self.options.backend and self._passes == 0:
            # This is the person's latest word on all that was queued before it.
            jobs = [replace(job, backend="") for job in jobs]
        return replace(listing, jobs=jobs)

    def _drain(self, run: Run, listing: Listing) -> None:
        drain = Drain(run, listing, self._outcomes)
        self._seen_job_files.update(job.name for job in drain.jobs.values())
        drain.read()
        try:
            backend = choose(run.settings, automatic=run.automatic, home=run.home)
            if backend is None:
                self._mine_offline(drain)
            else:
                self._mine_with(backend, run, drain)
        except NoBackend as error:
            self._stop(str(error))
        steps.free(run)
        self._report(run, drain)

    def _mine_offline(self, drain: Drain) -> None:
        self.summary.backend = OFFLINE
        drain.leave_to_their_backend(OFFLINE)
        drain.mine_offline()
        drain.finish(offline=True)

    def _mine_with(self, backend: Backend, run: Run, drain: Drain) -> None:
        summary = self.summary
        summary.backend = backend.name
        drain.leave_to_their_backend(backend.name)
        model = MeteredModel(
            backend,
            run.db,
            run.settings,
            ignore_caps=run.ignore_caps,
            totals=summary.usage,
            on_heartbeat=run.progress.heartbeat,
        )
        self._send_calls(model, run, drain)
        if not summary.backend_down:
            drain.mine_live_offline()
        drain.finish(offline=False)
        if self._may_call() and not run.is_paused():
            steps.paid(run, model, "The second reading", read_doubts)
        # Mining has the first claim on the caps.
        if drain.is_empty and self._may_call() and not run.is_paused():
            steps.with_model(run, model, force_style=self.options.force_style)
        for swap in sorted(model.swaps):
            summary.note(swap)

    def _send_calls(self, model: MeteredModel, run: Run, drain: Drain) -> None:
        summary = self.summary
        down = outage.backing_off(run.db, model.backend)
        if down and run.automatic:
            summary.backend_down = True
            self._stop(down.message)
        if not self._may_call():
            return
        try:
            drain.mine_with(model)
        except CapReached as error:
            summary.capped = True
            summary.note(f"{error} The queue is kept for the next UTC day, or for --ignore-caps.")
        except BackendDown as error:
            outage.record(run.db, model.backend, error)
            summary.backend_down = True
            self._stop(str(error))

    def _report(self, run: Run, drain: Drain) -> None:
        summary = self.summary
        summary.jobs = len(self._outcomes.seen)
        summary.waiting = len(drain.jobs)
        summary.mined = len(self._outcomes.mined)
        summary.clean = len(self._outcomes.clean - self._outcomes.mined)
        run.db.runs.last.set({"at": time.time(), **asdict(summary)})
        if summary.capped:
            midnight = (time.time() // DAY_SECS + 1) * DAY_SECS
            stop_notice.write(run.home, "the daily cap is reached, until midnight UTC", midnight)
            return
        problem = summary.problem
        down = outage.current(run.db)
        if down and not problem and summary.backend != OFFLINE:
            problem = down.message
        stop_notice.write(run.home, problem)

    def _may_call(self) -> bool:
        return not (self.summary.capped or self.summary.backend_down)

    def _stop(self, problem: str) -> None:
        self.summary.problem = problem
        self.summary.note(problem)

    def _run_on(self, db: Database) -> Run:
        return Run(
            self.home,
            db,
            self.settings,
            self.summary,
            self.progress,
            automatic=self.options.automatic,
            ignore_caps=self.options.ignore_caps,
        )


def _settings(home: Home, options: Options) -> Settings:
    settings = config.load(home, automatic=options.automatic, backend=options.backend)
    return replace(settings, cheap_model=options.model or settings.cheap_model)
