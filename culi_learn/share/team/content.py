"""What a team's file says of a card. Each field is JSON, so that an edit of it can be stored."""

from dataclasses import dataclass, field
from typing import Any

from culi_learn.cards import scopes
from culi_learn.cards.scopes import NamedScope
from culi_learn.redaction.redact import redact
from culi_learn.share import when_field
from culi_learn.store.card import Card, Kind, Origin
from culi_learn.store.check import IN_FORCE, Check
from culi_learn.store.triggers import PlacedBy, Triggers


@dataclass(frozen=True)
class Content:
    text: str
    kind: Kind = "rule"
    scope: str = "project"  # as a file spells it
    when: dict[str, Any] = field(default_factory=dict)  # the triggers, and who placed them
    pinned: bool = False
    guard: dict[str, Any] = field(default_factory=dict)  # a check, and its strength

    @property
    def check(self) -> Check:
        return Check(**{key: self.guard[key] for key in self.guard if key != "strength"})

    @property
    def strength(self) -> str:
        return str(self.guard.get("strength", ""))

    def as_card(self, card_id: str, project: str) -> Card:
        named = scopes.parse(self.scope, in_file=True)
        triggers = Triggers()
        if self.when:
            triggers = Triggers.from_json(self.when["triggers"])
        return Card(
            self.text,
            kind=self.kind,
            scope=named.scope,
            project=project,
            qualifier=named.qualifier,
            status="active",
            stated=True,
            origin=Origin.TEAM,
            id=card_id,
            triggers=triggers,
            placed_by=PlacedBy(self.when.get("placed_by", "")),
            pinned=self.pinned,
        )


def content_of(card: Card, guard: dict[str, Any]) -> Content:
    """A team's card holds only in its repository, whatever the scope of the person's own."""
    named = NamedScope(card.scope, card.qualifier)
    if card.scope == "global":
        named = NamedScope("project")
    kind = card.kind
    if kind == "fix":  # its calls stay private, so it cannot come at its failure
        kind = "lesson"
    when = {}
    if card.triggers:
        triggers = when_field.as_read_back(card.triggers)
        when = {"triggers": triggers.as_json(), "placed_by": card.placed_by.value}
    text = redact(card.text)  # the release that stored it may have known fewer kinds of key
    return Content(text, kind, scopes.spell(named, in_file=True), when, card.pinned, guard)


def guard_field(check: Check, strength: str) -> dict[str, Any]:
    if not check or strength not in IN_FORCE:
        return {}
    return {**check.as_json(), "strength": strength}
