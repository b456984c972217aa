"""A card, and the evidence behind it."""

import time
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from culi_learn.language.mentions import commands_in, paths_in
from culi_learn.language.telling import telling_terms
from culi_learn.store.check import Check
from culi_learn.store.triggers import PlacedBy, Triggers

Kind = Literal["rule", "lesson", "fix", "style", "pattern"]
Scope = Literal["global", "language", "project", "dir", "branch"]
Status = Literal["candidate", "active", "retired", "rejected"]
# Only typed words and fixes that really ran count as support.
Source = Literal["typed", "fix", "loop", "pasted"]

SCOPES: tuple[Scope, ...] = ("global", "language", "project", "dir", "branch")  # widest first
SHARED = "it was handed over to the team's `.culi/`"  # a `hold`
_CLOCKS_DIFFER_SECS = 60


class Origin(StrEnum):
    MINED = "mined"
    OFFLINE = "offline"
    REMEMBER = "remember"
    EDITED = "edited"
    STYLE = "style"
    PROMOTION = "promotion"
    PATTERN = "pattern"
    GEN = "gen"
    IMPORT = "import"
    MCP = "mcp"
    TEAM = "team"  # read from `.culi/`, and never stored


def is_future(at: float) -> bool:
    """Whether a time can only have come from a wrong clock."""
    return at > time.time() + _CLOCKS_DIFFER_SECS


@dataclass(frozen=True)
class Card:
    text: str
    kind: Kind = "rule"
    scope: Scope = "project"
    project: str = ""  # empty for the scopes global and language
    qualifier: str = ""  # the language, the folder from the project's top, or a glob on the branch
    status: Status = "candidate"
    confidence: float = 1.0
    stated: bool = False  # the person said it outright or approved it, so it does not decay
    origin: Origin = Origin.MINED
    hold: str = ""  # why it waits for approval, whatever its support: see `cards.holds.Hold`
    note: str = ""
    overrides: str = ""  # a wider card that this shadows, or one that it replaces once approved
    replaced_by: str = ""
    failed: str = ""  # for a fix: the call that failed, the one that worked, and the error's class
    worked: str = ""
    failure: str = ""
    id: str = ""
    created_at: float = 0.0
    changed_at: float = 0.0  # its status, text or scope
    renewed_at: float = 0.0  # when its latest evidence was stored
    said_at: float = 0.0  # when its latest evidence was said
    triggers: Triggers = field(default_factory=Triggers)
    placed_by: PlacedBy = PlacedBy.NOBODY
    pinned: bool = False  # it comes first, at every start
    drafted_check: Check = field(default_factory=Check)  # by a model
    offers_guard: bool = False  # it was broken again, and `culi review` is to offer its guard

    @property
    def when(self) -> Triggers:
        """Its triggers. While it has none, they are read off its text."""
        if self.triggers:
            return self.triggers
        return Triggers(
            commands=tuple(commands_in(self.text)),
            paths=tuple(paths_in(self.text)),
            words=tuple(telling_terms(self.text)),
        )

    @property
    def is_shared(self) -> bool:
        """Whether a team's file stands for it, so that it is kept only for its evidence."""
        return self.hold == SHARED

    @property
    def folder(self) -> str:
        if self.scope == "dir":
            return self.qualifier
        return ""

    @property
    def is_limited_to_paths(self) -> bool:
        """A model's paths are only a guess at when the card is needed."""
        return self.placed_by == PlacedBy.PERSON and bool(self.triggers.paths)

    @property
    def own_paths(self) -> tuple[str, ...]:
        """The globs to which the person has limited it."""
        if self.is_limited_to_paths:
            return self.triggers.paths
        return ()

    def is_wider_than(self, other: "Card") -> bool:
        if self.shares_scope_with(other):
            return other.is_limited_to_paths and not self.is_limited_to_paths
        return SCOPES.index(self.scope) < SCOPES.index(other.scope)

    def is_for_other_paths_than(self, other: "Card") -> bool:
        are_both_limited = self.is_limited_to_paths and other.is_limited_to_paths
        return are_both_limited and set(self.triggers.paths).isdisjoint(other.triggers.paths)

    def shares_scope_with(self, other: "Card") -> bool:
        ours = (self.scope, self.project, self.qualifier)
        return ours == (other.scope, other.project, other.qualifier)


@dataclass(frozen=True)
class Evidence:
    quote: str
    session: str
    at: float
    source: Source = "typed"
    window: int | None = None
    wasted_tokens: int = 0

    @property
    def supports(self) -> bool:
        return self.source in ("typed", "fix")
