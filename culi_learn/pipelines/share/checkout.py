"""The project that a command works on, and the folder that holds its files."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from culi_learn.base.errors import UsageError
from culi_learn.base.home import Home
from culi_learn.base.place import Place, ancestors, locate
from culi_learn.store import exclusions, projects
from culi_learn.store.database import Database


class Ignored(UsageError):
    """The user told us to leave this project alone."""


@dataclass(frozen=True)
class Checkout:
    project: str
    folder: str  # the top of this worktree, which need not be the repository's first
    place: Place


# Stands for the cards of no project, whose files are in the user's profile.
EVERYWHERE = Checkout("", "", Place("", []))


def refuse_ignored(home: Home, db: Database, folder: str) -> None:
    try:
        exclusions.load(home, db).check_place(folder, locate(folder))
    except exclusions.Excluded:
        raise Ignored(f"{folder} is ignored. `culi ignore --undo PATH` ends that.") from None


def checkout_at(home: Home, db: Database, folder: str) -> Checkout:
    folder = os.path.realpath(folder)
    refuse_ignored(home, db, folder)
    place = locate(folder)
    top = next((above for above in ancestors(folder) if f"dir:{above}" in place.aliases), folder)
    return Checkout(projects.register(db, place), top, place)


def all_checkouts(home: Home, db: Database) -> Iterator[Checkout]:
    """Each known project that is not ignored, and is still where it was."""
    for project, root in db.rows("SELECT id, root FROM projects ORDER BY name, root"):
        if os.path.isabs(root) and os.path.isdir(root):
            with suppress(Ignored):
                if (checkout := checkout_at(home, db, root)).project == project:
                    yield checkout
