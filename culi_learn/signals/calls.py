"""Follow a session's tool calls, and notice fixes and loops."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple, TypedDict
from zlib import crc32

from culi_learn.language.failures import classify, diagnose
from culi_learn.signals.same_task import MAX_COMMAND_CHARS, FailedCommand, Fix, bare, is_path_fix
from culi_learn.system.text import head, one_line
from culi_learn.transcripts.cutting import MAX_TARGET_CHARS, ends
from culi_learn.transcripts.events import ToolCall
from culi_learn.transcripts.memory import checksum, remember
from culi_learn.transcripts.source import Memory, Redact

LOOP_REPEATS = 3
_MAX_SHOWN_CHARS = 400
_MAX_OUTPUT_CHARS = 1200
_MAX_FAILURES = 8
_MAX_REPEATED = 64
_REACH_CALLS = 12  # how long after a failure its fix may come
_CHARS_PER_TOKEN = 4
_WASTEFUL_CHARS = 400  # repeating a call with less output than this is not worth a card
_NOT_THE_CALLS_FAULT = ("sibling error", "user rejected")

_failed_command = lru_cache(maxsize=16)(FailedCommand)


class Finding(NamedTuple):
    """A fix or a loop. A loop that grows is reported again under the same id."""

    id: str
    failed: str
    worked: str
    error: str
    failure: str
    repeats: int
    wasted_tokens: int


class _Failure(TypedDict):
    """A call that failed, and may yet be fixed. It is stored with the cursor."""

    id: str  # of the first attempt
    repeats: int
    tokens: int
    tool: str
    target: str
    output: str
    error: str
    failure: str
    edited: bool  # files have changed since
    age: int  # in successful calls


class CallWatcher:
    def __init__(self, memory: Memory, redact: Redact) -> None:
        self._redact = redact
        # These two count this reading alone.
        self.seen = 0
        self.classes: Counter[str] = Counter()
        self._failures: dict[str, _Failure] = memory.setdefault("failures", {})
        # Successful calls since the last change: signature -> (first id, output checksum, repeats).
        self._repeated: dict[str, tuple[str, int, int]] = memory.setdefault("repeated", {})

    def new_turn(self) -> None:
        """The person may have changed anything, and may have asked for the repeat."""
        self._repeated.clear()

    def forget_failures(self) -> None:
        self._failures.clear()

    def see(self, call: ToolCall) -> Finding | None:
        self.seen += 1
        if call.failed:
            return self._failed(call)
        if call.tool == "edit":
            self._repeated.clear()
            for failure in self._failures.values():
                failure["edited"] = True
            return None
        if self._failures:
            fixed = self._fixed(call)
            if fixed:
                return fixed
        if call.output_chars < _WASTEFUL_CHARS or call.tool == "other":
            return None
        return self._same_output_again(call)

    def _failed(self, call: ToolCall) -> Finding | None:
        output = ends(self._redact(call.output))
        failure_class, line = diagnose(output, shell=call.tool == "shell")
        self.classes[failure_class] += 1
        if failure_class in _NOT_THE_CALLS_FAULT:
            return None
        target = self._redact(call.target)[:MAX_TARGET_CHARS]
        key = str(call.signature)
        if call.tool == "shell":
            key = str(checksum(bare(target)))
        failure = _Failure(
            id=call.id,
            repeats=1,
            tokens=_tokens(call),
            tool=call.tool,
            target=head(target, MAX_COMMAND_CHARS + 1),
            output=_without_middle(output),
            error=head(one_line(line), 160),
            failure=failure_class,
            edited=False,
            age=0,
        )
        earlier = self._failures.get(key)
        # Running a test again after an edit is work, not a loop.
        if earlier and (not earlier["edited"] or failure_class == "command not found"):
            failure["id"] = earlier["id"]
            failure["repeats"] += earlier["repeats"]
            failure["tokens"] += earlier["tokens"]
        remember(self._failures, key, failure, _MAX_FAILURES)
        if failure["repeats"] < LOOP_REPEATS:
            return None
        return _finding(failure, failed=bare(target), worked="")

    def _fixed(self, call: ToolCall) -> Finding | None:
        """The latest failure that this call fixes. Any that it settles are forgotten."""
        target = ""
        if call.tool in ("shell", "read") and len(call.target) <= MAX_COMMAND_CHARS:
            target = self._redact(call.target)
        found = None
        for key, failure in reversed(list(self._failures.items())):
            failure["age"] += 1
            is_settled = failure["age"] >= _REACH_CALLS
            if target and failure["tool"] == call.tool:
                if bare(failure["target"]) == bare(target):
                    is_settled = True  # it works now, unchanged
                elif fix := _fix(failure, call, target):
                    is_settled = True
                    found = found or _finding(failure, fix.failed, fix.worked)
            if is_settled:
                del self._failures[key]
        return found

    def _same_output_again(self, call: ToolCall) -> Finding | None:
        key = str(call.signature)
        output_sum = call.output_chars ^ crc32(call.output[-200:].encode())
        first_id, earlier_sum, repeats = self._repeated.get(key, ("", None, 0))
        if earlier_sum != output_sum:
            remember(self._repeated, key, (call.id, output_sum, 1), _MAX_REPEATED)
            return None
        repeats += 1
        self._repeated[key] = (first_id, output_sum, repeats)
        if repeats < LOOP_REPEATS:
            return None
        return Finding(
            id=first_id,
            failed=_shown(self._redact(call.target)),
            worked="",
            error="",
            failure="same output again",
            repeats=repeats,
            wasted_tokens=(repeats - 1) * _tokens(call),
        )


def _fix(failure: _Failure, call: ToolCall, target: str) -> Fix | None:
    failed = failure["target"]
    if call.tool == "read":
        if failure["failure"] == "file not found" and is_path_fix(failed, target):
            return Fix(failed, target)
        return None
    if len(failed) > MAX_COMMAND_CHARS:
        return None
    command = _failed_command(failed, failure["failure"], failure["output"])
    fix = command.fixed_by(target, failure["edited"])
    if fix is None:
        return None
    if any(len(side) > _MAX_SHOWN_CHARS or "\n" in side for side in fix):
        return None
    # A pipe or a `;` hides the exit status, so the output has to look better too.
    if ("|" in target or ";" in target) and _still_fails(failure, ends(call.output)):
        return None
    return fix


def _still_fails(failure: _Failure, output: str) -> bool:
    failure_class = classify(output[:400])
    is_recognised = failure_class != "exit code"  # which is what any output is classed as
    if is_recognised and failure_class in (failure["failure"], "command not found"):
        return True
    return bool(failure["error"]) and failure["error"].rstrip("…") in output


def _finding(failure: _Failure, failed: str, worked: str) -> Finding:
    return Finding(
        id=failure["id"],
        failed=_shown(failed),
        worked=worked,
        error=failure["error"],
        failure=failure["failure"],
        repeats=failure["repeats"],
        wasted_tokens=failure["tokens"],
    )


def _without_middle(output: str) -> str:
    if len(output) <= _MAX_OUTPUT_CHARS:
        return output
    half = _MAX_OUTPUT_CHARS // 2
    return f"{output[:half]}\n{output[-half:]}"


def _shown(target: str) -> str:
    if len(target) <= _MAX_SHOWN_CHARS:
        return target
    return target[:_MAX_SHOWN_CHARS].rpartition(" ")[0] + "…"


def _tokens(call: ToolCall) -> int:
    return (min(len(call.target), MAX_TARGET_CHARS) + call.output_chars) // _CHARS_PER_TOKEN
