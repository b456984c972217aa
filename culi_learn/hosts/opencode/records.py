"""The fields of OpenCode's rows that are read. Where the versions differ, both names are here."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from msgspec import field

from culi_learn.transcripts.shapes import Content, Count, Fields


class Times(Fields):
    """In milliseconds."""

    created: Count = 0
    completed: Count = 0
    end: Count = 0


class Error(Fields):
    name: str = ""
    type: str = ""
    message: str = ""


class Outcome(Fields):
    exit: int | None = None
    status: str = ""  # "running" for a command that went on in the background
    exists: bool | None = None  # the file, before it was written
    answers: list[list[str]] = field(default_factory=list)


class State(Fields):
    status: str = ""
    input: dict[str, Any] | str | None = None  # text while it streams in
    output: str = ""
    content: Content = None
    error: str | Error = ""
    metadata: Outcome = field(default_factory=Outcome)
    time: Times = field(default_factory=Times)


class Part(Fields):
    type: str = ""
    text: str = ""
    synthetic: bool = False
    ignored: bool = False  # shown, but not sent
    overflow: bool = False  # of a compaction, after which the last prompt is written again
    call_id: str = field(default="", name="callID")
    id: str = ""
    tool: str = ""
    name: str = ""
    state: State = field(default_factory=State)
    time: Times = field(default_factory=Times)

    @property
    def is_said(self) -> bool:
        return self.type == "text" and not (self.synthetic or self.ignored)


class Cache(Fields):
    read: Count = 0
    write: Count = 0


class Tokens(Fields):
    input: Count = 0
    output: Count = 0
    reasoning: Count = 0
    cache: Cache = field(default_factory=Cache)


class Location(Fields):
    cwd: str = ""
    directory: str = ""


class Previous(Fields):
    location: Location = field(default_factory=Location)


class Message(Fields):
    time: Times = field(default_factory=Times)
    tokens: Tokens | None = None
    error: Error | None = None
    # Version 1.
    role: str = ""
    summary: bool | str | Fields = False  # true for the reply that a compaction asked for
    path: Location = field(default_factory=Location)
    # Version 2.
    text: str = ""
    content: list[Part] = field(default_factory=list)
    status: str = ""
    outcome: str = ""
    location: Location = field(default_factory=Location)
    previous: Previous | str = ""


class Entry(NamedTuple):
    """A message of either version."""

    id: str
    kind: str
    message: Message
    parts: Iterable[Part]  # a reply's are loaded one by one


class Rule(Fields):
    permission: str = ""
    action: str = ""


class Revert(Fields):
    message_id: str = field(default="", name="messageID")
