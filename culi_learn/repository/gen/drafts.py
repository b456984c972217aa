"""Answers that are kept, so that the same input is paid for once."""

import json
from typing import Any

from culi_learn.store.database import Database

_KEPT = 8  # for each project and purpose, so that going back to a branch costs nothing


def load(db: Database, project: str, purpose: str, input_hash: str) -> Any:
    """The kept answer, or None."""
    sql = "SELECT body FROM drafts WHERE project = ? AND purpose = ? AND input_hash = ?"
    return json.loads(db.value(sql, project, purpose, input_hash) or "null")


def save(db: Database, project: str, purpose: str, input_hash: str, answer: object) -> None:
    row = {"project": project, "purpose": purpose, "name": input_hash, "input_hash": input_hash}
    # When two runs race, the first answer stands.
    db.insert("drafts", {**row, "body": json.dumps(answer)}, "ON CONFLICT DO NOTHING")
    db.run(
        "DELETE FROM drafts WHERE rowid IN (SELECT rowid FROM drafts "
        "WHERE project = ? AND purpose = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
        *(project, purpose, _KEPT),
    )
