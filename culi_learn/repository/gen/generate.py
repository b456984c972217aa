"""One run of gen: from a checkout to the change of its instruction file."""

from dataclasses import dataclass

from culi_learn.documents.marked_block import FileChange
from culi_learn.hosts.host import Host
from culi_learn.llm.metered import Totals
from culi_learn.privacy import consent
from culi_learn.repository.gen import target
from culi_learn.repository.gen.drafting import Draft, draft_from
from culi_learn.repository.gen.facts import facts_for
from culi_learn.run import Progress, Run
from culi_learn.store.database import open_database
from culi_learn.system import config
from culi_learn.system.git import Git
from culi_learn.system.home import Home
from culi_learn.system.place import locate


@dataclass(frozen=True)
class Generated:
    host: Host
    draft: Draft
    change: FileChange
    applied: bool  # the file was written
    backend: str | None  # None when no call was due
    usage: Totals
    notes: list[str]


def generate(
    home: Home, git: Git, host: Host, *, backend: str | None, apply: bool, progress: Progress
) -> Generated:
    settings = config.load(home, backend=backend)
    draft = Draft()
    blocks = {}
    with open_database(home) as db:
        consent.require_not_ignored(home, db, git.folder)
        facts = facts_for(home, db, git, host)
        run = Run(home, db, settings, progress=progress)
        if facts.paths:
            project = db.projects.register(locate(git.folder))
            draft = draft_from(run, project, facts)
            blocks[target.BLOCK] = draft.markdown

    notes = [*settings.warnings, *facts.notes, *run.summary.notes]
    if draft.lines:
        for file in target.others_with_sections(git.folder, host):
            notes.append(
                f"{file.name} has generated sections too, and {host.title} will read both."
            )

    change = host.files.context_change(git.folder, blocks)
    if apply:
        change.write()
    return Generated(
        host,
        draft,
        change,
        applied=apply and change.changed,
        backend=run.summary.backend,
        usage=run.summary.usage,
        notes=notes,
    )
