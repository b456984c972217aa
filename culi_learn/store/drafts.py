"""Answers that are kept, so that the same input costs no second call and gives the same bytes."""

from typing import NamedTuple

from culi_learn.store.connection import Table


class Draft(NamedTuple):
    project: str
    purpose: str
    name: str  # one draft of a project and purpose has it
    input_hash: str
    body: str


class Drafts(Table):
    def of(self, project: str, purpose: str) -> list[Draft]:
        """Oldest first."""
        rows = self._sql.rows(
            "SELECT project, purpose, name, input_hash, body FROM drafts "
            "WHERE project = ? AND purpose = ? ORDER BY rowid",
            project,
            purpose,
        )
        return [Draft(*row) for row in rows]

    def save(self, draft: Draft) -> None:
        self._sql.upsert("drafts", draft._asdict())

    def add_if_new(self, draft: Draft) -> None:
        self._sql.insert_if_new("drafts", draft._asdict())

    def delete(self, project: str, purpose: str, name: str) -> None:
        sql = "DELETE FROM drafts WHERE (project, purpose, name) = (?, ?, ?)"
        self._sql.run(sql, project, purpose, name)

    def erase_words(self, project: str) -> None:
        """Those that may quote a card of the project, or if that is "", of any project."""
        self._sql.run("DELETE FROM drafts WHERE ? IN ('', project) AND body != ''", project)
