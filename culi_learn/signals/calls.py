"""Follow a session's tool calls, and notice fixes and loops."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple
from zlib import crc32

from culi_learn.language.failures import classify, diagnose
from culi_learn.signals.same_task import MAX_COMMAND_CHARS, FailedCommand, bare, is_path_fix
from culi_learn.system.text import head, one_line
from culi_learn.transcripts.cutting import MAX_TARGET_CHARS, ends
from culi_learn.transcripts.events import ToolCall
from culi_learn.transcripts.memory import remember
from culi_learn.transcripts.source import Memory

LOOP_REPEATS = 3
_MAX_SHOWN_CHARS = 400
_REACH_CALLS = 12  # how long after a failure its fix may come
_CHARS_PER_TOKEN = 4
_WASTEFUL_CHARS = 400  # repeating a call with less output than this is not worth a card
_NOT_THE_CALLS_FAULT = ("sibling error", "user rejected")

_failed_command = lru_cache(maxsize=16)(FailedCommand)


class Finding(NamedTuple):
    """A fix or a loop. A loop that grows is reported again under the same id."""

    id: str
    at: str
    failed: str
    worked: str
    error: str
    failure: str
    repeats: int
    wasted_tokens: int


class CallWatcher:
    def __init__(self, memory: Memory, redact: Callable[[str], str]) -> None:
        self._memory, self._redact = memory, redact
        self.seen, self.classes = 0, Counter[str]()  # of this read alone
        self._failures: dict[str, Memory] = memory.setdefault("failures", {})
        # Successful calls since the last change: signature -> [first id, output checksum, repeats].
        self._repeated: dict[str, list[Any]] = memory.setdefault("repeated", {})

    def new_turn(self) -> None:
        """The person may have changed anything, and may have asked for the repeat."""
        self._repeated.clear()

    def see(self, call: ToolCall) -> Finding | None:
        self.seen += 1
        if call.failed:
            return self._failed(call)
        if call.tool == "edit":
            self._repeated.clear()
            for failure in self._failures.values():
                failure["edited"] = True
            return None
        return (self._failures and self._fixed(call)) or self._wasteful(call)

    def _failed(self, call: ToolCall) -> Finding | None:
        output = ends(self._redact(call.output))
        failure, line = diagnose(output, shell=call.tool == "shell")
        self.classes[failure] += 1
        if failure in _NOT_THE_CALLS_FAULT:
            return None
        target = self._redact(call.target)[:MAX_TARGET_CHARS]
        key = str(crc32(bare(target).encode()) if call.tool == "shell" else call.signature)
        entry = self._failures.get(key)
        # Running a test again after an edit is work, not a loop.
        if entry is None or (entry["edited"] and failure != "command not found"):
            entry = {"id": call.id, "repeats": 0, "tokens": 0}
        entry.update(
            tool=call.tool,
            target=head(target, MAX_COMMAND_CHARS + 1),
            output=output if len(output) <= 1200 else f"{output[:600]}\n{output[-600:]}",
            error=head(one_line(line), 160),
            failure=failure,
            edited=False,
            age=0,
            repeats=entry["repeats"] + 1,
            tokens=entry["tokens"] + _tokens(call),
        )
        remember(self._failures, key, entry, 8)
        looping = entry["repeats"] >= LOOP_REPEATS
        return _finding(entry, call.at, bare(target), "") if looping else None

    def _fixed(self, call: ToolCall) -> Finding | None:
        found = None
        comparable = call.tool in ("shell", "read") and len(call.target) <= MAX_COMMAND_CHARS
        target = self._redact(call.target) if comparable else ""
        for key, entry in reversed([*self._failures.items()]):
            entry["age"] += 1
            if target and entry["tool"] == call.tool:
                if bare(entry["target"]) == bare(target):
                    entry["age"] = _REACH_CALLS  # it works now, unchanged
                elif pair := _fix(entry, call, target):
                    entry["age"] = _REACH_CALLS
                    found = found or _finding(entry, call.at, *pair)
            if entry["age"] >= _REACH_CALLS:
                del self._failures[key]
        return found

    def _wasteful(self, call: ToolCall) -> Finding | None:
        if call.output_chars < _WASTEFUL_CHARS or call.tool == "other":
            return None
        key = str(call.signature)
        entry = self._repeated.get(key)
        output = call.output_chars ^ crc32(call.output[-200:].encode())
        if entry is None or entry[1] != output:
            remember(self._repeated, key, [call.id, output, 1], 64)
            return None
        entry[2] += 1
        if entry[2] < LOOP_REPEATS:
            return None
        target = _shown(self._redact(call.target))
        wasted = (entry[2] - 1) * _tokens(call)
        return Finding(entry[0], call.at, target, "", "", "same output again", entry[2], wasted)


def _shown(target: str) -> str:
    long = len(target) > _MAX_SHOWN_CHARS
    return target[:_MAX_SHOWN_CHARS].rpartition(" ")[0] + "…" if long else target


def _tokens(call: ToolCall) -> int:
    return (min(len(call.target), MAX_TARGET_CHARS) + call.output_chars) // _CHARS_PER_TOKEN


def _fix(entry: Memory, call: ToolCall, target: str) -> tuple[str, str] | None:
    failed, failure = entry["target"], entry["failure"]
    if call.tool == "read":
        return (
            (failed, target)
            if failure == "file not found" and is_path_fix(failed, target)
            else None
        )
    if len(failed) > MAX_COMMAND_CHARS:
        return None
    pair = _failed_command(failed, failure, entry["output"]).fixed_by(target, entry["edited"])
    if not pair or max(map(len, pair)) > _MAX_SHOWN_CHARS or "\n" in "".join(pair):
        return None
    # A pipe or a `;` hides the exit status, so the output has to look better too.
    if "|" in target or ";" in target:
        output = ends(call.output)
        still_fails = classify(output[:400]) in {failure, "command not found"} - {"exit code"}
        if still_fails or (entry["error"] and entry["error"].rstrip("…") in output):
            return None
    return pair


def _finding(entry: Memory, at: str, failed: str, worked: str) -> Finding:
    details = (entry[key] for key in ("error", "failure", "repeats", "tokens"))
    return Finding(entry["id"], at, _shown(failed), worked, *details)
