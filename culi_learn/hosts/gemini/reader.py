"""Turn Gemini CLI's records into events: a change log, or the whole session as one object."""

import re
from pathlib import Path
from typing import Any

from culi_learn.hosts.gemini.records import Call, Message, Patch, Record, Replies, ResultPart
from culi_learn.transcripts.events import (
    AgentText,
    Answer,
    Emit,
    Interruption,
    Rejection,
    TokenUsage,
    Tool,
    Turn,
    Withdrawal,
)
from culi_learn.transcripts.machine_text import MachineText
from culi_learn.transcripts.memory import checksum, remember
from culi_learn.transcripts.reader import Asked, Reader, string
from culi_learn.transcripts.shapes import Shape, text_of
from culi_learn.transcripts.source import Memory

# Each tool's kind, and the argument that is its target.
_TOOLS: dict[str, tuple[Tool, str]] = {
    "run_shell_command": ("shell", "command"),
    "read_file": ("read", "file_path"),
    "replace": ("edit", "file_path"),
    "write_file": ("edit", "file_path"),
    "glob": ("search", "pattern"),
    "grep_search": ("search", "pattern"),
    "search_file_content": ("search", "pattern"),
}
_MAX_MESSAGES = 2000
_QUESTION = Shape(Asked)
_REPLIES = Shape(Replies)


class GeminiReader(Reader[Record]):
    host = "gemini"
    shape = Shape(Record)

    def __init__(self, key: str, memory: Memory, emit: Emit, machine_text: MachineText) -> None:
        super().__init__(key, memory, emit, machine_text)
        # A message is written again whenever it changes: id -> (type, checksum of its text).
        self._messages: dict[str, tuple[str, int]] = memory.setdefault("messages", {})

    @staticmethod
    def recognises(parsed: dict[str, Any]) -> bool:
        if "type" in parsed:
            return parsed["type"] in ("user", "gemini") and {"id", "content"} <= parsed.keys()
        details = ("projectHash", "startTime", "messages")
        return "sessionId" in parsed and any(key in parsed for key in details)

    def feed(self, record: Record) -> None:
        if record.update is not None:
            self._feed_all(record.update.messages)
        elif record.rewind_to is not None:
            self._rewind(record.rewind_to)
        elif record.patch is not None:
            self._patch(record.patch)
        elif record.type or record.tool_calls:
            self._message(record, record.type)
        elif record.session_id or record.project_hash or record.messages:
            self._header(record)
            self._feed_all(record.messages)

    def _feed_all(self, messages: list[Message]) -> None:
        for message in messages:
            self._message(message, message.type)

    def _header(self, header: Record) -> None:
        file = Path(self.key)
        is_subagent = header.kind == "subagent"
        self.memory["subagent"] = is_subagent
        session = header.session_id
        if is_subagent and file.parent.name != "chats":
            session = file.parent.name
        self.move_to(session, _project_root(file) or header.project_hash)

    def _rewind(self, first_id: str) -> None:
        if first_id not in self._messages:
            return
        ids = list(self._messages)
        for message_id in ids[ids.index(first_id) :]:
            self._remove(message_id)

    def _patch(self, patch: Patch) -> None:
        for message_id in patch.remove_ids:
            self._remove(message_id)
        for update in (patch, *patch.updates):
            if update.content is not None and update.id in self._messages:
                kind, _ = self._messages[update.id]
                self._message(update, kind)

    def _remove(self, message_id: str) -> None:
        kind, _ = self._messages.pop(message_id, ("", 0))
        if kind == "user":
            self.emit(Withdrawal(message_id))

    def _message(self, message: Message, kind: str) -> None:
        text = text_of(message.display_content or message.content)
        if kind == "user":
            text = self._typed(text)
        _, earlier_sum = self._messages.get(message.id, ("", None))
        if earlier_sum != checksum(text):
            remember(self._messages, message.id, (kind, checksum(text)), _MAX_MESSAGES)
            if kind == "user" and earlier_sum is not None and message.id:
                self.emit(Withdrawal(message.id))
            self._new_text(message, kind, text)
        for call in message.tool_calls:
            self._call(call, message.timestamp)
        tokens = message.tokens
        if tokens is not None:
            self.emit(TokenUsage(message.id, tokens.input, tokens.output + tokens.thoughts))

    def _new_text(self, message: Message, kind: str, text: str) -> None:
        if kind == "user" and text:
            self.emit(Turn(message.id, message.timestamp, text))
        elif kind == "gemini" and text:
            self.emit(AgentText(text))
        elif kind == "info" and text.startswith("Request cancelled"):
            self.emit(Interruption(message.timestamp))

    def _typed(self, text: str) -> str:
        if self.memory.get("subagent"):
            return ""
        text = self.typed_words(text.partition("--- Content from referenced files ---")[0])
        if text.startswith(("/", "?")):
            return ""
        return text

    def _call(self, call: Call, at: str) -> None:
        if call.status not in ("success", "error", "cancelled") or self.is_done(call.id):
            return
        arguments = call.args or {}
        tool, target_key = _TOOLS.get(call.name, ("other", ""))
        target = string(arguments.get(target_key) or arguments.get("absolute_path")) or call.name
        self.call_started(call.id, tool, target, arguments)
        output = _output(call)
        if output.startswith("[Operation Cancelled]") or call.status == "cancelled":
            self.call_dropped(call.id)
            if "User denied" in output:
                self.emit(Rejection(target))
            else:
                self.emit(Interruption(at))
            return
        # A shell command that fails still has the status `success`.
        failed = call.status == "error" or (tool == "shell" and _exit_code(output) != 0)
        self.call_ended(call.id, at, failed, output.removeprefix("Output: "))
        if call.name == "ask_user" and output.startswith('{"answers":{'):
            self._answered(call.id, arguments.get("questions"), output)

    def _answered(self, call_id: str, questions: object, output: str) -> None:
        if not isinstance(questions, list):
            return
        answers = _REPLIES.decode(output).answers
        for position, question in enumerate(questions):
            if str(position) in answers:
                self.asked(call_id, _QUESTION.fit(question))
                self.emit(Answer(call_id, answers[str(position)]))


def _project_root(file: Path) -> str:
    for folder in file.parents[:3]:
        note = folder / ".project_root"
        if note.is_file():
            return note.read_text("utf-8", "replace").strip()
    return ""


def _output(call: Call) -> str:
    parts = call.result or []
    if not isinstance(parts, list):
        parts = [parts]
    for part in parts:
        if isinstance(part, ResultPart) and part.function_response:
            response = part.function_response.response
            return response.error or response.output
    return text_of([*parts])


def _exit_code(output: str) -> int:
    codes = re.findall(r"^Exit Code: (-?\d+)", output[-300:], re.MULTILINE)
    if not codes:
        return 0
    return int(codes[-1])
