"""What every host's transcript is read into. Structs, since a scan makes very many of them.

`at` is the host's ISO timestamp, or empty. Text is neither redacted nor cut yet.
"""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from culi_learn.system.edit import Edit
from culi_learn.transcripts.work import NO_WORK, ShellLine, Undecoded, Work

Tool = Literal["shell", "read", "edit", "search", "other"]


class Context(Struct, frozen=True):
    """Sent before the first event, and whenever a field changes."""

    session: str  # a subagent gives its parent's
    cwd: str
    branch: str = ""
    remote: str = ""
    is_cwd_a_guess: bool = False  # only its letters and digits are known


class Turn(Struct, frozen=True):
    """Words that a person typed. Through a channel, that may have been someone else.

    "unsure" is for a host that writes a script's prompt in the same way. Its hook sets
    `Moment.notes_prompts`, and a card from words that it did not see typed waits for approval.
    """

    id: str
    at: str
    text: str
    via: Literal["typed", "queued", "rejection", "command", "answer", "channel", "unsure"] = "typed"
    hashed_text: str = ""  # in place of `text`, where stored hashes were made of more than that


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
    given: Work | Undecoded | None = None  # a shell line that is all in `target` needs none
    began_in: Context | None = None  # by the time of its result, the call may have changed it

    @property
    def work(self) -> Work:
        """Written text is missing if an earlier reading saw the call begin."""
        if isinstance(self.given, Undecoded):
            return self.given.decode(self.given.arguments, self.output)
        if self.given is not None:
            return self.given
        if self.tool == "shell":
            return Work((ShellLine(self.target),))
        return NO_WORK

    @property
    def edits(self) -> tuple[Edit, ...]:
        return self.work.edits


class Attempt(Struct, frozen=True):
    """A call with no outcome: it was rejected or cancelled, or it went on in the background."""

    call: ToolCall
    has_started: bool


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
    | Attempt
    | Question
    | Answer
    | Rejection
    | Interruption
    | Compaction
    | SubagentSummary
    | TokenUsage
)
Emit = Callable[[Event], None]
