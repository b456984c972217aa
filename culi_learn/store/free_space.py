"""Deleted words stay in the file's free pages and its write-ahead log until they are wiped."""

from culi_learn.store.connection import BUSY_SECS, Connection, Entry, Table

STILL_IN_FILE = (
    "Another program has the database open, so the erased words are still in its file. "
    "Close that program and run `culi learn`, which finishes erasing them."
)
_READER_SECS = 5


class FreeSpace(Table):
    def __init__(self, sql: Connection) -> None:
        super().__init__(sql)
        self._is_owed = Entry(sql, "wipe_owed", False)

    def owe_wipe(self) -> None:
        """Call this in the transaction that erases, so that a crash cannot lose the debt."""
        self._is_owed.set(True)

    def wipe_if_owed(self) -> bool:
        """Returns False if a reader still holds the old pages."""
        if not self._is_owed.get():
            return True
        with self._sql.lock:
            self._sql.run("VACUUM")
            self._sql.run(f"PRAGMA busy_timeout = {_READER_SECS * 1000}")
            was_blocked = self._sql.value("PRAGMA wal_checkpoint(TRUNCATE)")
            self._sql.run(f"PRAGMA busy_timeout = {BUSY_SECS * 1000}")
        if was_blocked:
            return False
        self._is_owed.set(False)
        return True
