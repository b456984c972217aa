"""The fields of Claude Code's records that are read."""

from typing import Any

from msgspec import field

from culi_learn.hosts.claude import is_scripted_entrypoint
from culi_learn.transcripts.reader import Asked
from culi_learn.transcripts.shapes import Content, Count, Fields, Text


class Block(Text):
    """Text, a tool's call or its result."""

    type: str = ""
    id: str = ""
    name: str = ""
    input: dict[str, Any] | None = None
    tool_use_id: str = ""
    is_error: bool | None = None
    content: Content = None


class Usage(Fields):
    input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    output_tokens: Count = 0


class Message(Fields):
    id: str = ""
    model: str = ""
    content: str | Block | list[Block | str] = ""
    usage: Usage | None = None


class ToolDetails(Fields, rename="camel"):
    """A result's structured copy, which mostly repeats its output."""

    background_task_id: Any = None
    total_tool_use_count: Count | None = None
    total_tokens: Count = 0
    total_duration_ms: Count = 0
    questions: list[Asked] | None = None
    answers: dict[str, Any] | None = None


class Origin(Fields):
    kind: str = ""


class Authorship(Fields, rename="camel"):
    # Any true value counts: a machine's words must not pass for a person's.
    is_sidechain: Any = False
    is_meta: Any = False
    is_compact_summary: Any = False
    entrypoint: str = ""
    prompt_source: str = ""
    origin: Origin | None = None

    @property
    def is_scripted(self) -> bool:
        return is_scripted_entrypoint(self.entrypoint)

    @property
    def is_from_a_channel(self) -> bool:
        return self.origin is not None and self.origin.kind == "channel"

    @property
    def is_human(self) -> bool:
        if self.is_sidechain or self.is_meta or self.is_compact_summary or self.is_scripted:
            return False
        if self.prompt_source in ("system", "suggestion_accepted"):
            return False
        return self.origin is None or self.origin.kind == "human"


class Attachment(Authorship):
    type: str = ""
    command_mode: Any = "prompt"
    prompt: Content = None


class Record(Authorship):
    type: str = ""
    subtype: str = ""
    uuid: str = ""
    parent_uuid: str | None = None
    session_id: str = ""
    cwd: str = ""
    git_branch: str | None = None
    timestamp: str = ""
    message: Message = field(default_factory=Message)
    tool_use_result: ToolDetails | str | list[Any] | None = None
    operation: str = ""
    content: Content = None
    attachment: Attachment | None = None
