"""Turn Claude Code's records into events."""

import re
from typing import Any

from culi_learn.hosts.claude.edits import work_of_edit
from culi_learn.hosts.claude.records import Attachment, Block, Message, Record, ToolDetails
from culi_learn.system.shell import Grammar
from culi_learn.transcripts.events import (
    AgentText,
    Answer,
    Compaction,
    Echo,
    Emit,
    Interruption,
    Rejection,
    SubagentSummary,
    TokenUsage,
    Tool,
    Turn,
    Withdrawal,
)
from culi_learn.transcripts.machine_text import MachineText, between
from culi_learn.transcripts.memory import checksum, remember
from culi_learn.transcripts.reader import Asked, Reader, says_more_than, string
from culi_learn.transcripts.shapes import Shape, Text, text_of
from culi_learn.transcripts.source import Memory
from culi_learn.transcripts.work import ShellLine, Undecoded, Work

_BOOKKEEPING = frozenset(
    "system attachment progress queue-operation summary file-history-snapshot last-prompt "
    "permission-mode ai-title custom-title mode pr-link".split()
)
# Each tool's kind, and the argument that is its target.
_TOOLS: dict[str, tuple[Tool, str]] = {
    "Bash": ("shell", "command"),
    "PowerShell": ("shell", "command"),
    "Read": ("read", "file_path"),
    "Edit": ("edit", "file_path"),
    "MultiEdit": ("edit", "file_path"),
    "Write": ("edit", "file_path"),
    "NotebookEdit": ("edit", "notebook_path"),
    "Grep": ("search", "pattern"),
    "Glob": ("search", "pattern"),
}
_REJECTED = (
    "The user doesn't want to proceed",
    "The user doesn't want to take this action",
    "User chose to stay in plan mode",
)
_DENIED_BY_RULE = ("Permission for this action", "Permission to use", "Tool permission request")
_NO_DETAILS = ToolDetails()
_MAX_PROMPTS = 32
_CHANNEL_TAG = re.compile(r"<channel\s[^<>]{0,2000}>")

_Prompt = tuple[int, str]  # the checksum of its text, and its turn's id


class ClaudeReader(Reader[Record]):
    host = "claude"
    shape = Shape(Record)

    def __init__(self, key: str, memory: Memory, emit: Emit, machine_text: MachineText) -> None:
        super().__init__(key, memory, emit, machine_text)
        # Queued messages whose second record has not come yet.
        self._queued: list[_Prompt] = memory.setdefault("queued", [])
        self._prompt_by_parent: dict[str, _Prompt] = memory.setdefault("prompts", {})
        self._last_place: tuple[str, str, str | None] | None = None

    @staticmethod
    def recognises(parsed: dict[str, Any]) -> bool:
        kind = parsed.get("type")
        if kind in ("user", "assistant"):
            return "message" in parsed
        return isinstance(kind, str) and kind in _BOOKKEEPING

    def feed(self, record: Record) -> None:
        kind = record.type
        if kind == "assistant" or kind == "user":
            place = (record.session_id, record.cwd, record.git_branch)
            if place != self._last_place:
                self._last_place = place
                self.move_to(record.session_id, record.cwd, record.git_branch)
            if kind == "user":
                self._user(record)
            else:
                self._assistant(record.message)
        elif kind == "attachment":
            if record.attachment and record.attachment.type == "queued_command":
                self._queued_command(record, record.attachment)
        elif kind == "queue-operation":
            if record.operation == "enqueue" and not self.memory.get("scripted"):
                self.move_to(session=record.session_id)
                self._enqueued(record)
        elif kind == "system":
            self._system(record)

    def _assistant(self, message: Message) -> None:
        if message.model == "<synthetic>":
            return
        if isinstance(message.content, list):
            for block in message.content:
                if isinstance(block, str):
                    continue
                if block.type == "tool_use":
                    self._tool_use(block)
                elif block.type == "text" and block.text:
                    self.emit(AgentText(block.text))
        elif message.content and isinstance(message.content, str):
            self.emit(AgentText(message.content))
        usage = message.usage
        if usage is not None:
            cached = usage.cache_creation_input_tokens + usage.cache_read_input_tokens
            self.emit(TokenUsage(message.id, usage.input_tokens + cached, usage.output_tokens))

    def _tool_use(self, block: Block) -> None:
        arguments = block.input or {}
        tool, target_key = _TOOLS.get(block.name, ("other", ""))
        target = string(arguments.get(target_key)) or block.name
        given: Work | Undecoded | None = None
        if tool == "edit":
            given = Undecoded(work_of_edit, arguments)
        elif block.name == "PowerShell":
            given = Work((ShellLine(target, grammar=Grammar.POWERSHELL),))
        self.call_started(block.id, tool, target, arguments, given)

    def _user(self, record: Record) -> None:
        content = record.message.content
        if not isinstance(content, list):
            content = [content]
        words: list[Text | str] = []
        for block in content:
            if isinstance(block, Block) and block.type == "tool_result":
                self._tool_result(record, block)
            else:
                words.append(block)
        if not words:
            return
        text = text_of(words)
        if record.is_from_a_channel:
            self._channel_message(record, text)
        elif text:
            self.memory["scripted"] = record.is_scripted
            self._prompt(record, text, is_human=record.is_human)

    def _tool_result(self, record: Record, block: Block) -> None:
        call_id = block.tool_use_id
        output = text_of(block.content)
        failed = block.is_error is True
        if failed and output.startswith(_REJECTED):
            self._rejected(record, call_id, output)
            return
        details = record.tool_use_result
        if not isinstance(details, ToolDetails):
            details = _NO_DETAILS
        has_only_started = details.background_task_id is not None
        if has_only_started or (failed and output.startswith(_DENIED_BY_RULE)):
            self.call_dropped(call_id, record.timestamp, has_started=has_only_started)
            return
        if not self.call_ended(call_id, record.timestamp, failed, output):
            return
        if details.total_tool_use_count is not None:
            summary = SubagentSummary(
                tool_calls=details.total_tool_use_count,
                tokens=details.total_tokens,
                duration_ms=details.total_duration_ms,
            )
            self.emit(summary)
        elif details.answers and record.is_human:
            self._answered(call_id, record.timestamp, details.questions or [], details.answers)

    def _rejected(self, record: Record, call_id: str, output: str) -> None:
        if self.is_done(call_id):
            return
        self.emit(Rejection(self.call_dropped(call_id, record.timestamp)))
        reason = self.typed_words(_reason(output))
        if reason and not record.is_scripted:
            self.emit(Turn(call_id, record.timestamp, reason, "rejection"))

    def _answered(
        self, call_id: str, at: str, questions: list[Asked], answers: dict[str, Any]
    ) -> None:
        by_text = {question.question: question for question in questions}
        labels = []
        for question in questions:
            labels += [option.label for option in question.options]
        own_words = []
        for text, value in answers.items():
            answer = string(value)
            self.asked(call_id, by_text.get(text) or Asked(question=text))
            self.emit(Answer(call_id, answer))
            if labels and says_more_than(answer, labels):
                own_words.append(answer)
        self.answered(call_id, at, own_words)

    def _channel_message(self, record: Record, raw: str) -> None:
        """The host's own advice stands around the tag."""
        tag = _CHANNEL_TAG.search(raw)
        if tag is None or record.is_sidechain or record.is_scripted:
            return
        text = self.typed_words(raw[tag.end() :].partition("</channel>")[0])
        if text:
            self.emit(Turn(record.uuid, record.timestamp, text, "channel"))

    def _system(self, record: Record) -> None:
        if record.subtype == "compact_boundary":
            self.emit(Compaction(record.timestamp))
        elif record.subtype == "local_command":
            text = string(record.content)
            self._prompt(record, text, is_human=record.is_human, only_a_command=True)

    def _queued_command(self, record: Record, attachment: Attachment) -> None:
        if attachment.is_from_a_channel:
            self._channel_message(record, text_of(attachment.prompt))
            return
        is_human = attachment.command_mode == "prompt" and record.is_human and attachment.is_human
        self._prompt(record, text_of(attachment.prompt), is_human=is_human)

    def _enqueued(self, record: Record) -> None:
        text = self.typed_words(text_of(record.content))
        is_slash_command = text.startswith("/") and "/" not in text.split()[0][1:]
        if is_slash_command:
            text = " ".join(text.split(maxsplit=1)[1:])  # only its arguments
        if not text:
            return
        turn_id = f"{record.timestamp or self.context.session}:{checksum(text)}"
        self._queued.append((checksum(text), turn_id))
        del self._queued[:-_MAX_PROMPTS]
        self.emit(Turn(turn_id, record.timestamp, text, "queued"))

    def _prompt(
        self, record: Record, raw: str, *, is_human: bool, only_a_command: bool = False
    ) -> None:
        if raw.startswith("[Request interrupted"):
            if is_human:
                self.emit(Interruption(record.timestamp))
            return
        if raw.lstrip().startswith("<command-"):
            arguments = between(raw, "<command-args>", "</command-args>")
            turn = Turn(record.uuid, record.timestamp, arguments, "command")
        elif only_a_command:
            return
        else:
            turn = Turn(record.uuid, record.timestamp, self.typed_words(raw))
        if not turn.text:
            return
        text_sum = checksum(turn.text)
        queued_id = self._take_from_queue(text_sum)
        if not is_human:
            if queued_id:
                self.emit(Withdrawal(queued_id))
            return
        if record.parent_uuid and record.type == "user":
            self._replace_sibling(record.parent_uuid, text_sum, queued_id or turn.id)
        if queued_id:
            self.emit(Echo(queued_id, turn))
        else:
            self.emit(turn)

    def _take_from_queue(self, text_sum: int) -> str:
        """The id of the queued turn that had these words, if one did."""
        for index, (queued_sum, turn_id) in enumerate(self._queued):
            if queued_sum == text_sum:
                del self._queued[index]
                return turn_id
        return ""

    def _replace_sibling(self, parent: str, text_sum: int, turn_id: str) -> None:
        """An edited prompt leaves both versions under one parent."""
        if parent in self._prompt_by_parent:
            earlier_sum, earlier_id = self._prompt_by_parent[parent]
            if earlier_sum != text_sum:
                self.emit(Withdrawal(earlier_id))
        remember(self._prompt_by_parent, parent, (text_sum, turn_id), _MAX_PROMPTS)


def _reason(rejection: str) -> str:
    for lead in ("the user said:", "reason for the rejection:"):
        reason = between(rejection, lead, "Note: The user's next message may contain")
        if reason.startswith("The user wants to clarify"):
            return ""
        if reason:
            return reason
    return ""
