"""Keep the hooks' snapshot in step with the database, through any writer.

It is marked as outdated before a change to the cards is committed, and replaced after. So a crash
or a full disk between the two sends hooks to the database, and never leaves them with old cards.
"""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

from culi_learn.store import snapshot
from culi_learn.store.connection import Connection
from culi_learn.store.snapshot import Snapshot, Unusable
from culi_learn.system.home import Home, patiently

OUTDATED_NS = 0  # a time of modification that no database has


class Publisher:
    def __init__(self, home: Home, sql: Connection, build: Callable[[], dict[str, Any]]) -> None:
        self._home = home
        self._sql = sql
        self._build = build
        self._is_in_step = False

    def before_commit(self) -> None:
        if self._published_revision() != self._revision():
            with suppress(FileNotFoundError):
                self._stamp(OUTDATED_NS)

    def after_commit(self) -> None:
        """If it cannot be written, hooks read the database until a later writer can."""
        self._is_in_step = False
        try:
            if self._published_revision() != self._revision():
                with self._sql.others_kept_out():
                    snapshot.write(self._home.snapshot, self._build(), self._revision())
            self._is_in_step = True
        except (OSError, sqlite3.OperationalError):
            # Not every change passes `before_commit`, and another writer may have undone its mark.
            with suppress(OSError):
                self._stamp(OUTDATED_NS)
        self.mark_as_current()

    def mark_as_current(self) -> None:
        """Also after closing, which moves the log into the database's file."""
        if self._is_in_step:
            with suppress(OSError):
                self._stamp(os.stat(self._home.database).st_mtime_ns)

    def _stamp(self, modified_ns: int) -> None:
        patiently(lambda: os.utime(self._home.snapshot, ns=(modified_ns, modified_ns)))

    def _revision(self) -> int:
        return int(self._sql.value("SELECT mark FROM revision"))

    def _published_revision(self) -> int | None:
        try:
            with closing(Snapshot(self._home.snapshot, is_brief=True)) as published:
                return published.revision
        except Unusable:
            return None
