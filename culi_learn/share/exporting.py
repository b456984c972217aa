"""One export: a plan for each chosen project, which is then applied or only shown."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from culi_learn.documents.marked_block import FileChange
from culi_learn.hosts.targets import Target
from culi_learn.privacy import exclusions
from culi_learn.privacy.checkout import EVERYWHERE, Checkout, all_checkouts, checkout_at
from culi_learn.share import left_out, to_folder, to_instructions
from culi_learn.store.database import Database
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home


@dataclass
class Exported:
    changes: list[FileChange] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def export(
    home: Home,
    db: Database,
    destination: Target | Path,
    *,
    every_project: bool,
    with_global: bool,
    apply: bool,
) -> Exported:
    """To one of a host's files, or to a folder of card files."""
    if every_project:
        checkouts = list(all_checkouts(home, db))
    else:
        checkouts = [checkout_at(home, db, ".")]
    if with_global:
        checkouts.append(EVERYWHERE)

    ignored = exclusions.load(home, db).ignored_projects
    if every_project and not isinstance(destination, Target):
        checkouts += _without_a_folder(db, {checkout.project for checkout in checkouts} | ignored)

    result = Exported()
    for checkout in checkouts:
        try:
            if isinstance(destination, Target):
                plan = to_instructions.plan(db, checkout, destination)
            else:
                folder = Path(os.path.abspath(destination.expanduser()))
                plan = to_folder.plan(db, checkout, folder, named=every_project)
            if apply:
                plan.apply(db)
        except (UsageError, OSError) as error:
            if not every_project:
                raise
            # One project's file must not hold up the others.
            result.problems.append(f"{error} {left_out.after_a_failure(db, checkout)}")
            continue
        result.changes += [change for change in plan.changes if change.old or change.new]
        result.notes += plan.notes
    covered = {checkout.project for checkout in checkouts}
    result.notes += left_out.notes(db, covered, ignored, every_project=every_project)
    return result


def _without_a_folder(db: Database, passed_over: set[str]) -> list[Checkout]:
    """The other projects. Their folders are gone, or hold another repository by now."""
    checkouts = []
    for project, place in db.projects.places().items():
        if project not in passed_over:
            checkouts.append(Checkout(project, "", place))
    return checkouts
