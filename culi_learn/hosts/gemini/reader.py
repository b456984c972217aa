"""Turn Gemini CLI's records into events: a change log, or the whole session as one object."""

import re
from pathlib import Path
from typing import Any

from culi_learn.hosts.gemini import CONTEXT_OPENER
from culi_learn.hosts.gemini.edits import work_of_edit
from culi_learn.hosts.gemini.folders import project_root
from culi_learn.hosts.gemini.records import Call, Message, Patch, Record, Replies, ResultPart
from culi_learn.system.shell import grammar_at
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
from culi_learn.transcripts.machine_text import MachineText, between
from culi_learn.transcripts.memory import checksum, remember
from culi_learn.transcripts.reader import Asked, Reader, says_more_than, string
from culi_learn.transcripts.shapes import Shape, text_of
from culi_learn.transcripts.source import Memory
from culi_learn.transcripts.work import ShellLine, Undecoded, Work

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
_CLIENTS_OWN = (
    "System: ",
    "I ran the following shell command:",
    "This is the Gemini CLI. We are setting up",
)
_STEERING = ("User steering update:", "User hints:")
_PLAN_FEEDBACK = "Plan rejected. User feedback:"
_ANSWERS = re.compile(r'\{\s*"answers":\s*\{')
_MAX_MESSAGES = 2000
_MAX_EXPANSIONS = 64
_QUESTION = Shape(Asked)
_REPLIES = Shape(Replies)
_OUR_CONTEXT = "\n\n<hook_context>"  # what hooks say after a call is appended to its output


class GeminiReader(Reader[Record]):
    host = "gemini"
    shape = Shape(Record)

    def __init__(self, key: str, memory: Memory, emit: Emit, machine_text: MachineText) -> None:
        super().__init__(key, memory, emit, machine_text)
        # A message is written again whenever it changes: id -> (type, checksum of its text).
        self._messages: dict[str, tuple[str, int]] = memory.setdefault("messages", {})
        # Checksums of what commands and `@file` became. Compression writes these again, unmarked.
        self._expansions: dict[str, int] = memory.setdefault("expansions", {})

    @staticmethod
    def recognises(parsed: dict[str, Any]) -> bool:
        if "type" in parsed:
            return parsed["type"] in ("user", "gemini") and {"id", "content"} <= parsed.keys()
        if "message" in parsed:
            return False
        details = ("projectHash", "startTime", "messages")
        return "sessionId" in parsed and any(key in parsed for key in details)

    def feed(self, record: Record) -> None:
        if record.rewind_to is not None:
            return  # the client rewinds by itself too, so no words are taken back
        if record.update is not None:
            self._feed_all(record.update.messages)
        elif record.patch is not None:
            self._patch(record.patch)
        elif record.type or record.tool_calls:
            self._message(record, record.type)
        elif record.session_id or record.project_hash or record.messages:
            self._header(record)
            self._feed_all(record.messages)

    def _feed_all(self, messages: list[Message]) -> None:
        for message in messages:
            if message.type != "user" or not message.id or message.id not in self._messages:
                self._message(message, message.type)

    def _header(self, header: Record) -> None:
        file = Path(self.key)
        is_subagent = header.kind == "subagent" or file.parent.parent.name == "chats"
        self.memory["subagent"] = is_subagent
        session = header.session_id
        if is_subagent and file.parent.name != "chats":
            session = file.parent.name
        self.move_to(session, project_root(file) or header.project_hash)

    def _patch(self, patch: Patch) -> None:
        """The client removes and rewords the person's messages by itself, as when it compresses."""
        for update in (patch, *patch.updates):
            if update.content is not None and update.id in self._messages:
                kind, _ = self._messages[update.id]
                if kind != "user":
                    self._message(update, kind)

    def _message(self, message: Message, kind: str) -> None:
        if kind == "user":
            text = self._typed(message)
        else:
            text = text_of(message.display_content or message.content)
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

    def _typed(self, message: Message) -> str:
        sent = text_of(message.content).strip()
        shown = text_of(message.display_content).strip()
        if shown and shown != sent:
            remember(self._expansions, str(checksum(sent)), 0, _MAX_EXPANSIONS)
        elif str(checksum(sent)) in self._expansions:
            return ""
        if self.memory.get("subagent") or sent.startswith(_CLIENTS_OWN):
            return ""
        if "</state_snapshot>" in sent and not shown:
            return ""
        text = shown or sent
        if text.startswith(CONTEXT_OPENER):
            return ""
        if text.startswith(_STEERING):
            text = between(text, "<user_input>", "</user_input>")
        elif shown.startswith("/") and shown != sent:
            text = " ".join(shown.split(maxsplit=1)[1:])  # a custom command's arguments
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
        given = _given(tool, target, arguments, self.context.cwd)
        self.call_started(call.id, tool, target, arguments, given)
        output = _output(call).partition(_OUR_CONTEXT)[0]
        if output.startswith("[Operation Cancelled]") or call.status == "cancelled":
            self.call_dropped(call.id, at)
            if "User denied" in output:
                self.emit(Rejection(target))
            else:
                self.emit(Interruption(at))
            return
        # A shell command that fails still has the status `success`.
        failed = call.status == "error" or (tool == "shell" and _exit_code(output) != 0)
        self.call_ended(call.id, at, failed, output.removeprefix("Output: "))
        if call.name == "ask_user" and _ANSWERS.match(output):
            self._answered(call.id, at, arguments.get("questions"), output)
        elif call.name == "exit_plan_mode" and output.startswith(_PLAN_FEEDBACK):
            self.answered(call.id, at, [between(output, _PLAN_FEEDBACK, "The plan is stored at")])

    def _answered(self, call_id: str, at: str, questions: object, output: str) -> None:
        if not isinstance(questions, list):
            return
        answers = _REPLIES.decode(output).answers
        own_words = []
        for position, fields in enumerate(questions):
            answer = answers.get(str(position))
            if answer is None:
                continue
            question = _QUESTION.fit(fields)
            self.asked(call_id, question)
            self.emit(Answer(call_id, answer))
            if says_more_than(answer, [option.label for option in question.options]):
                own_words.append(answer)
        self.answered(call_id, at, own_words)


def _given(tool: Tool, target: str, arguments: dict[str, Any], cwd: str) -> Work | Undecoded | None:
    if tool == "edit":
        return Undecoded(work_of_edit, arguments)
    if tool == "shell":
        folder = string(arguments.get("dir_path") or arguments.get("directory"))
        return Work((ShellLine(target, folder, grammar_at(cwd)),))
    return None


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
