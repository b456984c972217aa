"""Answers that are kept, so that the same input is paid for once."""

import json
from typing import Any

from culi_learn.store.database import Database
from culi_learn.store.drafts import Draft

_KEPT = 8  # for each project and purpose, so that going back to a branch costs nothing


def load(db: Database, project: str, purpose: str, input_hash: str) -> Any:
    """The kept answer, or None."""
    for draft in db.drafts.of(project, purpose):
        if draft.input_hash == input_hash:
            return json.loads(draft.body)
    return None


def save(db: Database, project: str, purpose: str, input_hash: str, answer: object) -> None:
    # When two runs race, the first answer stands.
    db.drafts.add_if_new(Draft(project, purpose, input_hash, input_hash, json.dumps(answer)))
    for old in db.drafts.of(project, purpose)[:-_KEPT]:
        db.drafts.delete(project, purpose, old.name)
