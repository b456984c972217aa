"""The ledger's rows, and how the backend has fared."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

from culi_learn.store.connection import Connection, Entry, Table


@dataclass(frozen=True)
class Spend:
    usd: float
    calls: int


class Call(NamedTuple):
    id: int
    day: str
    charged_usd: float  # the reservation, until the cost is known
    receipt: dict[str, Any]


class Calls(Table):
    def __init__(self, sql: Connection) -> None:
        super().__init__(sql)
        self.outage = Entry[dict[str, Any] | None](sql, "outage", None)
        self.last_success = Entry[float | None](sql, "last_success", None)

    def spent(self, day: str, *, except_purpose: str = "") -> Spend:
        sql = "SELECT total(charged_usd), count(*) FROM calls WHERE day = ? AND purpose != ?"
        return Spend(*self._sql.rows(sql, day, except_purpose)[0])

    def add(self, day: str, purpose: str, usd: float, receipt: dict[str, Any]) -> int:
        row = {"day": day, "purpose": purpose, "charged_usd": usd, "receipt": json.dumps(receipt)}
        return self._sql.insert("calls", row)

    def get(self, call: int) -> Call:
        return self._calls("WHERE id = ?", call)[0]

    def latest(self, limit: int = -1) -> list[Call]:
        """Newest first."""
        return self._calls("ORDER BY id DESC LIMIT ?", limit)

    def update(self, call: int, receipt: dict[str, Any], usd: float | None = None) -> None:
        """With no `usd`, what was charged stands."""
        sql = "UPDATE calls SET charged_usd = coalesce(?, charged_usd), receipt = ? WHERE id = ?"
        self._sql.run(sql, usd, json.dumps(receipt), call)

    def delete(self, call: int) -> None:
        self._sql.run("DELETE FROM calls WHERE id = ?", call)

    def delete_before(self, day: str) -> None:
        self._sql.run("DELETE FROM calls WHERE day < ?", day)

    def _calls(self, ending: str, *values: object) -> list[Call]:
        rows = self._sql.rows(f"SELECT id, day, charged_usd, receipt FROM calls {ending}", *values)
        return [Call(call, day, usd, json.loads(receipt)) for call, day, usd, receipt in rows]
