"""What a run would send and cost, worked out on a copy of the database."""

from collections import defaultdict

from culi_learn.llm.backend import Backend
from culi_learn.llm.choose import OFFLINE, NoBackend, choose, payer_of
from culi_learn.llm.estimate import estimate_usd
from culi_learn.mine import finding, plan, windows
from culi_learn.mine.ingest import Ingestion
from culi_learn.mine.related import request_for
from culi_learn.privacy import ignore
from culi_learn.privacy.exclusions import Excluded
from culi_learn.queue import inbox, spool
from culi_learn.queue.inbox import Job
from culi_learn.run import Preview, ProjectShare, Run
from culi_learn.transcripts.source import Unreadable


def preview(run: Run, asked: list[Job]) -> None:
    """Fill in the run's summary. `run.db` must be a scratch copy."""
    spool.apply(run.home, run.db)
    ignore.enforce(run.home, run.db, keep_files=True)
    queued = inbox.read(run.home, run.home.inbox).jobs
    jobs = inbox.merged(queued + asked)
    run.summary.jobs = len(jobs)
    backend, payer = _who_would_answer(run)
    _read(run, jobs)
    shares = sorted(_shares(run, backend), key=lambda share: -share.size_bytes)
    run.summary.preview = Preview(
        payer,
        shares,
        calls=sum(share.calls for share in shares),
        estimated_usd=sum(share.estimated_usd for share in shares),
    )


def _who_would_answer(run: Run) -> tuple[Backend | None, str]:
    """The backend, and who pays for it."""
    try:
        backend = choose(run.settings, automatic=False, home=run.home)
    except NoBackend as error:
        run.summary.note(str(error))
        return None, "nobody yet"
    run.summary.backend = OFFLINE
    if backend:
        run.summary.backend = backend.name
    return backend, payer_of(backend)


def _read(run: Run, jobs: list[Job]) -> None:
    ingestion = Ingestion(run)
    for done, job in enumerate(jobs):
        run.progress.step("Reading", done, len(jobs))
        try:
            ingestion.ingest(finding.as_stored(run.db, job))
        except Excluded:
            continue
        except (Unreadable, OSError) as error:
            run.summary.note(f"{job.key} is unreadable: {error}")
    run.progress.step("Reading", len(jobs), len(jobs))


def _shares(run: Run, backend: Backend | None) -> list[ProjectShare]:
    pending = run.db.windows.pending()
    transcripts = defaultdict(set)
    for window in pending:
        transcripts[window.project].add(window.transcript)
    shares = {}
    for project, sessions in transcripts.items():
        shares[project] = ProjectShare(run.db.projects.name_of(project), len(sessions))
    for batch in plan.batches(pending, automatic=False, capped=not run.ignore_caps):
        sent = windows.load(run.db, plan.ids_in(batch))
        request = request_for(run.db, sent)
        share = shares[batch[0].project]
        share.calls += 1
        share.size_bytes += request.size_bytes
        share.requests.append(request.text)
        if backend:
            share.estimated_usd += estimate_usd(
                request.size_bytes, 1, backend.cheap_model, run.settings, backend.free
            )
    return list(shares.values())
