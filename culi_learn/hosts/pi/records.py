"""The fields of pi's entries that are read."""

from typing import Any

from msgspec import field

from culi_learn.transcripts.shapes import Count, Fields, Text


class Block(Text):
    type: str = ""
    id: str = ""
    name: str = ""
    arguments: dict[str, Any] | None = None


class Usage(Fields, rename="camel"):
    input: Count = 0
    output: Count = 0
    cache_read: Count = 0
    cache_write: Count = 0


class NestedCall(Fields):
    """One that a tool made, such as a script of `codemode`. Its output is not kept."""

    id: str = ""
    name: str = ""
    arguments: dict[str, Any] | None = None
    status: str = ""
    error: str = ""


class NestedCalls(Fields):
    calls: list[NestedCall] = field(default_factory=list)


class Message(Fields, rename="camel"):
    role: str = ""
    content: str | list[Block | str] | None = None
    stop_reason: str = ""
    usage: Usage | None = None
    tool_call_id: str = ""
    tool_name: str = ""
    is_error: bool = False
    nested_calls: NestedCalls | None = None


class Entry(Fields, rename="camel"):
    """The header, or a node of the session's tree. Format 1 has no ids but the header's."""

    type: str = ""
    id: str = ""
    parent_id: str | None = None
    timestamp: str = ""
    message: Message | None = None
    usage: Usage | None = None
    custom_type: str = ""
    data: Any = None
    # The header's.
    cwd: str = ""
    parent_session: str = ""
    branched_from: str = ""  # its name in format 1
