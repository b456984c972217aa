"""Make two projects one."""

from culi_learn.privacy import ignore
from culi_learn.share.team import folder, syncing
from culi_learn.store.database import Database
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from culi_learn.upkeep.projects.listing import meant_by


def merge(home: Home, db: Database, first: str, second: str) -> str:
    """Returns the project, which keeps the first one's id."""
    with db.transaction():
        meant_by(db, second)  # a folder may be new, and storing it may join projects
        kept = meant_by(db, first).project
        other = meant_by(db, second).project
        if kept == other:
            raise UsageError(f"{first} and {second} are one project already.")
        is_joined = db.teams.is_joined(kept) or db.teams.is_joined(other)
        if is_joined:
            _refuse_unseen_team(db, kept)
            _refuse_unseen_team(db, other)
        ignore.share_between(home, db, [kept, other])
        db.projects.merge(other, kept)
        if is_joined:
            syncing.set_membership(db, kept, is_joined=True)
        ignore.enforce(home, db)
    return kept


def _refuse_unseen_team(db: Database, project: str) -> None:
    """One project is joined as a whole."""
    checkout = db.projects.checkout_of(project)
    if checkout and not db.teams.is_joined(project) and folder.card_entries(checkout):
        raise UsageError(
            f"{checkout} has team cards that you have not joined, and merging would join them. "
            "Run `culi sync` there first, or `culi sync --leave` in the other project."
        )
