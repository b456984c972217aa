"""The project that a command works on, and the folder that holds its files."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from culi_learn.privacy.consent import require_not_ignored
from culi_learn.store.database import Database
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from culi_learn.system.place import Place, ancestors, locate


@dataclass(frozen=True)
class Checkout:
    project: str
    folder: str  # the top of this worktree, which need not be the repository's first
    place: Place


# Stands for the cards of no project, whose files are in the user's profile.
EVERYWHERE = Checkout("", "", Place("", []))


def checkout_at(home: Home, db: Database, folder: str) -> Checkout:
    folder = os.path.realpath(folder)
    require_not_ignored(home, db, folder)
    place = locate(folder)
    top = next((above for above in ancestors(folder) if f"dir:{above}" in place.aliases), folder)
    return Checkout(db.projects.register(place), top, place)


def all_checkouts(home: Home, db: Database) -> Iterator[Checkout]:
    """Each known project that is not ignored, and is still where it was."""
    for project, place in db.projects.places().items():
        root = place.root
        if os.path.isabs(root) and os.path.isdir(root):
            with suppress(UsageError):
                if (checkout := checkout_at(home, db, root)).project == project:
                    yield checkout
