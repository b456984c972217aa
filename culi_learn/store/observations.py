"""Small things noticed about how the person likes things done."""

from typing import NamedTuple

from culi_learn.store.card import Evidence
from culi_learn.store.connection import Table


class Observation(NamedTuple):
    id: int
    window: int
    project: str
    session: str
    at: float
    text: str
    quote: str
    mined_at: float | None


class Observations(Table):
    def add(self, project: str, text: str, evidence: Evidence) -> bool:
        """Return whether it is new."""
        row = {
            "window": evidence.window,
            "project": project,
            "session": evidence.session,
            "at": evidence.at,
            "text": text,
            "quote": evidence.quote,
        }
        return self._sql.insert_if_new("observations", row)

    def latest(self, limit: int) -> list[Observation]:
        """Oldest first, and none of an excluded project or session."""
        rows = self._sql.rows(
            "SELECT o.id, window, o.project, o.session, o.at, text, quote, mined_at "
            "FROM observations o JOIN windows w ON w.id = window WHERE NOT EXISTS "
            "(SELECT 1 FROM exclusions WHERE value IN (o.project, o.session)) "
            "ORDER BY o.id DESC LIMIT ?",
            limit,
        )
        return [Observation(*row) for row in reversed(rows)]

    def ids(self) -> set[int]:
        return set(self._sql.column("SELECT id FROM observations"))
