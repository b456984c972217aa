"""What tidying proposes, and what became of it. A row goes with either of its cards."""

import json
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Literal

from culi_learn.store.connection import Table

ProposalKind = Literal["duplicate", "contradiction", "exception", "stale"]

_COLUMNS = "kind, card, coalesce(other, ''), found_by, missing, number"
_IS_WAITING = (
    "state = 'open' AND NOT EXISTS "
    "(SELECT 1 FROM cards WHERE id IN (card, other) AND status != 'active')"
)


class FoundBy(StrEnum):
    CODE = "code"
    MODEL = "model"
    GUESS = "guess"  # code that cannot be sure, so only the person settles it


@dataclass(frozen=True)
class Proposal:
    """`card` is merged into its duplicate `other`, or retired for its contradiction `other`, or
    made an exception that hides the wider `other`, or retired as stale."""

    kind: ProposalKind
    card: str
    other: str = ""
    found_by: str = FoundBy.CODE
    missing: str = ""  # the file or command that a stale card names
    number: int = 0

    def turned_around(self) -> "Proposal":
        return replace(self, card=self.other, other=self.card)


class Proposals(Table):
    def add(self, proposal: Proposal) -> bool:
        """Return whether it is new. Two cards get one, whichever way round and of whatever kind."""
        known = self._sql.rows(
            "SELECT number, state, found_by FROM proposals "
            "WHERE card = ?1 AND other IS ?2 OR card = ?2 AND other = ?1",
            proposal.card,
            proposal.other or None,
        )
        for number, state, found_by in known:
            is_a_guess = state == "open" and found_by == FoundBy.GUESS
            if not is_a_guess or proposal.found_by == FoundBy.GUESS:
                return False
            self._sql.run("DELETE FROM proposals WHERE number = ?", number)
        self._sql.run(
            "INSERT INTO proposals (kind, card, other, found_by, missing) VALUES (?, ?, ?, ?, ?)",
            proposal.kind,
            proposal.card,
            proposal.other or None,
            proposal.found_by,
            proposal.missing,
        )
        return True

    def waiting(self) -> list[Proposal]:
        return self._select(_IS_WAITING)

    def is_waiting(self, proposal: Proposal) -> bool:
        return bool(self._select(f"number = ? AND {_IS_WAITING}", proposal.number))

    def is_declined(self, proposal: Proposal) -> bool:
        either_way = "(card = ?1 AND other = ?2 OR card = ?2 AND other = ?1)"
        condition = f"state = 'declined' AND {either_way}"
        return bool(self._select(condition, proposal.card, proposal.other))

    def withdraw(self, proposal: Proposal) -> None:
        self._sql.run("DELETE FROM proposals WHERE number = ?", proposal.number)

    def decline(self, proposal: Proposal) -> None:
        sql = "UPDATE proposals SET state = 'declined', before = '{}' WHERE number = ?"
        with self._sql.transaction():
            self._sql.run(sql, proposal.number)

    def mark_as_settled(self, proposal: Proposal, before: dict[str, Any]) -> None:
        """`before` holds what undoing it needs."""
        self._sql.run(
            "UPDATE proposals SET state = 'settled', card = ?, other = ?, before = ? "
            "WHERE number = ?",
            proposal.card,
            proposal.other or None,
            json.dumps(before),
            proposal.number,
        )

    def last_settled(self, card_id: str) -> tuple[Proposal, dict[str, Any]] | None:
        found = self._select("state = 'settled' AND card = ?", card_id)
        if not found:
            return None
        before = self._sql.value("SELECT before FROM proposals WHERE number = ?", found[-1].number)
        return found[-1], json.loads(before)

    def merged(self) -> set[str]:
        """The cards that were retired as duplicates."""
        return {found.card for found in self._select("state = 'settled' AND kind = 'duplicate'")}

    def is_merged(self, card_id: str) -> bool:
        return bool(self._select("state = 'settled' AND kind = 'duplicate' AND card = ?", card_id))

    def compared(self) -> set[str]:
        """The cards that a model has compared with their neighbours, as they are worded now."""
        return set(self._sql.column("SELECT card FROM compared"))

    def mark_as_compared(self, card_id: str) -> None:
        self._sql.insert_if_new("compared", {"card": card_id})

    def _select(self, condition: str, *values: object) -> list[Proposal]:
        sql = f"SELECT {_COLUMNS} FROM proposals WHERE {condition} ORDER BY number"
        return [Proposal(*row) for row in self._sql.rows(sql, *values)]
