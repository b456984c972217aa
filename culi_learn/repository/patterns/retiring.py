"""Retire the cards of work that was merged or deleted. It calls no model."""

from culi_learn.repository.patterns import pointers, watching
from culi_learn.repository.patterns.work import Work
from culi_learn.run import Run
from culi_learn.system.digest import digest
from culi_learn.system.git import Git, GitError


def retire_finished(run: Run) -> None:
    projects = {card.project for card in pointers.live(run.db)}
    for project in sorted(projects):
        folder = watching.folder_of(run.db, project)
        if not folder:
            continue  # a repository that is out of reach, perhaps on another disk, keeps its cards
        try:
            _retire_in(run, project, Git(folder))
        except GitError as error:
            run.summary.note(f"Branch patterns: {error}")


def _retire_in(run: Run, project: str, git: Git) -> None:
    db = run.db
    branches = git.branches()
    last_checked = db.watched.checked(project)
    if last_checked.get() == digest(branches):
        return
    cards = pointers.live(db, project)
    for branch in {card.qualifier for card in cards}:
        finished = pointers.by_path(db, cards, branch)
        if branch in branches.topics:
            work = Work.of(git, branches, branch)
            for path, old_path in work.changed().items():
                if path in finished and work.unmerged_lines(path, old_path):
                    del finished[path]
        else:
            watching.forget_branch(db, project, branch)
        run.summary.retired += pointers.retire(db, finished.values())
    last_checked.set(digest(branches))
