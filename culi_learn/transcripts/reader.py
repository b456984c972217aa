"""What the hosts' readers have in common."""

from typing import Any, ClassVar, Generic, TypeVar
from zlib import crc32

import msgspec

from culi_learn.transcripts.cutting import MAX_TARGET_CHARS, ends
from culi_learn.transcripts.events import Context, Emit, Question, Tool, ToolCall
from culi_learn.transcripts.machine_text import MachineText
from culi_learn.transcripts.memory import remember
from culi_learn.transcripts.shapes import Fields, Shape
from culi_learn.transcripts.source import Memory, Redact

R = TypeVar("R", bound=Fields)

_MAX_OPEN_CALLS = 64
_MAX_EARLY_RESULTS = 8
_MAX_DONE_CALLS = 512


class Option(Fields):
    label: str = ""


class Asked(Fields):
    """All hosts' question tools describe a question in these fields."""

    id: str = ""
    header: str = ""
    question: str = ""
    options: list[Option] = msgspec.field(default_factory=list)


class Reader(Generic[R]):
    """Turns one host's records into events.

    All that a reader remembers is in `memory`, which `saved` makes into bounded JSON for the
    cursor. So a session gives the same events however many readings it takes.
    """

    host: ClassVar[str]
    shape: ClassVar[Shape[Any]]

    def __init__(self, key: str, memory: Memory, emit: Emit, machine_text: MachineText) -> None:
        self.key = key
        self.memory = memory
        self.emit = emit
        self.typed_words = machine_text.typed_words
        self.context = Context(*memory.get("context", ("", "")))
        # By the call's id: (tool, target, signature), and (at, failed, output, output_chars).
        self._calls: dict[str, tuple[Tool, str, int]] = memory.setdefault("calls", {})
        self._early_results: dict[str, tuple[str, bool, str, int]]
        self._early_results = memory.setdefault("early_results", {})
        self._done: dict[str, int] = memory.setdefault("done", {})

    @staticmethod
    def recognises(parsed: dict[str, Any]) -> bool:
        """Whether a line of a file shows the file to be this host's."""
        raise NotImplementedError

    def feed(self, record: R) -> None:
        raise NotImplementedError

    def saved(self, redact: Redact) -> Memory:
        """Targets and outputs are held whole until now, so that they are cut after redaction."""
        calls = {}
        for call_id, (tool, target, signature) in self._calls.items():
            calls[call_id] = [tool, redact(target)[:MAX_TARGET_CHARS], signature]
        early = {}
        for call_id, (at, failed, output, chars) in self._early_results.items():
            early[call_id] = [at, failed, ends(redact(output)), chars]
        here = self.context
        context = [here.session, here.cwd, here.branch, here.remote and redact(here.remote)]
        return {**self.memory, "context": context, "calls": calls, "early_results": early}

    def drop_open_calls(self) -> None:
        self._calls.clear()
        self._early_results.clear()

    def move_to(
        self, session: str = "", cwd: str = "", branch: str | None = None, remote: str = ""
    ) -> None:
        """What is not given stays as it was. An empty branch means that there is none."""
        old = self.context
        if branch is None:
            branch = old.branch
        new = Context(session or old.session, cwd or old.cwd, branch, remote or old.remote)
        if new != old:
            self.context = new
            self.emit(new)

    def call_started(self, call_id: str, tool: Tool, target: str, arguments: object = None) -> None:
        if call_id in self._done:  # hosts sometimes write history again
            return
        signature = crc32(target.encode())
        if tool != "shell":
            signature = crc32(msgspec.json.encode(arguments), signature)
        remember(self._calls, call_id, (tool, target, signature), _MAX_OPEN_CALLS)
        if call_id in self._early_results:
            self.call_ended(call_id, *self._early_results.pop(call_id))

    def call_ended(self, call_id: str, at: str, failed: bool, output: str, chars: int = 0) -> bool:
        """Return whether the result is new, as opposed to history that was written again."""
        chars = chars or len(output)
        call = self._calls.pop(call_id, None)
        if call is not None:
            tool, target, signature = call
            remember(self._done, call_id, 0, _MAX_DONE_CALLS)
            self.emit(ToolCall(call_id, at, tool, target, signature, failed, output, chars))
            return True
        if call_id in self._done:
            return False
        remember(self._early_results, call_id, (at, failed, output, chars), _MAX_EARLY_RESULTS)
        return True

    def call_dropped(self, call_id: str) -> str:
        """Close a call that has no outcome, and return its target."""
        remember(self._done, call_id, 0, _MAX_DONE_CALLS)
        if call_id not in self._calls:
            return ""
        _, target, _ = self._calls.pop(call_id)
        return target

    def asked(self, question_id: str, question: Asked) -> None:
        options = tuple(option.label for option in question.options)
        self.emit(Question(question_id, f"{question.header} {question.question}", options))

    def is_done(self, call_id: str) -> bool:
        return call_id in self._done


def string(value: object) -> str:
    """For a tool's arguments, whose types no record can name."""
    if isinstance(value, str):
        return value
    return ""
