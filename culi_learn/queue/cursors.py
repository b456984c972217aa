"""How far each transcript has been read."""

import json
import os
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from culi_learn.store.database import Database


@dataclass(frozen=True)
class Cursor:
    path: str
    offset_bytes: int = 0
    fingerprint: str = ""  # of the first and last 4 kB before the offset
    state: dict[str, Any] = field(default_factory=dict)  # the readers' own; bounded and redacted
    file_stamp: str = ""  # lets the sweep pass over an unchanged file without opening it
    project: str = ""
    skipped_older: bool = False  # the sweep left out records that a later job may ask for
    remined_at: float = 0.0


def load(db: Database, path: str) -> Cursor:
    columns = ", ".join(f.name for f in fields(Cursor))
    for row in db.rows(f"SELECT {columns} FROM transcripts WHERE path = ?", path):
        return Cursor(**{**dict(row), "state": json.loads(row["state"])})
    return Cursor(path)


def save(db: Database, cursor: Cursor) -> None:
    db.upsert("transcripts", {**asdict(cursor), "state": json.dumps(cursor.state)})


def drop_agent_words(db: Database, where: str, *values: object) -> None:
    """Erase what the agent last said and ran, from the cursors that meet an SQL condition."""
    db.run(
        "UPDATE transcripts SET state = json_remove(state, '$.builder.agent_text', "
        f"'$.builder.agent_action') WHERE {where}",
        *values,
    )


def file_stamp(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}"
