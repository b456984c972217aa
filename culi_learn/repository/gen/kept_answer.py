"""Answers that are kept, so that the same input is paid for once."""

import json
from dataclasses import dataclass
from typing import Any

from culi_learn.store.database import Database
from culi_learn.store.drafts import Draft

_KEPT = 8  # for each project and purpose, so that going back to a branch costs nothing


@dataclass(frozen=True)
class KeptAnswer:
    """The place of the answer to one input."""

    db: Database
    project: str
    purpose: str
    input_hash: str

    def load(self) -> Any:
        """The answer, or None."""
        for draft in self.db.drafts.of(self.project, self.purpose):
            if draft.input_hash == self.input_hash:
                return json.loads(draft.body)
        return None

    def save(self, answer: object) -> None:
        draft = Draft(
            self.project,
            self.purpose,
            name=self.input_hash,
            input_hash=self.input_hash,
            body=json.dumps(answer),
        )
        self.db.drafts.add_if_new(draft)  # when two runs race, the first answer stands
        for old in self.db.drafts.of(self.project, self.purpose)[:-_KEPT]:
            self.db.drafts.delete(self.project, self.purpose, old.name)
