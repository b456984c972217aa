"""The fields of Gemini CLI's records that are read."""

from typing import Any

from msgspec import field

from culi_learn.transcripts.shapes import Content, Count, Fields, Text


class Response(Fields):
    error: str = ""
    output: str = ""


class FunctionResponse(Fields):
    response: Response = field(default_factory=Response)


class ResultPart(Text, rename="camel"):
    function_response: FunctionResponse | None = None


class Call(Fields):
    id: str = ""
    name: str = ""
    status: str = ""
    args: dict[str, Any] | None = None
    result: str | ResultPart | list[ResultPart | str] | None = None


class Replies(Fields):
    """The output of the question tool, by each question's position."""

    answers: dict[str, str] = field(default_factory=dict)


class Tokens(Fields):
    input: Count = 0
    output: Count = 0
    thoughts: Count = 0


class Message(Fields, rename="camel"):
    type: str = ""
    id: str = ""
    timestamp: str = ""
    content: Content = None
    display_content: Content = None
    tool_calls: list[Call] = field(default_factory=list)
    tokens: Tokens | None = None


class Update(Fields):
    messages: list[Message] = field(default_factory=list)


class Patch(Message):
    remove_ids: list[str] = field(default_factory=list)
    updates: list[Message] = field(default_factory=list)


class Record(Message):
    """A message, a change to earlier ones, or the header. A `.json` header holds all messages."""

    session_id: str = ""
    project_hash: str = ""
    kind: str = ""
    messages: list[Message] = field(default_factory=list)
    update: Update | None = field(default=None, name="$set")
    rewind_to: str | None = field(default=None, name="$rewindTo")
    patch: Patch | None = field(default=None, name="$patch")
