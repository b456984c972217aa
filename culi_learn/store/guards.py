"""The commands that each card's guard stops."""

from collections.abc import Iterable
from typing import NamedTuple

from culi_learn.store.card import Status
from culi_learn.store.connection import Table


class Guard(NamedTuple):
    id: str  # the card's, as are the status and the text
    status: Status
    pattern: str
    text: str


class Guards(Table):
    def patterns_of(self, card_id: str) -> list[str]:
        return self._sql.column("SELECT pattern FROM guards WHERE card = ?", card_id)

    def all(self) -> list[Guard]:
        sql = "SELECT id, status, pattern, text FROM guards JOIN cards ON id = card"
        return [Guard(*row) for row in self._sql.rows(sql)]

    def any_active(self) -> bool:
        return any(guard.status == "active" for guard in self.all())

    def replace(self, card_id: str, patterns: Iterable[str]) -> None:
        with self._sql.transaction():
            self._sql.run("DELETE FROM guards WHERE card = ?", card_id)
            for pattern in patterns:
                self._sql.insert("guards", {"card": card_id, "pattern": pattern})
