"""What the hosts' readers have in common."""

from collections.abc import Callable
from typing import Any, ClassVar, TypeVar
from zlib import crc32

import orjson

from culi_learn.transcripts.cutting import MAX_TARGET_CHARS, ends
from culi_learn.transcripts.events import Context, Emit, Question, Tool, ToolCall

Record = dict[str, Any]
Redact = Callable[[str], str]
V = TypeVar("V")

# Makes an event from all its fields, without the cost of a Python-level constructor.
new_tuple = tuple.__new__

_MAX_OPEN_CALLS = 64
_MAX_DONE_CALLS = 512


class Reader:
    """Turns one host's records into events.

    All that a reader remembers is in `memory`, which `saved` makes into bounded JSON for the
    cursor. So a file gives the same events however many reads it takes.
    """

    host: ClassVar[str]

    def __init__(self, path: str, memory: Record, emit: Emit) -> None:
        self.path, self.memory, self.emit = path, memory, emit
        self.context = Context(*memory.get("context", ("", "")))
        self._calls: dict[str, list[Any]] = memory.setdefault("calls", {})
        self._early_results: dict[str, list[Any]] = memory.setdefault("early_results", {})
        self._done: dict[str, int] = memory.setdefault("done", {})

    @staticmethod
    def recognises(record: Record) -> bool:
        raise NotImplementedError

    def feed(self, record: Record) -> None:
        """Read one record. One of an unexpected shape may raise, and is then passed over."""
        raise NotImplementedError

    @staticmethod
    def can_skip(line: bytes) -> bool:
        """Whether the bytes alone show that this line would give no event."""
        return False

    def saved(self, redact: Redact) -> Record:
        """Targets and outputs are held whole until now, so that they are cut after redaction."""
        calls = {}
        for call_id, (tool, target, signature) in self._calls.items():
            calls[call_id] = [tool, redact(target)[:MAX_TARGET_CHARS], signature]
        early = {}
        for call_id, (at, failed, output, chars) in self._early_results.items():
            early[call_id] = [at, failed, ends(redact(output)), chars]
        return {**self.memory, "context": self.context, "calls": calls, "early_results": early}

    def move_to(self, session: object, cwd: object, branch: object, remote: str = "") -> None:
        old = self.context
        new = Context(
            string(session) or old.session,
            string(cwd) or old.cwd,
            old.branch if branch is None else string(branch),
            remote or old.remote,
        )
        if new != old:
            self.context = new
            self.emit(new)

    def call_started(self, call_id: str, tool: Tool, target: str, arguments: object = None) -> None:
        if call_id in self._done:  # hosts sometimes write history again
            return
        signature = crc32(target.encode())
        if tool != "shell":
            signature = crc32(orjson.dumps(arguments), signature)
        self._calls[call_id] = [tool, target, signature]
        if len(self._calls) > _MAX_OPEN_CALLS:
            del self._calls[next(iter(self._calls))]
        if call_id in self._early_results:
            self.call_ended(call_id, *self._early_results.pop(call_id))

    def call_ended(self, call_id: str, at: str, failed: bool, output: str, chars: int = 0) -> bool:
        """Return whether the result met its call."""
        chars = chars or len(output)
        if call := self._calls.pop(call_id, None):
            remember(self._done, call_id, 0, _MAX_DONE_CALLS)
            self.emit(new_tuple(ToolCall, (call_id, at, *call, failed, output, chars)))
        elif call_id not in self._done:
            remember(self._early_results, call_id, [at, failed, output, chars], 8)
        return call is not None

    def call_dropped(self, call_id: str) -> str:
        """Close a call that has no outcome, and return its target."""
        remember(self._done, call_id, 0, _MAX_DONE_CALLS)
        call = self._calls.pop(call_id, None)
        return call[1] if call else ""

    def asked(self, question_id: str, question: Record) -> None:
        """All hosts' question tools describe a question in the same fields."""
        text = f"{string(question.get('header'))} {string(question.get('question'))}"
        options = tuple(string(option.get("label")) for option in question.get("options") or ())
        self.emit(Question(question_id, text, options))

    def is_done(self, call_id: str) -> bool:
        return call_id in self._done


def remember(table: dict[str, V], key: str, value: V, limit: int) -> None:
    table[key] = value
    if len(table) > limit:
        del table[next(iter(table))]


def checksum(text: str) -> int:
    return crc32(text.encode())


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def number(value: object) -> int:
    return value if isinstance(value, int) else 0


def text_of(content: object) -> str:
    """The text of a string, a block or a list of blocks."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    return string(content.get("text")) if isinstance(content, dict) else ""
