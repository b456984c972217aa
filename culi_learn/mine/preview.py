"""What a run would send and cost, worked out on a copy of the database."""

from contextlib import suppress

from culi_learn.llm.backend import Backend
from culi_learn.llm.estimate import estimate_usd
from culi_learn.mine import plan, windows
from culi_learn.mine.ingest import Ingestion
from culi_learn.mine.related import request_for
from culi_learn.privacy.exclusions import Excluded
from culi_learn.queue.inbox import Job
from culi_learn.run import Preview, ProjectShare, Run
from culi_learn.transcripts.records import Unreadable


def preview(run: Run, jobs: list[Job], backend: Backend | None, payer: str) -> Preview:
    """`run.db` must be a scratch copy."""
    ingestion = Ingestion(run)
    for done, job in enumerate(jobs):
        run.progress.step("Reading", done, len(jobs))
        try:
            with suppress(Excluded):
                ingestion.ingest(job)
        except (Unreadable, OSError) as error:
            run.summary.note(f"{job.key} is unreadable: {error}")
    run.progress.step("Reading", len(jobs), len(jobs))
    pending = run.db.windows.pending()
    shares: dict[str, ProjectShare] = {}
    for project, _ in dict.fromkeys((w.project, w.transcript) for w in pending):
        shares.setdefault(project, ProjectShare(run.db.projects.name_of(project))).sessions += 1
    for batch in plan.batches(pending, automatic=False, capped=not run.ignore_caps):
        request = request_for(run.db, windows.load(run.db, (w.id for w in batch)))
        share = shares[batch[0].project]
        share.calls += 1
        share.size_bytes += request.size_bytes
        share.requests.append(request.text)
        if backend:
            share.estimated_usd += estimate_usd(
                request.size_bytes, 1, backend.cheap_model, run.settings, backend.free
            )
    listed = sorted(shares.values(), key=lambda share: -share.size_bytes)
    return Preview(
        payer, listed, sum(s.calls for s in listed), sum(s.estimated_usd for s in listed)
    )
