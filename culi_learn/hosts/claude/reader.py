"""Claude Code's records."""

from typing import Any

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
from culi_learn.transcripts.machine_text import between, typed_words
from culi_learn.transcripts.reader import (
    Reader,
    Record,
    checksum,
    new_tuple,
    number,
    remember,
    string,
    text_of,
)

_BOOKKEEPING = frozenset(
    "system attachment progress queue-operation summary file-history-snapshot last-prompt "
    "permission-mode ai-title custom-title mode pr-link".split()
)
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
_UNUSED = b'"type":"progress","data":'
_SNAPSHOT = b'{"type":"file-history-snapshot",'


class ClaudeReader(Reader):
    host = "claude"

    def __init__(self, path: str, memory: Record, emit: Emit) -> None:
        super().__init__(path, memory, emit)
        # Queued messages whose second record has not come yet: [checksum, turn id].
        self._queued: list[list[Any]] = memory.setdefault("queued", [])
        self._prompt_by_parent: dict[str, list[Any]] = memory.setdefault("prompts", {})
        self._where: tuple[object, ...] = ()

    @staticmethod
    def recognises(record: Record) -> bool:
        kind = record.get("type")
        if kind in ("user", "assistant"):
            return "message" in record
        return isinstance(kind, str) and kind in _BOOKKEEPING

    @staticmethod
    def can_skip(line: bytes) -> bool:
        # Only what comes before the first nested object is known to be top-level.
        return line.endswith(_UNUSED, 0, max(0, line.find(b"{", 1))) or line.startswith(_SNAPSHOT)

    def feed(self, record: Record) -> None:
        kind = record.get("type")
        if kind == "assistant" or kind == "user":
            where = (record.get("sessionId"), record.get("cwd"), record.get("gitBranch"))
            if where != self._where:
                self._where = where
                self.move_to(*where)
            if kind == "user":
                self._user(record)
            else:
                self._assistant(record["message"])
        elif kind == "queue-operation":
            if record.get("operation") == "enqueue" and not self.memory.get("scripted"):
                self.move_to(record.get("sessionId"), None, None)
                self._enqueued(record)
        elif kind == "attachment":
            attachment = record["attachment"]
            if attachment["type"] == "queued_command":
                is_prompt = attachment.get("commandMode", "prompt") == "prompt"
                human = is_prompt and self._is_human(record) and self._is_human(attachment)
                self._prompt(record, text_of(attachment["prompt"]), human)
        elif kind == "system":
            if record.get("subtype") == "compact_boundary":
                self.emit(Compaction(string(record.get("timestamp"))))
            elif record.get("subtype") == "local_command":
                self._prompt(record, string(record["content"]), self._is_human(record), True)

    def _assistant(self, message: Record) -> None:
        if message.get("model") == "<synthetic>":
            return
        content = message.get("content")
        for block in content if isinstance(content, list) else [{"type": "text", "text": content}]:
            kind = block.get("type")
            if kind == "tool_use":
                self._tool_use(block)
            elif kind == "text" and (text := string(block.get("text"))):
                self.emit(AgentText(text))
        if usage := message.get("usage"):
            read = (
                (usage.get("input_tokens") or 0)
                + (usage.get("cache_creation_input_tokens") or 0)
                + (usage.get("cache_read_input_tokens") or 0)
            )
            usage = (string(message.get("id")), int(read), int(usage.get("output_tokens") or 0))
            self.emit(new_tuple(TokenUsage, usage))

    def _tool_use(self, block: Record) -> None:
        name, arguments = string(block.get("name")), block.get("input") or {}
        tool, key = _TOOLS.get(name, ("other", ""))
        target = string(arguments.get(key)) or name
        self.call_started(string(block["id"]), tool, target, arguments)

    def _user(self, record: Record) -> None:
        message = record["message"]
        content = message.get("content") if isinstance(message, dict) else None
        if isinstance(content, list):
            others = []
            for block in content:
                if isinstance(block, dict) and block.get("type") == "tool_result":
                    self._tool_result(record, block)
                else:
                    others.append(block)
            content = others
        if content and (text := text_of(content)):
            self.memory["scripted"] = record.get("entrypoint") == "sdk-cli"
            self._prompt(record, text, self._is_human(record))

    def _tool_result(self, record: Record, block: Record) -> None:
        call_id, at = string(block.get("tool_use_id")), string(record.get("timestamp"))
        output, failed = text_of(block.get("content")), block.get("is_error") is True
        if failed and output.startswith(_REJECTED):
            if self.is_done(call_id):
                return
            self.emit(Rejection(self.call_dropped(call_id)))
            if (reason := _reason(output)) and record.get("entrypoint") != "sdk-cli":
                self.emit(Turn(call_id, at, reason, "rejection"))
            return
        details = record.get("toolUseResult")
        if not isinstance(details, dict):
            details = {}
        if "backgroundTaskId" in details or (failed and output.startswith(_DENIED_BY_RULE)):
            self.call_dropped(call_id)
            return
        if not self.call_ended(call_id, at, failed, output) and self.is_done(call_id):
            return
        if "totalToolUseCount" in details:
            totals = ("totalToolUseCount", "totalTokens", "totalDurationMs")
            self.emit(SubagentSummary(*(number(details.get(key)) for key in totals)))
        elif "answers" in details and self._is_human(record):
            self._answered(call_id, at, details)

    def _answered(self, call_id: str, at: str, details: Record) -> None:
        by_text = {q.get("question"): q for q in details.get("questions") or ()}
        for text, answer in details["answers"].items():
            self.asked(call_id, by_text.get(text) or {"question": text})
            self.emit(Answer(call_id, string(answer)))
        if own := _own_answers(details):
            self.emit(Turn(call_id, at, own, "answer"))

    @staticmethod
    def _is_human(record: Record) -> bool:
        origin = record.get("origin")
        return not (
            record.get("isSidechain")
            or record.get("isMeta")
            or record.get("isCompactSummary")
            or record.get("entrypoint") == "sdk-cli"
            or record.get("promptSource") in ("system", "suggestion_accepted")
            or (isinstance(origin, dict) and origin.get("kind") != "human")
        )

    def _enqueued(self, record: Record) -> None:
        text, at = typed_words(text_of(record.get("content"))), string(record.get("timestamp"))
        if text.startswith("/") and "/" not in text.split()[0][1:]:
            text = " ".join(text.split(None, 1)[1:])  # a slash command: only its arguments
        if text:
            turn_id = f"{at or self.context.session}:{checksum(text)}"
            self._queued.append([checksum(text), turn_id])
            del self._queued[:-32]
            self.emit(Turn(turn_id, at, text, "queued"))

    def _prompt(self, record: Record, raw: str, human: bool, command_only: bool = False) -> None:
        turn_id, at = string(record.get("uuid")), string(record.get("timestamp"))
        if raw.startswith("[Request interrupted"):
            if human:
                self.emit(Interruption(at))
            return
        if raw.lstrip().startswith("<command-"):
            turn = Turn(turn_id, at, between(raw, "<command-args>", "</command-args>"), "command")
        else:
            turn = Turn(turn_id, at, "" if command_only else typed_words(raw))
        if not turn.text:
            return
        text_sum = checksum(turn.text)
        queued = next((entry for entry in self._queued if entry[0] == text_sum), None)
        if queued:
            self._queued.remove(queued)
        if not human:
            if queued:
                self.emit(Withdrawal(queued[1]))
            return
        if (parent := string(record.get("parentUuid"))) and record["type"] == "user":
            earlier = self._prompt_by_parent.get(parent)
            if earlier and earlier[0] != text_sum:
                self.emit(Withdrawal(earlier[1]))
            remember(self._prompt_by_parent, parent, queued or [text_sum, turn_id], 32)
        self.emit(Echo(queued[1], turn) if queued else turn)


def _reason(rejection: str) -> str:
    for lead in ("the user said:", "reason for the rejection:"):
        if reason := between(rejection, lead, "Note: The user's next message may contain"):
            return "" if reason.startswith("The user wants to clarify") else typed_words(reason)
    return ""


def _own_answers(details: Record) -> str:
    """Answers that the person wrote, as opposed to options that the model offered."""
    questions = details.get("questions") or ()
    labels = [option["label"] for question in questions for option in question.get("options", ())]
    if not labels:
        return ""
    own = []
    for answer in map(string, details["answers"].values()):
        rest = answer
        for label in labels:
            rest = rest.replace(label, "")
        if rest.strip(", "):
            own.append(answer)
    return "\n".join(own)
