"""Gemini CLI's records: a change log (`.jsonl`), or the whole session as one object (`.json`)."""

import re
from pathlib import Path

import orjson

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
from culi_learn.transcripts.machine_text import typed_words
from culi_learn.transcripts.reader import (
    Reader,
    Record,
    checksum,
    number,
    remember,
    string,
    text_of,
)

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


class GeminiReader(Reader):
    host = "gemini"

    def __init__(self, path: str, memory: Record, emit: Emit) -> None:
        super().__init__(path, memory, emit)
        # A message is written again whenever it changes: id -> [type, checksum of its text].
        self._messages: dict[str, tuple[str, int]] = memory.setdefault("messages", {})

    @staticmethod
    def recognises(record: Record) -> bool:
        if "type" in record:
            return record["type"] in ("user", "gemini") and {"id", "content"} <= record.keys()
        details = ("projectHash", "startTime", "messages")
        return "sessionId" in record and any(key in record for key in details)

    def feed(self, record: Record) -> None:
        if "$set" in record:
            self._feed_all(record["$set"].get("messages"))
        elif "$rewindTo" in record:
            ids = list(self._messages)
            for message_id in ids[ids.index(record["$rewindTo"]) :]:
                self._remove(message_id)
        elif "$patch" in record:
            self._patch(record["$patch"])
        elif "type" in record:
            self._message(record)
        elif "sessionId" in record:
            self._header(record)
            self._feed_all(record.get("messages"))

    def _feed_all(self, messages: object) -> None:
        for message in messages if isinstance(messages, list) else ():
            if isinstance(message, dict):
                self._message(message)

    def _header(self, header: Record) -> None:
        file = Path(self.path)
        self.memory["subagent"] = subagent = header.get("kind") == "subagent"
        roots = (folder / ".project_root" for folder in file.parents[:3])
        root = next((root.read_text("utf-8") for root in roots if root.is_file()), "").strip()
        nested = subagent and file.parent.name != "chats"
        session = file.parent.name if nested else header["sessionId"]
        self.move_to(session, root or string(header.get("projectHash")), None)

    def _patch(self, patch: Record) -> None:
        for message_id in patch.get("removeIds") or ():
            self._remove(message_id)
        for update in (patch, *(patch.get("updates") or ())):
            if "content" in update and update.get("id") in self._messages:
                self._message({**update, "type": self._messages[update["id"]][0]})

    def _remove(self, message_id: str) -> None:
        if self._messages.pop(message_id, ("", 0))[0] == "user":
            self.emit(Withdrawal(message_id))

    def _message(self, message: Record) -> None:
        message_id, kind = string(message.get("id")), string(message.get("type"))
        at = string(message.get("timestamp"))
        text = text_of(message.get("displayContent") or message.get("content"))
        if kind == "user":
            text = _typed(text) if not self.memory.get("subagent") else ""
        earlier = self._messages.get(message_id)
        if not earlier or earlier[1] != checksum(text):
            remember(self._messages, message_id, (kind, checksum(text)), _MAX_MESSAGES)
            if kind == "user" and earlier and message_id:
                self.emit(Withdrawal(message_id))
            if text and kind in ("user", "gemini"):
                self.emit(Turn(message_id, at, text) if kind == "user" else AgentText(text))
            elif kind == "info" and text.startswith("Request cancelled"):
                self.emit(Interruption(at))
        for call in message.get("toolCalls") or ():
            self._call(call, at)
        if tokens := message.get("tokens"):
            written = number(tokens.get("output")) + number(tokens.get("thoughts"))
            self.emit(TokenUsage(message_id, number(tokens.get("input")), written))

    def _call(self, call: Record, at: str) -> None:
        call_id, status = string(call.get("id")), call.get("status")
        if status not in ("success", "error", "cancelled") or self.is_done(call_id):
            return
        name, arguments = string(call.get("name")), call.get("args") or {}
        tool, key = _TOOLS.get(name, ("other", ""))
        target = string(arguments.get(key) or arguments.get("absolute_path")) or name
        self.call_started(call_id, tool, target, arguments)
        output = _output(call.get("result"))
        if output.startswith("[Operation Cancelled]") or status == "cancelled":
            self.call_dropped(call_id)
            self.emit(Rejection(target) if "User denied" in output else Interruption(at))
            return
        # A shell command that fails still has the status `success`.
        codes = re.findall(r"^Exit Code: (-?\d+)", output[-300:], re.M) if tool == "shell" else []
        failed = status == "error" or bool(codes and int(codes[-1]))
        self.call_ended(call_id, at, failed, output.removeprefix("Output: "))
        if name == "ask_user" and output.startswith('{"answers":{'):
            for position, answer in orjson.loads(output)["answers"].items():
                self.asked(call_id, arguments["questions"][int(position)])
                self.emit(Answer(call_id, string(answer)))


def _typed(text: str) -> str:
    text = typed_words(text.partition("--- Content from referenced files ---")[0])
    return "" if text.startswith(("/", "?")) else text


def _output(result: object) -> str:
    for part in result if isinstance(result, list) else [result]:
        if isinstance(part, dict) and "functionResponse" in part:
            response = part["functionResponse"].get("response") or {}
            return string(response.get("error") or response.get("output"))
    return text_of(result)
