"""What the hosts' readers have in common."""

from typing import Any, ClassVar, Generic, TypeVar
from zlib import crc32

import msgspec

from culi_learn.transcripts.cutting import MAX_TARGET_CHARS, ends
from culi_learn.transcripts.events import Attempt, Context, Emit, Question, Tool, ToolCall, Turn
from culi_learn.transcripts.machine_text import MachineText
from culi_learn.transcripts.memory import remember
from culi_learn.transcripts.shapes import Fields, Shape
from culi_learn.transcripts.source import Memory, Redact
from culi_learn.transcripts.work import Undecoded, Work, restored_work, saved_work

R = TypeVar("R", bound=Fields)

_MAX_OPEN_CALLS = 64
_MAX_EARLY_RESULTS = 8
_MAX_DONE_CALLS = 512

# The fields `tool`, `target`, `signature`, `given` and `began_in` of its ToolCall.
_OpenCall = tuple[Tool, str, int, Work | Undecoded | None, Context | None]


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
    # The host writes its next record over a short last line that starts so. It is fed again.
    overwritten_last_line: ClassVar[bytes] = b""

    def __init__(self, key: str, memory: Memory, emit: Emit, machine_text: MachineText) -> None:
        self.key = key
        self.memory = memory
        self.emit = emit
        self.typed_words = machine_text.typed_words
        self.context = Context(*memory.get("context", ("", "")))
        self._calls = _restored_calls(memory)
        # By the call's id: (at, failed, output, output_chars).
        self._early_results: dict[str, tuple[str, bool, str, int]]
        self._early_results = memory.setdefault("early_results", {})
        self._done: dict[str, int] = memory.setdefault("done", {})

    @staticmethod
    def recognises(parsed: dict[str, Any]) -> bool:
        """Whether a line of a file shows the file to be this host's."""
        raise NotImplementedError

    @staticmethod
    def after_rewrite(memory: Memory) -> Memory:
        """What it still remembers when its file has been replaced, and is read from the start."""
        return {}

    def feed(self, record: R) -> None:
        raise NotImplementedError

    def pause(self) -> None:
        """No more records come for now, so emit what was waiting for the next."""

    def saved(self, redact: Redact) -> Memory:
        """Targets and outputs are held whole until now, so that they are cut after redaction."""
        calls = {}
        work = {}
        for call_id, call in self._calls.items():
            tool, target, signature, given, _ = call
            calls[call_id] = [tool, redact(target)[:MAX_TARGET_CHARS], signature]
            if given is not None:
                work[call_id] = saved_work(_without_outcome(call_id, "", call).work, redact)
        early = {}
        for call_id, (at, failed, output, chars) in self._early_results.items():
            early[call_id] = [at, failed, ends(redact(output)), chars]
        here = self.context
        context = [here.session, here.cwd, here.branch, here.remote and redact(here.remote)]
        held = {"context": context, "calls": calls, "work": work, "early_results": early}
        return self.memory | held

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

    def call_started(
        self,
        call_id: str,
        tool: Tool,
        target: str,
        arguments: object = None,
        given: Work | Undecoded | None = None,
    ) -> None:
        if call_id in self._done:  # hosts sometimes write history again
            return
        signature = crc32(target.encode())
        if tool != "shell":
            signature = crc32(msgspec.json.encode(arguments), signature)
        call = (tool, target, signature, given, self.context)
        remember(self._calls, call_id, call, _MAX_OPEN_CALLS)
        if call_id in self._early_results:
            self.call_ended(call_id, *self._early_results.pop(call_id))

    def call_ended(self, call_id: str, at: str, failed: bool, output: str, chars: int = 0) -> bool:
        """Return whether the result is new, as opposed to history that was written again."""
        chars = chars or len(output)
        call = self._calls.pop(call_id, None)
        if call is not None:
            tool, target, signature, given, place = call
            remember(self._done, call_id, 0, _MAX_DONE_CALLS)
            self.emit(
                ToolCall(call_id, at, tool, target, signature, failed, output, chars, given, place)
            )
            return True
        if call_id in self._done:
            return False
        remember(self._early_results, call_id, (at, failed, output, chars), _MAX_EARLY_RESULTS)
        return True

    def call_dropped(self, call_id: str, at: str = "", *, has_started: bool = False) -> str:
        """Close a call that has no outcome, and return its target."""
        remember(self._done, call_id, 0, _MAX_DONE_CALLS)
        if call_id not in self._calls:
            return ""
        call = _without_outcome(call_id, at, self._calls.pop(call_id))
        self.emit(Attempt(call, has_started))
        return call.target

    def asked(self, question_id: str, question: Asked) -> None:
        options = tuple(option.label for option in question.options)
        self.emit(Question(question_id, f"{question.header} {question.question}", options))

    def answered(self, call_id: str, at: str, own_words: list[str]) -> None:
        """What the person wrote in reply to a question tool, beyond picking its options."""
        text = self.typed_words("\n".join(own_words))
        if text:
            self.emit(Turn(call_id, at, text, "answer"))

    def is_done(self, call_id: str) -> bool:
        return call_id in self._done


def _restored_calls(memory: Memory) -> dict[str, _OpenCall]:
    calls: dict[str, _OpenCall] = {}
    work = memory.get("work", {})
    for call_id, (tool, target, signature) in memory.get("calls", {}).items():
        given = None
        if call_id in work:
            given = restored_work(work[call_id])
        calls[call_id] = (tool, target, signature, given, None)
    return calls


def _without_outcome(call_id: str, at: str, call: _OpenCall) -> ToolCall:
    tool, target, signature, given, began_in = call
    return ToolCall(call_id, at, tool, target, signature, False, "", 0, given, began_in)


def says_more_than(answer: str, labels: list[str]) -> bool:
    """Whether the person wrote an answer, as opposed to picking options that the model offered."""
    for label in sorted(labels, key=len, reverse=True):
        answer = answer.replace(label, "")
    return bool(answer.strip(", "))


def string(value: object) -> str:
    """For a tool's arguments, whose types no record can name."""
    if isinstance(value, str):
        return value
    return ""
