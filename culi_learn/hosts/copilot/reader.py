"""Turn Copilot CLI's events into ours. Those of its subagents are in the same file."""

import re
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from culi_learn.hosts.copilot import split_exit_code
from culi_learn.hosts.copilot.authors import Author, author_by_client, author_by_system_message
from culi_learn.hosts.copilot.edits import edits_of
from culi_learn.hosts.copilot.records import (
    Data,
    Error,
    Folder,
    FormField,
    Record,
    Response,
    Result,
)
from culi_learn.system.shell import Grammar
from culi_learn.transcripts.events import (
    AgentText,
    Answer,
    Compaction,
    Emit,
    Interruption,
    Question,
    Rejection,
    SubagentSummary,
    TokenUsage,
    Tool,
    Turn,
    Withdrawal,
)
from culi_learn.transcripts.machine_text import MachineText
from culi_learn.transcripts.memory import remember
from culi_learn.transcripts.reader import Reader, says_more_than, string
from culi_learn.transcripts.shapes import Shape
from culi_learn.transcripts.source import Memory
from culi_learn.transcripts.work import ShellLine, Undecoded, Work

# Each tool's kind, and the argument that is its target.
_TOOLS: dict[str, tuple[Tool, str]] = {
    "bash": ("shell", "command"),
    "powershell": ("shell", "command"),
    "view": ("read", "path"),
    "create": ("edit", "path"),
    "edit": ("edit", "path"),
    "str_replace_editor": ("edit", "path"),
    "apply_patch": ("edit", ""),
    "grep": ("search", "pattern"),
    "rg": ("search", "pattern"),
    "glob": ("search", "pattern"),
}
_FIRST_EVENTS = ("session.start", "session.resume", "user.message", "assistant.message")
_HOOK_TEXT = re.compile(r'\n\nTool "[^"\n]+" succeeded\. Additional guidance from ')
_IN_THE_BACKGROUND = re.compile(r"<command [^<>]*(?:shellId|sessionId)[^<>]*>\s*$")
_STATUS_CHARS = 1000
_SLASH_COMMAND = re.compile(r"/[^/\s]+(?:\s+|$)")
_BY_THE_PERSON = ("user_initiated", "remote_command", "user initiated")
_MAX_TURNS = 64
_NO_RESULT = Result()


class CopilotReader(Reader[Record]):
    host = "copilot"
    shape = Shape(Record)

    def __init__(self, key: str, memory: Memory, emit: Emit, machine_text: MachineText) -> None:
        super().__init__(key, memory, emit, machine_text)
        # The time of each of the latest turns, by its id.
        self._turns: dict[str, str] = memory.setdefault("turns", {})
        # Those that the file had before it was replaced, and that have not come again.
        self._former_turns: dict[str, str] = memory.setdefault("former_turns", {})
        self._waiting: Turn | None = None  # for the system message that tells its author
        self._subagent_handlers: dict[str, Callable[[Record], None]] = {
            "tool.execution_start": self._tool_started,
            "tool.execution_complete": self._tool_ended,
            "permission.completed": self._permission,
            "human_response.recorded": self._response,
            "session.usage_record": self._usage,
            "subagent.completed": self._subagent_ended,
        }
        self._handlers = self._subagent_handlers | {
            "session.start": self._opened,
            "session.resume": self._opened,
            "session.context_changed": self._moved,
            "session.model_change": self._model_chosen,
            "session.info": self._info,
            "session.compaction_complete": self._compacted,
            "system.message": self._system_message,
            "user.message": self._user_message,
            "assistant.message": self._agent_message,
            "abort": self._aborted,
        }

    @staticmethod
    def recognises(parsed: dict[str, Any]) -> bool:
        return parsed.get("type") in _FIRST_EVENTS and "data" in parsed

    @staticmethod
    def after_rewrite(memory: Memory) -> Memory:
        return {"former_turns": memory.get("turns", {})}

    def feed(self, record: Record) -> None:
        handlers = self._handlers
        if record.agent_id:
            handlers = self._subagent_handlers
        handler = handlers.get(record.type)
        if handler is None:
            return
        if record.type != "system.message":
            self.pause()
        handler(record)

    def pause(self) -> None:
        """A prompt is never kept for a later reading, so it goes out while still in doubt."""
        turn = self._waiting
        self._waiting = None
        if turn is not None:
            self._said(turn)

    @property
    def _author(self) -> Author:
        return Author(self.memory.get("author", Author.UNDECIDED))

    def _opened(self, record: Record) -> None:
        self.memory["author"] = author_by_client(self.key)
        self.memory["is_confirmed"] = False  # by a system message
        self.memory["unconfirmed_turn"] = ""
        self._move(record.data.context or Folder(), record.data.session_id)

    def _moved(self, record: Record) -> None:
        self._move(record.data)

    def _move(self, folder: Folder, session: str = "") -> None:
        remote = ""
        if folder.repository and folder.repository_host and folder.host_type == "github":
            remote = f"https://{folder.repository_host}/{folder.repository}"
        self.move_to(session, folder.cwd, folder.branch, remote)

    def _model_chosen(self, record: Record) -> None:
        """A scripted run does not record this."""
        if record.data.source == "startup" and self._author == Author.UNDECIDED:
            self.memory["author"] = Author.PERSON

    def _system_message(self, record: Record) -> None:
        """Only the first counts: later ones also follow a change of mode."""
        if self.memory.get("is_confirmed"):
            return
        self.memory["is_confirmed"] = True
        unconfirmed = self.memory.pop("unconfirmed_turn", "")
        self.memory["author"] = author_by_system_message(record.data.content, self._author)
        if unconfirmed and self._author == Author.SCRIPT:
            self.emit(Withdrawal(unconfirmed))
        self.pause()

    def _user_message(self, record: Record) -> None:
        if record.data.source or record.data.is_autopilot_continuation:
            return
        turn = Turn(record.id, record.timestamp, self.typed_words(record.data.content))
        command = _SLASH_COMMAND.match(turn.text)
        if command:  # only a skill's arguments are the person's words
            turn = replace(turn, text=turn.text[command.end() :], via="command")
        if self._author == Author.UNDECIDED:
            self._waiting = turn
        else:
            self._said(turn)

    def _said(self, turn: Turn) -> None:
        if not turn.text or self._author == Author.SCRIPT:
            return
        if self._author != Author.PERSON:
            turn = replace(turn, via="unsure")
        if not self.memory.get("is_confirmed"):
            self.memory["unconfirmed_turn"] = turn.id
        self._former_turns.pop(turn.id, None)
        remember(self._turns, turn.id, turn.at, _MAX_TURNS)
        self.emit(turn)

    def _info(self, record: Record) -> None:
        """A file keeps the notes of earlier rewinds, which took none of the later turns."""
        if record.data.info_type != "rewind":
            return
        for turn_id, at in list(self._former_turns.items()):
            if at < record.timestamp:
                del self._former_turns[turn_id]
                self.emit(Withdrawal(turn_id))

    def _agent_message(self, record: Record) -> None:
        if record.data.content:
            self.emit(AgentText(record.data.content))

    def _tool_started(self, record: Record) -> None:
        name = record.data.tool_name
        arguments = record.data.arguments
        tool, target_key = _TOOLS.get(name, ("other", ""))
        target = name
        if isinstance(arguments, dict):
            target = string(arguments.get(target_key)) or name
        given: Work | Undecoded | None = None
        if tool == "edit":
            given = Undecoded(_work_of_edit, arguments)
        elif name == "powershell":
            given = Work((ShellLine(target, grammar=Grammar.POWERSHELL),))
        self.call_started(record.data.tool_call_id, tool, target, arguments, given)

    def _tool_ended(self, record: Record) -> None:
        data = record.data
        if data.is_user_requested:  # the person's own `!command`
            return
        if isinstance(data.error, Error) and data.error.code in ("denied", "rejected"):
            self.call_dropped(data.tool_call_id, record.timestamp)
            return
        output = _output(data)
        code = None
        if self._is_a_shell_call(data.tool_call_id):
            output, code = split_exit_code(output)
            if data.shell_execution and data.shell_execution.exit_code is not None:
                code = data.shell_execution.exit_code
            if code is None and _IN_THE_BACKGROUND.search(output[-_STATUS_CHARS:]):
                self.call_dropped(data.tool_call_id, record.timestamp, has_started=True)
                return
        # A command that exits badly still has `success`.
        failed = bool(code) or not data.success
        self.call_ended(data.tool_call_id, record.timestamp, failed, output)

    def _is_a_shell_call(self, call_id: str) -> bool:
        return call_id in self._calls and self._calls[call_id][0] == "shell"

    def _permission(self, record: Record) -> None:
        """The call's own error is the same when a hook or a rule has denied it."""
        result = record.data.result or _NO_RESULT
        if result.kind != "denied-interactively-by-user":
            return
        call_id = record.data.tool_call_id
        self.emit(Rejection(self.call_dropped(call_id, record.timestamp)))
        self._said(
            Turn(record.id, record.timestamp, self.typed_words(result.feedback), "rejection")
        )

    def _response(self, record: Record) -> None:
        """A program's answers are noted too, since one may be a secret."""
        response = record.data.response or Response()
        own_words = [response.feedback]
        for question, answer in _answers(record.id, response):
            self.emit(question)
            self.emit(Answer(record.id, answer))
            if says_more_than(answer, list(question.options)):
                own_words.append(answer)
        if record.data.actor == "human_response":
            text = self.typed_words("\n".join(own_words))
            self._said(Turn(record.id, record.timestamp, text, "answer"))

    def _aborted(self, record: Record) -> None:
        """The calls that were under way get no result."""
        for call_id in list(self._calls):
            self.call_dropped(call_id, record.timestamp)
        if record.data.reason in _BY_THE_PERSON:
            self.emit(Interruption(record.timestamp))

    def _compacted(self, record: Record) -> None:
        if record.data.success:
            self.emit(Compaction(record.timestamp))

    def _usage(self, record: Record) -> None:
        usage = record.data.usage
        if usage is not None:
            call_id = usage.api_call_id or record.id
            self.emit(TokenUsage(call_id, usage.input_tokens, usage.output_tokens))

    def _subagent_ended(self, record: Record) -> None:
        data = record.data
        self.emit(SubagentSummary(data.total_tool_calls, data.total_tokens, data.duration_ms))


def _work_of_edit(arguments: object, output: str) -> Work:
    return Work(edits=tuple(edits_of(arguments)))


def _output(data: Data) -> str:
    """Without what hooks have added. `detailedContent` lacks that too, but is often a diff."""
    if isinstance(data.error, Error):
        return data.error.message
    result = data.result or _NO_RESULT
    return _HOOK_TEXT.split(result.content, maxsplit=1)[0]


def _answers(question_id: str, response: Response) -> list[tuple[Question, str]]:
    if response.answer:
        return [
            (Question(question_id, response.question, tuple(response.choices)), response.answer)
        ]
    if not isinstance(response.content, dict):
        return []
    answers = []
    for name, value in response.content.items():
        if isinstance(value, list):
            value = ", ".join(map(string, value))
        elif isinstance(value, int | float) and not isinstance(value, bool):
            value = str(value)
        if string(value):
            asked = response.requested_schema.properties.get(name, FormField())
            text = f"{response.message} {asked.title or name} {asked.description}".strip()
            answers.append((Question(question_id, text, _options(asked)), value))
    return answers


def _options(asked: FormField) -> tuple[str, ...]:
    options: list[str] = []
    for choices in (asked, asked.items):
        options += choices.enum
        options += [choice.const for choice in choices.one_of + choices.any_of]
    return tuple(options)
