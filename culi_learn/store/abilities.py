"""What this machine's SQLite can do."""

import sqlite3
from contextlib import closing

_FEATURES = {
    "FTS5": "CREATE VIRTUAL TABLE probe USING fts5(words)",
    "JSON": "SELECT json('[]')",
}


def missing_feature() -> str | None:
    with closing(sqlite3.connect(":memory:")) as db:
        for feature, statement in _FEATURES.items():
            try:
                db.execute(statement)
            except sqlite3.OperationalError:
                return feature
    return None


def can_use_wal(scratch_file: str) -> bool:
    with closing(sqlite3.connect(scratch_file)) as db:
        (mode,) = db.execute("PRAGMA journal_mode = WAL").fetchone()
        db.execute("CREATE TABLE probe (x)")  # the first write maps the shared memory
    return bool(mode == "wal")
