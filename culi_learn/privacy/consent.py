"""What may be sent to a model."""

from culi_learn.cards import clock
from culi_learn.privacy import exclusions, ignore
from culi_learn.queue import spool
from culi_learn.store.database import Database
from culi_learn.system import paths
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from culi_learn.system.place import locate


def catch_up(home: Home, db: Database) -> None:
    """Store what hooks have noted, and act on all that the person has excluded so far."""
    clock.steady(home, db)
    notes = spool.apply(home, db)
    exclusions.save(home, db)
    spool.drop(home, notes)
    ignore.enforce(home, db)


def is_ignored(home: Home, db: Database, folder: str) -> bool:
    excluded = exclusions.load(home, db)
    place = locate(folder)
    try:
        excluded.check_place(folder, place)
        excluded.check_names(db.projects.find(place) or "")
    except exclusions.Excluded:
        return True
    return False


def require_not_ignored(home: Home, db: Database, folder: str) -> None:
    if is_ignored(home, db, folder):
        raise UsageError(
            f"{folder} is ignored, so nothing of it is sent to a model. "
            "`culi ignore --undo PATH` allows it again."
        )


def ignored_parts(home: Home, db: Database, folder: str) -> tuple[str, ...]:
    """The ignored folders inside a repository, as prefixes of its paths made `caseless`."""
    roots = {paths.real(folder), locate(folder).root}
    parts = []
    for ignored in exclusions.load(home, db).ignored.folders:
        for root in roots:
            part = paths.inside(ignored, root)
            part = part or paths.inside(paths.off_wsl(ignored), paths.off_wsl(root))
            if part:
                parts.append(paths.caseless(part) + "/")
    return tuple(parts)
