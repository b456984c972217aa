"""The person's own say on the cards in a repository's `.culi/`. The cards themselves stay there."""

import json
import sqlite3
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from culi_learn.store.card import Card
from culi_learn.store.cards import Cards
from culi_learn.store.checks import Checks
from culi_learn.store.connection import Table
from culi_learn.store.triggers import PlacedBy, Triggers

_TELLING_FIELDS = (
    "id", "text", "scope", "project", "qualifier", "status", "origin", "hold", "overrides",
)  # fmt: skip


class Membership(NamedTuple):
    project: str
    is_joined: bool
    changed_at: float


@dataclass(frozen=True)
class Choice:
    project: str
    card: str  # a team card's id, which need not be among the person's own cards
    is_mine: bool = False  # they shared it, so their rejection removes it for the team
    is_rejected: bool = False
    approved: str = ""  # a digest of the text that they approved
    # What `culi sync` has yet to write: each field's value before their change, and after it.
    edits: dict[str, list[Any]] = field(default_factory=dict)
    changed_at: float = 0.0


@dataclass(frozen=True)
class Standing:
    """All of the person's that bears on one team's cards. Hooks get it as JSON."""

    project: str
    choices: dict[str, Choice]
    cards: list[Card]  # their own, in the project or everywhere
    guarded: set[str]

    def as_json(self) -> dict[str, Any]:
        """With only those fields of a card that decide whether it hides a team's."""
        cards = []
        for card in self.cards:
            row = {name: getattr(card, name) for name in _TELLING_FIELDS}
            if card.is_limited_to_paths:
                row["paths"] = card.triggers.paths
            cards.append(row)
        choices = [vars(choice) for choice in self.choices.values()]
        guarded = sorted(self.guarded)
        return {"project": self.project, "choices": choices, "cards": cards, "guarded": guarded}

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> Self:
        cards = []
        for row in value["cards"]:
            card = Card(**{name: row[name] for name in _TELLING_FIELDS})
            if "paths" in row:
                triggers = Triggers(paths=tuple(row["paths"]))
                card = replace(card, triggers=triggers, placed_by=PlacedBy.PERSON)
            cards.append(card)
        choices = {choice["card"]: Choice(**choice) for choice in value["choices"]}
        return cls(value["project"], choices, cards, set(value["guarded"]))


class Teams(Table):
    def joined(self) -> list[str]:
        return self._sql.column("SELECT project FROM teams WHERE is_joined ORDER BY project")

    def standing(self, project: str) -> Standing:
        cards = Cards(self._sql).visible_in(project)
        guarded = {guard.card for guard in Checks(self._sql).guards()}
        return Standing(project, self.choices(project), cards, guarded)

    def memberships(self) -> list[Membership]:
        rows = self._sql.rows("SELECT project, is_joined, changed_at FROM teams ORDER BY project")
        return [Membership(project, bool(is_joined), at) for project, is_joined, at in rows]

    def is_joined(self, project: str) -> bool:
        return bool(self._sql.value("SELECT is_joined FROM teams WHERE project = ?", project))

    def save_membership(self, membership: Membership) -> None:
        self._sql.upsert("teams", membership._asdict())

    def copy(self, project: str, to: str) -> None:
        """For a repository that leaves its project."""
        for membership in self.memberships():
            if membership.project == project:
                self.save_membership(membership._replace(project=to))
        for choice in self.choices(project).values():
            self.save_choice(replace(choice, project=to))

    def all_choices(self) -> list[Choice]:
        rows = self._sql.rows("SELECT * FROM team_choices ORDER BY project, card")
        return [_choice(row) for row in rows]

    def choices(self, project: str) -> dict[str, Choice]:
        rows = self._sql.rows("SELECT * FROM team_choices WHERE project = ?", project)
        return {row["card"]: _choice(row) for row in rows}

    def save_choice(self, choice: Choice) -> None:
        self._sql.upsert("team_choices", vars(choice) | {"edits": json.dumps(choice.edits)})


def _choice(row: sqlite3.Row) -> Choice:
    return Choice(
        row["project"],
        row["card"],
        is_mine=bool(row["is_mine"]),
        is_rejected=bool(row["is_rejected"]),
        approved=row["approved"],
        edits=json.loads(row["edits"]),
        changed_at=row["changed_at"],
    )
