"""One export: a plan for each chosen project, which is then applied or only shown."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from culi_learn.documents.marked_block import FileChange
from culi_learn.hosts.targets import Target
from culi_learn.privacy.checkout import EVERYWHERE, all_checkouts, checkout_at
from culi_learn.share import to_folder, to_instructions
from culi_learn.share.plan import exportable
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
            result.problems.append(str(error))  # one project's file must not hold up the others
            continue
        result.changes += [change for change in plan.changes if change.old or change.new]
        result.notes += plan.notes
    if not with_global and exportable(db, EVERYWHERE):
        result.notes.append("Your global cards are left out. --global adds them.")
    return result
