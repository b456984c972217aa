"""Copies of the database in the home: one from before each migration, and damaged ones."""

import os
from contextlib import closing
from pathlib import Path

from culi_learn.store.connection import Connection
from culi_learn.system.home import new_name, remove, rename, sync

_BEFORE_MIGRATION = ".format-"
_DAMAGED = ".damaged-"
# What was read of sessions is kept for a limited time, and erased when it is excluded.
_WITHOUT_SESSIONS = """
UPDATE windows SET body = '', status = 'purged' WHERE body != '';
DELETE FROM transcripts;
DELETE FROM observations;
DELETE FROM drafts;
DELETE FROM calls;
DELETE FROM meta;
"""


def keep_before_migration(sql: Connection) -> None:
    """In its old format, so that a fault in the migration cannot reach it."""
    target = f"{sql.path}{_BEFORE_MIGRATION}{sql.value('PRAGMA user_version')}"
    draft = target + ".tmp"
    with closing(Connection(":memory:")) as copy:
        sql.sqlite.backup(copy.sqlite)
        copy.sqlite.executescript(_WITHOUT_SESSIONS)
        remove(draft)
        Path(draft).touch(0o600)
        copy.run("VACUUM INTO ?", draft)
    with open(draft, "r+b") as file:
        sync(file.fileno())
    rename(draft, target)


def set_damaged_aside(database: str) -> str:
    target = f"{database}{_DAMAGED}{new_name()}"
    for suffix in ("-wal", ""):
        if os.path.exists(database + suffix):
            rename(database + suffix, target + suffix)
    return target


def remove_before_migrations(database: str) -> None:
    _remove(database, _BEFORE_MIGRATION)


def remove_damaged(database: str) -> None:
    """Single words cannot be erased from a damaged file."""
    _remove(database, _DAMAGED)


def _remove(database: str, mark: str) -> None:
    path = Path(database)
    for file in path.parent.glob(f"{path.name}{mark}*"):
        remove(file)
