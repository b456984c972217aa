"""How far each transcript has been read."""

import json
import os
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from culi_learn.store.database import Database

_AT_REST = {"at_rest": True}


@dataclass(frozen=True)
class Cursor:
    path: str
    offset_bytes: int = 0
    fingerprint: str = ""  # of the first and last 4 kB before the offset
    state: dict[str, Any] = field(default_factory=dict)  # the readers' own; bounded and redacted
    file_stamp: str = ""  # lets the sweep pass over an unchanged file without opening it
    project: str = ""
    skipped_older: bool = False  # records that no hook saw were left out, and may be asked for
    remined_at: float = 0.0

    @property
    def is_at_rest(self) -> bool:
        """All was read, and the state is dropped. If the file changes, it is read anew."""
        return self.state == _AT_REST

    @property
    def modified_at(self) -> float:
        return int(self.file_stamp.partition(":")[2] or 0) / 1e9

    def rewound(self) -> "Cursor":
        return replace(self, offset_bytes=0, state={})


def load(db: Database, path: str) -> Cursor:
    columns = ", ".join(f.name for f in fields(Cursor))
    for row in db.rows(f"SELECT {columns} FROM transcripts WHERE path = ?", path):
        return Cursor(**{**dict(row), "state": json.loads(row["state"])})
    return Cursor(path)


def save(db: Database, cursor: Cursor) -> None:
    db.upsert("transcripts", {**asdict(cursor), "state": json.dumps(cursor.state)})


def rewind(db: Database, path: str) -> None:
    """Erase the commands, output and replies that a cursor holds.

    That costs only a second reading: the windows' hashes keep a turn from counting twice.
    """
    db.run("UPDATE transcripts SET offset_bytes = 0, state = '{}' WHERE path = ?", path)


def rewind_all(db: Database) -> None:
    db.run("UPDATE transcripts SET offset_bytes = 0, state = '{}'")


def rest_idle(db: Database, since: float) -> None:
    for path, stamp in db.rows("SELECT path, file_stamp FROM transcripts WHERE offset_bytes"):
        if Cursor(path, file_stamp=stamp).modified_at < since:
            sql = "UPDATE transcripts SET offset_bytes = 0, state = ? WHERE path = ?"
            db.run(sql, json.dumps(_AT_REST), path)


def file_stamp(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}"
