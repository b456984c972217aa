"""The project that a command works on, and the folder that holds its files."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

from culi_learn.privacy.consent import require_not_ignored
from culi_learn.store.database import Database
from culi_learn.system import paths
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from culi_learn.system.place import Place, locate


@dataclass(frozen=True)
class Checkout:
    project: str
    folder: str  # the top of this worktree, which need not be the repository's first
    place: Place


# Stands for the cards of no project, whose files are in the user's profile.
EVERYWHERE = Checkout("", "", Place("", []))


def checkout_at(home: Home, db: Database, folder: str) -> Checkout:
    folder = paths.real(folder)
    require_not_ignored(home, db, folder)
    place = locate(folder)
    return Checkout(db.projects.register(place), place.top_of(folder), place)


def all_checkouts(home: Home, db: Database) -> Iterator[Checkout]:
    """Each known project that is not ignored, and is still where it was."""
    for project, place in db.projects.places().items():
        if not (paths.is_local(place.root) and os.path.isdir(place.root)):
            continue
        try:
            checkout = checkout_at(home, db, place.root)
        except UsageError:
            continue
        if checkout.project == project:
            yield checkout
