"""A card, and the evidence behind it."""

import time
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

Kind = Literal["rule", "lesson", "fix", "style", "pattern"]
Scope = Literal["global", "language", "project", "branch"]
Status = Literal["candidate", "active", "retired", "rejected"]
# Only typed words and fixes that really ran count as support.
Source = Literal["typed", "fix", "loop", "pasted"]

SCOPES: tuple[Scope, ...] = ("global", "language", "project", "branch")  # widest first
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


def is_future(at: float) -> bool:
    """Whether a time can only have come from a wrong clock."""
    return at > time.time() + _CLOCKS_DIFFER_SECS


@dataclass(frozen=True)
class Card:
    text: str
    kind: Kind = "rule"
    scope: Scope = "project"
    project: str = ""  # empty for the scopes global and language
    qualifier: str = ""  # the language, or the branch (which may be a glob)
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

    def is_wider_than(self, other: "Card") -> bool:
        return SCOPES.index(self.scope) < SCOPES.index(other.scope)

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
