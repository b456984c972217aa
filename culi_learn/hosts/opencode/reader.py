"""Turn OpenCode's messages into events.

No row shows that a person typed it: a script's prompt and a command's template are stored alike.
So its turns are unsure, and our hook's notes decide.
"""

from datetime import UTC, datetime, timedelta
from typing import Any

from culi_learn.hosts.opencode import COMMAND_OPENERS, PATCH_TOOLS, SHELL_TOOLS, argument_of_run
from culi_learn.hosts.opencode.edits import path_in, work_of_edit
from culi_learn.hosts.opencode.records import Entry, Error, Part, State
from culi_learn.system.markers import CARDS_TAG
from culi_learn.system.shell import grammar_at
from culi_learn.transcripts.events import (
    AgentText,
    Answer,
    Compaction,
    Emit,
    Event,
    Interruption,
    Rejection,
    TokenUsage,
    Tool,
    Turn,
)
from culi_learn.transcripts.machine_text import MachineText
from culi_learn.transcripts.memory import checksum, remember
from culi_learn.transcripts.reader import Asked, Reader, says_more_than, string
from culi_learn.transcripts.shapes import Shape, text_of
from culi_learn.transcripts.source import Memory
from culi_learn.transcripts.work import ShellLine, Work

_MACHINE_TEXT = MachineText(wrappers=("system-reminder",), openers=COMMAND_OPENERS)
_LOST_ATTACHMENT = "[Attachment unavailable after migration:"  # version 2 adds it as it imports
_REJECTED = ("The user rejected permission", "The user declined this tool call")
_FEEDBACK = "with the following feedback:"
_REJECTED_WITH_WORDS = "permission.rejected"
_REJECTED_BY_NOBODY = ("This non-interactive run cannot", "Permission denied:")
_RULED_OUT = "The user has specified a rule"
_INTERRUPTED = ("Tool execution aborted", "Tool execution interrupted", "The user dismissed")
_ABORTED_COMMAND = "User aborted the command"
_OUR_GUARD = "(The user's guard "
_QUESTION = Shape(Asked)
_MOST_TURNS = 128
_EPOCH = datetime.fromtimestamp(0, UTC)


class OpenCodeReader(Reader[Any]):
    host = "opencode"

    def __init__(self, key: str, memory: Memory, emit: Emit) -> None:
        super().__init__(key, memory, self._pass_on, _MACHINE_TEXT)
        self._emit = emit
        self._message_id = ""
        # The message of each of the latest turns, by which /undo can take them back.
        self.turns: dict[str, str] = memory.setdefault("turns", {})

    def begin(self, session: str, folder: str, *, is_subagent: bool, is_scripted: bool) -> None:
        self.memory["subagent"] = is_subagent
        self.memory["began_scripted"] = is_scripted
        self.move_to(session, folder)

    def feed(self, record: Entry) -> None:
        self._message_id = record.id
        message = record.message
        at = _timestamp(message.time.created)
        if record.kind == "user":
            self._prompt(record, at)
        elif record.kind == "assistant":
            self._reply(record, at)
        elif record.kind == "idle" and message.outcome == "interrupted":
            self.emit(Interruption(at))
        elif record.kind == "compaction" and message.status == "completed":
            self.emit(Compaction(at))
        elif record.kind == "location-switched":
            self.move_to(cwd=message.location.directory)

    def _pass_on(self, event: Event) -> None:
        if isinstance(event, Turn):
            remember(self.turns, event.id, self._message_id, _MOST_TURNS)
        self._emit(event)

    def _prompt(self, entry: Entry, at: str) -> None:
        texts = []
        is_a_replay = self.memory.pop("has_overflowed", False)
        for part in entry.parts:
            if part.is_said:
                texts.append(part.text)
            elif part.type == "compaction":
                self.memory["has_overflowed"] = part.overflow
                self.emit(Compaction(at))
        text = "\n".join(texts).partition(_LOST_ATTACHMENT)[0].strip()
        if not text:
            return
        previous = self.memory.get("last_prompt")
        self.memory["last_prompt"] = checksum(text)
        if is_a_replay and previous == checksum(text):
            return
        # A person may go on with a session that a script began.
        opens_a_run = previous is None and self.memory.get("began_scripted")
        self.memory["in_a_run"] = bool(opens_a_run or argument_of_run(text))
        if self.memory["in_a_run"] or self.memory.get("subagent"):
            return
        text = self.typed_words(text)
        if text:
            self.emit(Turn(entry.id, at, text, "unsure"))

    def _reply(self, entry: Entry, at: str) -> None:
        message = entry.message
        self.move_to(cwd=message.path.cwd)
        if message.summary is not True:
            for part in entry.parts:
                if part.type == "tool":
                    self._call(part, at)
                    # No call is written twice, but some providers give the next one the same id.
                    self._done.clear()
                elif part.is_said and part.text.strip():
                    self.emit(AgentText(part.text))
        if message.error and message.error.name == "MessageAbortedError":
            self.emit(Interruption(at))
        tokens = message.tokens
        if tokens is not None:
            input_tokens = tokens.input + tokens.cache.read + tokens.cache.write
            self.emit(TokenUsage(entry.id, input_tokens, tokens.output + tokens.reasoning))

    def _call(self, part: Part, message_at: str) -> None:
        state = part.state
        call_id = part.call_id or part.id
        at = _timestamp(state.time.end or part.time.completed) or message_at
        name = part.tool or part.name
        arguments = {}
        if isinstance(state.input, dict):
            arguments = state.input
        output = _output(state)
        tool, target, work = self._described(name, arguments, state, output)
        self.call_started(call_id, tool, target, arguments, work)
        if state.status == "error":
            self._call_failed(call_id, at, state.error, output)
        elif state.status != "completed" or _has_no_outcome(state, output):
            self.call_dropped(call_id, at, has_started=state.status in ("completed", "running"))
        else:
            # A command that fails is still `completed`.
            self.call_ended(call_id, at, bool(state.metadata.exit), output)
            if name == "question":
                self._answered(call_id, at, arguments.get("questions"), state.metadata.answers)

    def _described(
        self, name: str, arguments: dict[str, Any], state: State, output: str
    ) -> tuple[Tool, str, Work | None]:
        if name in SHELL_TOOLS:
            line = string(arguments.get("command"))
            folder = string(arguments.get("workdir"))
            work = Work((ShellLine(line, folder, grammar_at(self.context.cwd)),))
            return "shell", line or name, work
        if name in ("edit", "write", *PATCH_TOOLS):
            has_created = state.metadata.exists is False or output.startswith("Created file")
            work = work_of_edit(arguments, has_created=has_created)
            return "edit", next((edit.path for edit in work.edits), name), work
        if name == "read":
            return "read", path_in(arguments) or name, None
        if name in ("glob", "grep"):
            # With its folder, which may be an ignored one.
            target = f"{string(arguments.get('pattern'))} {path_in(arguments)}".strip()
            return "search", target or name, None
        return "other", name, None

    def _call_failed(self, call_id: str, at: str, error: str | Error, output: str) -> None:
        has_words = isinstance(error, Error) and error.type == _REJECTED_WITH_WORDS
        if output.startswith((*_REJECTED_BY_NOBODY, _RULED_OUT)) or _OUR_GUARD in output:
            self.call_dropped(call_id, at)
        elif output.startswith(_INTERRUPTED):
            self.call_dropped(call_id, at, has_started=True)
        elif output.startswith(_REJECTED):
            self._rejected(Turn(call_id, at, output.partition(_FEEDBACK)[2], "rejection"))
        elif has_words:  # the person's, or those of a plugin's rule
            self._rejected(Turn(call_id, at, output, "unsure"))
        else:
            self.call_ended(call_id, at, True, output)

    def _rejected(self, feedback: Turn) -> None:
        target = self.call_dropped(feedback.id, feedback.at)
        words = self.typed_words(feedback.text)
        # Version 1's `run` rejects in a person's wording.
        is_scripted = self.memory.get("began_scripted") or self.memory.get("in_a_run")
        if words or not is_scripted:
            self.emit(Rejection(target))
        if words:
            self.emit(Turn(feedback.id, feedback.at, words, feedback.via))

    def _answered(self, call_id: str, at: str, questions: object, answers: list[list[str]]) -> None:
        if not isinstance(questions, list):
            return
        own_words = []
        for fields, picked in zip(questions, answers, strict=False):
            question = _QUESTION.fit(fields)
            answer = ", ".join(picked)
            self.asked(call_id, question)
            self.emit(Answer(call_id, answer))
            if says_more_than(answer, [option.label for option in question.options]):
                own_words.append(answer)
        self.answered(call_id, at, own_words)


def _output(state: State) -> str:
    """Without the cards that our plugin has put after it."""
    if state.status != "error":
        output = state.output or text_of(state.content)
    elif isinstance(state.error, Error):
        output = state.error.message
    else:
        output = state.error
    if output.endswith(f"</{CARDS_TAG}>"):
        return output.rpartition(f"<{CARDS_TAG}>")[0].rstrip("\n")
    return output


def _has_no_outcome(state: State, output: str) -> bool:
    was_aborted = state.metadata.exit is None and _ABORTED_COMMAND in output[-100:]
    return was_aborted or state.metadata.status == "running"


def _timestamp(milliseconds: int) -> str:
    """A fork's copy of a message has the same, which is how it is known."""
    if not milliseconds:
        return ""
    try:
        return (_EPOCH + timedelta(milliseconds=milliseconds)).isoformat(timespec="milliseconds")
    except OverflowError:
        return ""
