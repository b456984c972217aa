"""One run of the worker: Options in, Summary out. It is safe to start at any moment."""

import os
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from culi_learn.llm import outage
from culi_learn.llm.choose import OFFLINE, NoBackend, choose, payer_of
from culi_learn.llm.ledger import CapReached
from culi_learn.llm.metered import MeteredModel
from culi_learn.llm.outage import BackendDown
from culi_learn.mine import finding
from culi_learn.mine.drain import Drain
from culi_learn.privacy import consent, ignore
from culi_learn.queue import inbox, spool, stop_notice
from culi_learn.queue.lock import worker_lock
from culi_learn.run import Progress, Run, Summary
from culi_learn.store.database import open_database, scratch_copy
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
    options, progress = options or Options(), progress or Progress()
    home = Home(options.home)
    settings = _settings(home, options)
    summary = Summary(notes=list(settings.warnings))
    asked = finding.asked_for(home, options.paths, options.from_start)
    if chosen := _chosen_backend(home, options, settings):
        asked = [replace(job, backend=chosen) for job in asked]
    if options.dry_run:
        with scratch_copy(home) as db:
            _dry_run(Run(home, db, settings, summary, progress, False, options.ignore_caps), asked)
        return summary
    try:
        _Worker(home, settings, summary, progress, options).run(asked)
    except OSError as error:
        fix = "Check the free disk space and the folder's permissions. Queued jobs are kept."
        raise CuliError(f"{home.root} cannot be written: {error}. {fix}") from error
    except CuliError as error:
        stop_notice.write(home, str(error))
        raise
    return summary


def _settings(home: Home, options: Options) -> Settings:
    settings = config.load(home, automatic=options.automatic, backend=options.backend)
    return replace(settings, cheap_model=options.model or settings.cheap_model)


def _chosen_backend(home: Home, options: Options, settings: Settings) -> str:
    """The backend, if the person chose it for this run in place of the automatic runs' own."""
    if options.backend or settings.backend != config.load(home, automatic=True).backend:
        return settings.backend
    return ""


def _dry_run(run: Run, asked: list[inbox.Job]) -> None:
    from culi_learn.mine.preview import preview  # loads pydantic

    spool.apply(run.home, run.db)
    ignore.enforce(run.home, run.db, keep_files=True)
    jobs = inbox.merged([*inbox.read(run.home, run.home.inbox).jobs, *asked])
    backend, payer = None, "nobody yet"
    try:
        backend = choose(run.settings, automatic=False, home=run.home)
        run.summary.backend = backend.name if backend else OFFLINE
        payer = payer_of(backend)
    except NoBackend as error:
        run.summary.note(str(error))
    run.summary.jobs = len(jobs)
    run.summary.preview = preview(run, jobs, backend, payer)


class _Worker:
    def __init__(
        self, home: Home, settings: Settings, summary: Summary, progress: Progress, options: Options
    ) -> None:
        self.home, self.settings, self.summary = home, settings, summary
        self.progress, self.options = progress, options
        self._seen_names: set[str] = set()
        self._is_first_pass = True
        self._jobs: set[str] = set()
        self._mined: set[str] = set()
        self._clean: set[str] = set()
        self._failed: set[str] = set()

    def run(self, asked: list[inbox.Job]) -> None:
        self.home.create()
        for job in asked:
            inbox.add(self.home, job)
        self.summary.locked = not self._work()
        # A hook that fired while we held the lock started a worker that has already given up.
        while not self.summary.locked and self._has_news() and self._work():
            pass

    def _has_news(self) -> bool:
        return not self._seen_names.issuperset(json_names(self.home.inbox))

    def _work(self) -> bool:
        """Make one pass under the lock. Return False if another worker holds it."""
        with worker_lock(self.home) as held:
            if held:
                write_atomic(self.home.worker_pid, str(os.getpid()).encode())
                listing = self._list_jobs()
                with open_database(self.home) as db:
                    flags = self.options.automatic, self.options.ignore_caps
                    run = Run(self.home, db, self.settings, self.summary, self.progress, *flags)
                    self._pass(run, listing)
                    if not db.free_space.wipe_if_owed():
                        self.summary.note(STILL_IN_FILE)
        return held

    def _list_jobs(self) -> inbox.Listing:
        """One for each transcript. This needs no database, so the inbox is bounded without one."""
        names = json_names(self.home.inbox)
        listing = inbox.read(self.home, self.home.inbox, names)
        jobs = inbox.compact(self.home, listing.jobs)
        self._seen_names |= {*names, *(job.name for job in jobs)}
        if self.options.backend and self._is_first_pass:
            # This is the person's latest word on all that was queued before it.
            jobs = [replace(job, backend="") for job in jobs]
        self._is_first_pass = False
        return replace(listing, jobs=jobs)

    def _pass(self, run: Run, listing: inbox.Listing) -> None:
        # After the listing: a session's "disabled" note is older than any job for it.
        consent.catch_up(run.home, run.db)
        if run.is_paused():
            return
        drain = Drain(run, listing, self._failed)
        self._seen_names |= {job.name for job in drain.jobs.values()}
        self._jobs |= drain.jobs.keys()
        drain.read()
        try:
            self._mine(run, drain)
        except NoBackend as error:
            self._stop(str(error))
        steps.free(run)
        self._report(run, drain)

    def _mine(self, run: Run, drain: Drain) -> None:
        summary = run.summary
        backend = choose(run.settings, automatic=run.automatic, home=run.home)
        summary.backend = backend.name if backend else OFFLINE
        drain.leave_to_their_backend(summary.backend)
        if backend is None:
            drain.mine_offline()
            drain.finish(offline=True)
            return
        model = MeteredModel(
            backend,
            run.db,
            run.settings,
            ignore_caps=run.ignore_caps,
            totals=summary.usage,
            on_heartbeat=run.progress.heartbeat,
        )
        if run.automatic and (down := outage.backing_off(run.db, backend)):
            summary.backend_down = True
            self._stop(down.message)
        try:
            if not (summary.capped or summary.backend_down):
                drain.mine_with(model)
        except CapReached as error:
            summary.capped = True
            summary.note(f"{error} The queue is kept for the next UTC day, or for --ignore-caps.")
        except BackendDown as error:
            outage.record(run.db, backend, error)
            summary.backend_down = True
            self._stop(str(error))
        if not summary.backend_down:
            drain.mine_live_offline()
        drain.finish(offline=False)
        if drain.is_empty and not (summary.capped or summary.backend_down or run.is_paused()):
            steps.with_model(run, model, force_style=self.options.force_style)
        for swap in sorted(model.swaps):
            summary.note(swap)

    def _stop(self, problem: str) -> None:
        self.summary.problem = problem
        self.summary.note(problem)

    def _report(self, run: Run, drain: Drain) -> None:
        summary = run.summary
        self._mined |= drain.mined
        self._clean = (self._clean | drain.clean) - self._mined
        summary.jobs, summary.waiting = len(self._jobs), len(drain.jobs)
        summary.mined, summary.clean = len(self._mined), len(self._clean)
        run.db.runs.last.set({"at": time.time(), **asdict(summary)})
        down = outage.current(run.db) if summary.backend != OFFLINE else None
        if summary.capped:
            midnight = (time.time() // 86_400 + 1) * 86_400
            stop_notice.write(run.home, "the daily cap is reached, until midnight UTC", midnight)
        else:
            stop_notice.write(run.home, summary.problem or (down.message if down else None))
