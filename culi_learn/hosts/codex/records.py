"""The fields of Codex's records that are read."""

from typing import Any

from msgspec import field

from culi_learn.transcripts.reader import Asked
from culi_learn.transcripts.shapes import Content, Count, Fields, Text


class Git(Fields):
    branch: str | None = None
    repository_url: str | None = None


class Spawn(Fields):
    parent_thread_id: str = ""


class Subagent(Fields):
    thread_spawn: Spawn | None = None


class Source(Fields):
    subagent: Subagent | str | None = None


class Usage(Fields):
    input_tokens: Count = 0
    output_tokens: Count = 0


class UsageInfo(Fields):
    total_token_usage: dict[str, Count] | None = None
    last_token_usage: Usage | None = None


class Arguments(Fields):
    """Of the tools whose arguments matter. Most calls hold them as JSON in a string."""

    cmd: str | list[Any] | None = None
    command: str | list[Any] | None = None
    shell: str | None = None
    workdir: str | None = None
    working_directory: str | None = None
    session_id: Any = None
    questions: list[Asked] = field(default_factory=list)


class Reply(Fields):
    answers: list[str] = field(default_factory=list)


class Replies(Fields):
    """The output of the question tool."""

    answers: dict[str, Reply] = field(default_factory=dict)


class FileChange(Fields):
    type: str = ""
    content: str = ""
    unified_diff: str = ""
    move_path: str | None = None


class CompletedItem(Text):
    """Only the paginated layout has these."""

    type: str = ""
    id: str = ""
    content: Content = None
    tool: str = ""
    command: str | list[Any] | None = None
    cwd: str | None = None
    changes: dict[str, FileChange] | None = None
    status: str = ""
    exit_code: int | None = None
    aggregated_output: str | None = None
    stderr: str | None = None
    stdout: str | None = None


class Payload(Fields):
    type: str | None = None
    timestamp: str = ""
    # A header, or a turn's context.
    id: str | None = None
    cwd: str = ""
    git: Git | None = None
    source: Source | str | None = None
    originator: str = ""
    forked_from_id: str | None = None
    history_mode: str = ""
    subagent_history_start_ordinal: int | None = None
    # A response item.
    role: str = ""
    content: Content = None
    call_id: str | None = None
    name: str = ""
    arguments: str = ""
    input: str = ""
    action: Arguments | None = None
    output: Content = None
    # An event.
    message: str = ""
    info: UsageInfo | None = None
    item: CompletedItem | None = None
    reason: str = ""
    num_turns: Count = 0


class Record(Payload):
    """An envelope around a payload, or in the oldest layout the bare payload."""

    payload: Payload | None = None
    ordinal: int = 0
