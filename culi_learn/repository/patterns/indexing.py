"""The daily look at the branches whose tips have moved."""

import time
from dataclasses import dataclass
from itertools import islice
from typing import Any

from culi_learn.cards.clock import DAY_SECS
from culi_learn.llm.backend import Request
from culi_learn.llm.metered import CallFailed, MeteredModel, Question
from culi_learn.privacy.consent import ignored_parts
from culi_learn.repository.patterns import phrases, pointers, watching
from culi_learn.repository.patterns.watching import PURPOSE
from culi_learn.repository.patterns.work import Work
from culi_learn.run import Run
from culi_learn.store.drafts import Draft
from culi_learn.system.digest import digest
from culi_learn.system.git import Branches, Git, GitError

MAX_CALLS = 4
MAX_BRANCHES = 50


def index(run: Run, model: MeteredModel) -> None:
    """Raises CapReached and BackendDown; the repository is then still due."""
    db = run.db
    call_limit = model.totals.calls + MAX_CALLS
    due = [watch for watch in db.watched.all() if abs(time.time() - watch.looked_at) >= DAY_SECS]
    for watch in sorted(due, key=lambda watch: watch.looked_at):
        if model.totals.calls >= call_limit:
            return
        folder = watching.folder_of(db, watch.project)
        if folder:
            try:
                _Look(run, model, watch.project, Git(folder)).index_branches(call_limit)
            except GitError as error:
                run.summary.note(f"Branch patterns: {error}")
        db.watched.note_look(watch.project, time.time())


@dataclass(frozen=True)
class _Look:
    """One day's look at one repository."""

    run: Run
    model: MeteredModel
    project: str
    git: Git

    def index_branches(self, call_limit: int) -> None:
        if not self._has_consent():
            return
        db = self.run.db
        branches = self.git.branches()
        indexed_tips = db.watched.tips(self.project)
        for gone in indexed_tips.keys() - branches.topics.keys():
            watching.forget_branch(db, self.project, gone)
        for branch in _moved(branches, indexed_tips):
            if self.model.totals.calls >= call_limit:
                return
            try:
                self._index_branch(branch, Work.of(self.git, branches, branch))
            except (CallFailed, GitError) as error:
                note = f"Branch patterns: `{branch}` is left until it next moves: {error}"
                self.run.summary.note(note)
            if not self._has_consent():
                return
            db.watched.save_tip(self.project, branch, branches.topics[branch])

    def _index_branch(self, branch: str, work: Work) -> None:
        db = self.run.db
        ignored = self._ignored_parts()
        excerpts = work.excerpts(ignored)
        if not excerpts:
            return
        data = {"files": [{"path": path, "added": added} for path, added in excerpts.items()]}
        asked = Draft(self.project, PURPOSE, name=branch, input_hash=_input_hash(data), body="")
        # A rebase, or a commit to the docs, moves the tip and leaves the request as it was.
        if asked in db.drafts.of(self.project, PURPOSE):
            return
        from culi_learn.repository.patterns import prompt  # slow, so only once a call is due

        def may_send() -> bool:
            if self.run.is_paused() or not self._has_consent():
                return False
            return self._ignored_parts() == ignored

        def store(answer: prompt.Answer) -> None:
            if not self._has_consent():
                return  # turned off while the call was in flight
            found: dict[str, str] = {}
            for claim in answer.patterns:
                if claim.path not in excerpts:
                    continue
                phrase = phrases.checked_phrase(claim.what, claim.path, excerpts[claim.path])
                if phrase and len(found) < prompt.MAX_PATTERNS:
                    found.setdefault(claim.path, phrase)
            pointers.store(self.run, self.project, branch, found, seen=excerpts)
            db.drafts.save(asked)

        question = Question(
            PURPOSE,
            prompt.request(data),
            prompt.Answer.parse,
            store,
            background_share=True,
            may_send=may_send,
        )
        self.model.ask(question)

    def _has_consent(self) -> bool:
        return watching.may_send(self.run.home, self.run.db, self.project, self.git.folder)

    def _ignored_parts(self) -> tuple[str, ...]:
        return ignored_parts(self.run.home, self.run.db, self.git.folder)


def _moved(branches: Branches, indexed_tips: dict[str, str]) -> list[str]:
    """New branches go first, or four busy ones would take every day's calls."""
    new = []
    changed = []
    for branch, tip in islice(branches.topics.items(), MAX_BRANCHES):
        if not phrases.is_plain_branch(branch):
            continue
        if branch not in indexed_tips:
            new.append(branch)
        elif indexed_tips[branch] != tip:
            changed.append(branch)
    return new + changed


def _input_hash(data: dict[str, Any]) -> str:
    """Of the request's user message, which needs neither the prompt nor its schema."""
    return digest(Request(system="", schema={}, data=data).text)
