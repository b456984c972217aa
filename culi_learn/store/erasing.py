"""Take words out of the database, and then out of its files."""

from collections.abc import Iterable

from culi_learn.store.database import Database

_WIPE_OWED = "wipe_owed"
STILL_IN_FILE = (
    "Another program has the database open, so the erased words are still in its file. "
    "Close that program and run `culi learn`, which finishes erasing them."
)


def erase_windows(db: Database, ids: Iterable[int]) -> None:
    """An unmined window comes back if its transcript may be read again."""
    for window in ids:
        db.run(
            "UPDATE windows SET status = iif(status = 'mined', 'purged', 'wanted'), body = '' "
            "WHERE id = ? AND body != ''",
            window,
        )
        erase_echoes(db, window)


def erase_echoes(db: Database, window: int) -> None:
    """What was noted of a window, and the agent's reply, which often repeats its words."""
    db.run("DELETE FROM observations WHERE window = ?", window)
    db.run(
        "UPDATE windows SET body = json_set(body, '$.before', '') WHERE body != '' AND id = "
        "(SELECT min(id) FROM windows WHERE id > ?1 AND kind = 'turn' "
        "AND transcript = (SELECT transcript FROM windows WHERE id = ?1))",
        window,
    )


def owe_wipe(db: Database) -> None:
    """Call this in the transaction that erases, so that a crash cannot lose the debt."""
    db.put(_WIPE_OWED, True)


def wipe_if_owed(db: Database) -> bool:
    """Returns whether the files now hold no erased words."""
    if not db.get(_WIPE_OWED):
        return True
    if not db.wipe_free_space():
        return False
    db.put(_WIPE_OWED, False)
    return True
