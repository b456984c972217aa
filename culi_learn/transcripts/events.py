"""What every host's transcript is read into. Structs, since a scan makes very many of them.

`at` is the host's ISO timestamp, or empty. Text is neither redacted nor cut yet.
"""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

Tool = Literal["shell", "read", "edit", "search", "other"]


class Context(Struct, frozen=True):
    """Sent before the first event, and whenever a field changes."""

    session: str  # a subagent gives its parent's
    cwd: str
    branch: str = ""
    remote: str = ""


class Turn(Struct, frozen=True):
    """Words that a person typed."""

    id: str
    at: str
    text: str
    via: Literal["typed", "queued", "rejection", "command", "answer"] = "typed"


class Echo(Struct, frozen=True):
    """A second record of an earlier turn. A fork may inherit only this one."""

    original_id: str
    turn: Turn


class Withdrawal(Struct, frozen=True):
    """An earlier turn was edited or rewound, or proved to be a machine's."""

    turn_id: str


class AgentText(Struct, frozen=True):
    text: str


class ToolCall(Struct, frozen=True):
    """A call together with its result."""

    id: str
    at: str
    tool: Tool
    target: str  # the command, the path, or for other tools their name
    signature: int  # equal for calls with the same input
    failed: bool
    output: str
    output_chars: int


class Question(Struct, frozen=True):
    """What the agent asked through a question tool."""

    id: str
    text: str
    options: tuple[str, ...]


class Answer(Struct, frozen=True):
    """The reply to a question. It comes before the turn that holds the same words, if any."""

    question_id: str
    text: str


class Rejection(Struct, frozen=True):
    target: str


class Interruption(Struct, frozen=True):
    at: str


class Compaction(Struct, frozen=True):
    at: str


class SubagentSummary(Struct, frozen=True):
    tool_calls: int | None
    tokens: int | None
    duration_ms: int | None


class TokenUsage(Struct, frozen=True):
    """A later event with the same id replaces the earlier one."""

    id: str
    input_tokens: int  # cached ones included
    output_tokens: int


Event = (
    Context
    | Turn
    | Echo
    | Withdrawal
    | AgentText
    | ToolCall
    | Question
    | Answer
    | Rejection
    | Interruption
    | Compaction
    | SubagentSummary
    | TokenUsage
)
Emit = Callable[[Event], None]
