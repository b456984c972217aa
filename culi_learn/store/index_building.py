"""Make the values that `index.Index` reads."""

from __future__ import annotations

import os
from collections import defaultdict
from itertools import groupby
from typing import TYPE_CHECKING, Any

from culi_learn.language.telling import roots, telling_terms
from culi_learn.store.card import Card, Origin
from culi_learn.store.check import IN_FORCE
from culi_learn.store.index import PAGE_CARDS, Tables, Tier
from culi_learn.store.triggers import PlacedBy
from culi_learn.system.digest import digest
from culi_learn.system.globs import longest_literal
from culi_learn.system.paths import fold
from culi_learn.system.place import alias_key

if TYPE_CHECKING:
    from culi_learn.store.database import Database

_FRESH_CARDS = 3  # in each project
_STANDING_KINDS = ("rule", "lesson", "style")


def build(db: Database, *, first_number: int = 0) -> dict[str, Any]:
    """Call this in a transaction, unless nothing else can write."""
    return _Builder(db, first_number).values


class _Builder:
    def __init__(self, db: Database, first_number: int) -> None:
        self.values: dict[str, Any] = {}
        self._db = db
        self._cards = db.cards.find()
        self._active = [card for card in self._cards if card.status == "active"]
        self._active_by_id = {card.id: card for card in self._active}
        self._changes = db.cards.latest_changes()
        self._checks = db.checks.all()
        self._exports = db.exports.all()
        self._fresh = _fresh_ids(self._active)
        self._numbers: dict[str, int] = {}
        # The cards of each row that several can share, by its table, project, key and heading.
        self._shared: dict[tuple[Any, ...], list[int]] = {}

        self._add_places()
        self._add_teams()
        self._add_cards(first_number)
        self._add_changes()
        self._add_retirements()
        self._add_proposals()
        self._add_fixes()
        self._add_checks()
        for card in self._active:
            self._add_reach(card)
            self._add_triggers(card)

    def _add_places(self) -> None:
        for alias, project in self._db.projects.by_alias().items():
            self.values[f"project {alias}"] = project
            self.values.setdefault(f"project {alias_key(alias)}", project)
            self.values.setdefault(f"aliases {project}", []).append(alias)
        exclusions = self._db.exclusions
        self.values["ignored"] = [*exclusions.ignored_folders(), *exclusions.ignored_projects()]
        texts_by_file: dict[tuple[str, str, str], dict[str, str]] = defaultdict(dict)
        for export in self._exports:
            texts_by_file[export.host, export.folder, export.file][export.card] = export.text
        for (host, folder, file), texts in texts_by_file.items():
            self.values.setdefault(f"exported {host}", []).append([folder, file, texts])

    def _add_teams(self) -> None:
        for project in self._db.teams.joined():
            standing = self._db.teams.standing(project).as_json()
            self.values[f"team standing {project}"] = standing
            self.values[f"team mark {project}"] = int(digest(standing), 16)

    def _add_cards(self, first_number: int) -> None:
        by_importance = sorted(self._active, key=_importance)
        ranks = {card.id: rank for rank, card in enumerate(by_importance)}
        tiers = {card.id: _tier(card, is_fresh=card.id in self._fresh) for card in self._active}
        standing = {card.id for card in self._active if _is_standing(card, tiers[card.id])}
        in_order = sorted(
            by_importance, key=lambda card: (card.project, card.id not in standing, tiers[card.id])
        )
        for number, card in enumerate(in_order, first_number):
            self._numbers[card.id] = number
            self.values[f"number {card.id}"] = number
            row: list[object] = [card.id, card.text, card.kind]
            row += [card.scope, card.project, card.qualifier]
            row += [tiers[card.id], ranks[card.id], card.id in self._fresh]
            row += [list(card.own_paths), bool(card.overrides)]
            self.values.setdefault(f"page {number // PAGE_CARDS}", []).append(row)
            self._extend_range(f"cards {card.project}", number)
            if card.id in standing:
                self._extend_range(f"standing {card.project}", number)

    def _extend_range(self, key: str, number: int) -> None:
        first, _ = self.values.get(key, (number, number))
        self.values[key] = [first, number + 1]

    def _add_changes(self) -> None:
        self.values["latest change"] = max(self._changes.values(), default=0)
        for card_id in self._changes.keys() - self._numbers.keys():
            self.values[f"gone {card_id}"] = ""
        for card in self._cards:
            change = self._changes.get(card.id, 0)
            if card.status != "active" and not card.replaced_by:
                self.values[f"gone {card.id}"] = card.text
            if card.status == "candidate":
                self._add(Tables.CANDIDATES, card, [change, card.scope, card.qualifier])
            elif card.status == "active" and card.kind != "pattern":
                holds_throughout = card.scope in ("global", "project")
                self._add(Tables.CHANGES, card, [change, self._numbers[card.id], holds_throughout])
                if card.offers_guard:
                    self._add(Tables.OFFERS, card, self._numbers[card.id])
                if card.note:
                    self._add(Tables.CONFLICTS, card, [change, self._numbers[card.id]])

    def _add_retirements(self) -> None:
        """Those by a successor. A duplicate's rule still holds, and a held card's never did."""
        merged = self._db.proposals.merged()
        guarded = {stored.card for stored in self._checks if stored.is_guard}
        files = {export.card: os.path.basename(export.file) for export in self._exports}
        for card in self._cards:
            if card.status != "retired" or not card.replaced_by or card.hold or card.id in merged:
                continue
            file = files.get(card.id, "")
            if not file and card.origin == Origin.IMPORT:
                file = "the file that it came from"
            row: list[object] = [self._changes.get(card.id, 0), card.id, card.scope, card.qualifier]
            row += [card.id in guarded, file]
            self._add(Tables.RETIRED, card, row)
            self.values[f"retired {card.id}"] = card.text

    def _add_proposals(self) -> None:
        for proposal in self._db.proposals.waiting():
            self._add(Tables.PROPOSALS, self._active_by_id[proposal.card], proposal.number)

    def _add_fixes(self) -> None:
        waste = self._db.evidence.waste_of_fixes()
        fixes = [card for card in self._active if card.kind == "fix"]
        for card in sorted(fixes, key=lambda card: waste.get(card.id, (False, 0)), reverse=True):
            row = [self._numbers[card.id], card.failed, card.worked]
            self._add(Tables.FIXES, card, row, card.failure)

    def _add_checks(self) -> None:
        for stored in self._checks:
            if stored.card not in self._active_by_id or stored.strength not in IN_FORCE:
                continue
            card = self._active_by_id[stored.card]
            check = stored.check
            needles = [*map(_program, check.pattern), *map(_needle, check.path)]
            row = [needles, self._numbers[card.id], stored.strength, check.as_json()]
            self._add(Tables.CHECKS, card, row)
            if check.unless_ran or check.unless_changed:
                self._add(Tables.EXCUSES, card, check.as_json())

    def _add_reach(self, card: Card) -> None:
        if card.id in self._fresh:
            self._add(Tables.FRESH, card, self._numbers[card.id])
        if card.overrides:
            self._add(Tables.OVERRIDES, card, [self._numbers[card.id], card.overrides])
        if card.is_limited_to_paths:
            return
        if card.scope == "dir":
            self._join(Tables.FOLDERS, card, (card.qualifier,))
            return
        if card.scope == "language":
            self._join(Tables.LANGUAGES, card, (card.qualifier,))
        if card.placed_by == PlacedBy.PERSON and not card.triggers.always:
            return  # they have said when it is to come
        for term in telling_terms(card.text):
            self._add(Tables.TERMS, card, self._numbers[card.id], term)

    def _add_triggers(self, card: Card) -> None:
        if card.kind not in _STANDING_KINDS and not card.triggers:
            return  # a fix comes at its failure, and a pointer to a branch at a prompt
        when = card.when
        for glob in when.paths:
            self._join(Tables.PATHS, card, (_needle(glob), glob))
        for pattern in when.commands:
            self._join(Tables.COMMANDS, card, (_program(pattern), pattern))
            self._add_phrase(Tables.SUBCOMMANDS, card, _spoken(pattern))
        for phrase in card.triggers.words:  # those read off the text are its terms
            self._add_phrase(Tables.WORDS, card, phrase)

    def _add_phrase(self, table: str, card: Card, phrase: str) -> None:
        found = roots(phrase)
        if found:
            self._join(table, card, (" ".join(found), phrase), found[0])

    def _add(self, table: str, card: Card, row: object, key: str = "") -> None:
        self.values.setdefault(f"{table} {card.project} {key}", []).append(row)

    def _join(self, table: str, card: Card, heading: tuple[str, ...], key: str = "") -> None:
        """Add the card to the row that begins with `heading`."""
        identity = (table, card.project, key, heading)
        if identity not in self._shared:
            self._shared[identity] = []
            self._add(table, card, [*heading, self._shared[identity]], key)
        self._shared[identity].append(self._numbers[card.id])


def _importance(card: Card) -> tuple[bool, bool, bool, bool, float, float]:
    """The least is the most important."""
    return (
        not card.pinned,
        not card.stated,
        card.kind == "style",
        not card.project,
        -round(card.confidence, 1),
        -card.said_at,
    )


def _fresh_ids(active: list[Card]) -> set[str]:
    """The latest things that the person said in each project. An import was never said."""
    said = [card for card in reversed(active) if card.said_at and card.kind in ("rule", "lesson")]
    said.sort(key=lambda card: (card.project, -card.said_at))
    fresh: set[str] = set()
    for _, cards in groupby(said, key=lambda card: card.project):
        fresh.update(card.id for card in list(cards)[:_FRESH_CARDS])
    return fresh


def _tier(card: Card, *, is_fresh: bool) -> int:
    if card.pinned:
        return Tier.PINNED
    if card.kind not in _STANDING_KINDS:
        return Tier.NEVER
    if card.is_limited_to_paths and not card.triggers.always:
        return Tier.LIMITED
    if card.placed_by != PlacedBy.NOBODY and card.triggers and not card.triggers.always:
        return Tier.PLACED
    if is_fresh:
        return Tier.FRESH
    if card.triggers.always:
        return Tier.ALWAYS
    return Tier.UNPLACED


def _is_standing(card: Card, tier: int) -> bool:
    return tier == Tier.PINNED or (tier < Tier.LIMITED and card.scope != "dir")


def _needle(glob: str) -> str:
    return fold(longest_literal(glob))


def _program(pattern: str) -> str:
    return pattern.partition(" ")[0]


def _spoken(pattern: str) -> str:
    """How a prompt asks for a command: "commit" for `git commit`, and "pytest" for `pytest`."""
    program, *arguments = pattern.split()
    telling = telling_terms(" ".join(arguments))
    if telling or arguments:
        return " ".join(telling)
    return program
