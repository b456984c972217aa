"""The fields of Copilot CLI's events that are read."""

from typing import Any

from msgspec import field

from culi_learn.transcripts.shapes import Count, Fields


class Folder(Fields, rename="camel"):
    cwd: str = ""
    branch: str = ""
    repository: str = ""  # as `owner/name`
    repository_host: str = ""
    host_type: str = ""


class Result(Fields):
    """Of a tool call, or of a request for permission."""

    content: str = ""
    kind: str = ""
    feedback: str = ""


class Error(Fields):
    message: str = ""
    code: str = ""


class ShellExecution(Fields, rename="camel"):
    exit_code: int | None = None


class Usage(Fields, rename="camel"):
    api_call_id: str = ""
    input_tokens: Count = 0  # cached ones included
    output_tokens: Count = 0


class Choice(Fields):
    const: str = ""


class Choices(Fields, rename="camel"):
    enum: list[str] = field(default_factory=list)
    one_of: list[Choice] = field(default_factory=list)
    any_of: list[Choice] = field(default_factory=list)


class FormField(Choices):
    title: str = ""
    description: str = ""
    items: Choices = field(default_factory=Choices)  # where several can be picked


class Form(Fields):
    properties: dict[str, FormField] = field(default_factory=dict)


class Response(Fields, rename="camel"):
    """To a form, to a single question, or to a plan."""

    message: str = ""
    requested_schema: Form = field(default_factory=Form)
    content: dict[str, Any] | str | None = None
    question: str = ""
    choices: list[str] = field(default_factory=list)
    answer: str = ""
    feedback: str = ""


class Data(Folder):
    """All kinds of event together. A change of folder has the folder's fields at the top."""

    session_id: str = ""
    context: Folder | None = None
    content: str = ""
    source: Any = None
    is_autopilot_continuation: Any = None
    info_type: str = ""
    reason: str = ""
    tool_call_id: str = ""
    tool_name: str = ""
    arguments: Any = None
    is_user_requested: bool = False
    success: bool = True
    result: Result | None = None
    error: Error | str | None = None
    shell_execution: ShellExecution | None = None
    actor: str = ""
    response: Response | None = None
    usage: Usage | None = None
    total_tool_calls: Count | None = None
    total_tokens: Count | None = None
    duration_ms: Count | None = None


class Record(Fields, rename="camel"):
    type: str = ""
    id: str = ""
    timestamp: str = ""
    agent_id: str = ""  # a subagent's
    data: Data = field(default_factory=Data)
