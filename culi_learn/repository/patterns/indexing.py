"""The daily look at the branches whose tips have moved."""

import time
from itertools import islice

from culi_learn.llm.metered import CallFailed, MeteredModel, Question
from culi_learn.privacy.consent import ignored_parts
from culi_learn.repository.patterns import phrases, pointers, prompt, watching
from culi_learn.repository.patterns.watching import PURPOSE
from culi_learn.repository.patterns.work import Work
from culi_learn.run import Run
from culi_learn.store.drafts import Draft
from culi_learn.system.digest import digest
from culi_learn.system.git import Git, GitError

MAX_CALLS = 4
MAX_BRANCHES = 50
_DAY_SECS = 86_400


def index(run: Run, model: MeteredModel) -> None:
    """Raises CapReached and BackendDown; the repository is then still due."""
    db, last_call = run.db, model.totals.calls + MAX_CALLS
    due = [watch for watch in db.watched.all() if abs(time.time() - watch.looked_at) >= _DAY_SECS]
    for project, _ in sorted(due, key=lambda watch: watch.looked_at):
        if model.totals.calls >= last_call:
            return
        if folder := watching.folder_of(db, project):
            try:
                _look(run, model, project, Git(folder), last_call)
            except GitError as error:
                run.summary.note(f"Branch patterns: {error}")
        db.watched.note_look(project, time.time())


def _look(run: Run, model: MeteredModel, project: str, git: Git, last_call: int) -> None:
    if not watching.may_send(run.home, run.db, project, git.folder):
        return
    branches, indexed = git.branches(), run.db.watched.tips(project)
    for gone in indexed.keys() - branches.topics.keys():
        watching.forget_branch(run.db, project, gone)
    latest = islice(branches.topics.items(), MAX_BRANCHES)
    moved = [b for b, tip in latest if indexed.get(b) != tip and phrases.is_plain_branch(b)]
    # New branches go first, or four busy ones would take every day's calls.
    for branch in sorted(moved, key=indexed.__contains__):
        if model.totals.calls >= last_call:
            return
        try:
            _index_branch(run, model, project, branch, Work.of(git, branches, branch))
        except (CallFailed, GitError) as error:
            run.summary.note(f"Branch patterns: `{branch}` is left until it next moves: {error}")
        if not watching.may_send(run.home, run.db, project, git.folder):
            return
        run.db.watched.save_tip(project, branch, branches.topics[branch])


def _index_branch(run: Run, model: MeteredModel, project: str, branch: str, work: Work) -> None:
    db = run.db
    left_out = ignored_parts(run.home, db, work.git.folder)
    excerpts = work.excerpts(left_out)
    request = prompt.request(excerpts)
    asked = Draft(project, PURPOSE, branch, digest(request.text), body="")
    # A rebase, or a commit to the docs, moves the tip and leaves the request as it was.
    if not excerpts or asked in db.drafts.of(project, PURPOSE):
        return
    from culi_learn.repository.patterns.answer import Answer

    def may_send() -> bool:
        if run.is_paused() or not watching.may_send(run.home, db, project, work.git.folder):
            return False
        return ignored_parts(run.home, db, work.git.folder) == left_out

    def store(answer: Answer) -> None:
        if not watching.may_send(run.home, db, project, work.git.folder):
            return  # turned off while the call was in flight
        found: dict[str, str] = {}
        for claim in answer.patterns:
            added = excerpts.get(claim.path)
            phrase = added and phrases.checked_phrase(claim.what, claim.path, added)
            if phrase and len(found) < prompt.MAX_PATTERNS:
                found.setdefault(claim.path, phrase)
        pointers.store(run, project, branch, found, excerpts)
        db.drafts.save(asked)

    model.ask(
        Question(PURPOSE, request, Answer.parse, store, background_share=True, may_send=may_send)
    )
