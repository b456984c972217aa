"""What each session got, when and why. `deliveries` has only the first time, and for longer."""

from collections.abc import Iterable
from typing import NamedTuple

from culi_learn.store.cards import merged_into
from culi_learn.store.connection import Table
from culi_learn.store.teams import Teams


class Arrival(NamedTuple):
    session: str
    at: float
    project: str
    moment: str  # such as "start" or "tool call"
    card: str  # "" for the reply as a whole, which may have held no card
    why: str  # in the card's own triggers, and in no word of the session
    size_bytes: int  # of the reply, and 0 beside a card


class Added(NamedTuple):
    sessions: int
    size_bytes: int


class Arrivals(Table):
    def record(self, arrivals: Iterable[Arrival]) -> None:
        for arrival in arrivals:
            card = merged_into(self._sql, arrival.card).get()
            may_be_a_teams = Teams(self._sql).is_joined(arrival.project)
            is_stored = self._sql.value("SELECT 1 FROM cards WHERE id = ?", card)
            if not card or is_stored or may_be_a_teams:
                self._sql.insert_if_new("arrivals", arrival._replace(card=card)._asdict())

    def of(self, session: str) -> list[Arrival]:
        columns = ", ".join(Arrival._fields)
        sql = f"SELECT {columns} FROM arrivals WHERE session = ? ORDER BY at, rowid"
        return [Arrival(*row) for row in self._sql.rows(sql, session)]

    def sessions(self) -> dict[str, str]:
        """The project of each, the latest session first."""
        sql = "SELECT session, project, max(at) FROM arrivals GROUP BY session ORDER BY 3 DESC"
        return self._sql.pairs(sql)

    def added_since(self, at: float) -> Added:
        sql = "SELECT count(DISTINCT session), total(size_bytes) FROM arrivals WHERE at >= ?"
        sessions, size_bytes = self._sql.rows(sql, at)[0]
        return Added(sessions, int(size_bytes))

    def erase(self, card_id: str) -> None:
        self._sql.run("DELETE FROM arrivals WHERE card = ?", card_id)

    def delete_before(self, at: float) -> None:
        self._sql.run("DELETE FROM arrivals WHERE at < ?", at)
