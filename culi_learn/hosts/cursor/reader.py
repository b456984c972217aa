"""Turn Cursor's records into events. They have no ids, no folder and no results of tools."""

import re
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

from msgspec import field

from culi_learn.hosts.cursor import SUBAGENTS
from culi_learn.hosts.cursor.edits import WRITING_TOOLS, edits_of, path_in
from culi_learn.hosts.cursor.folders import workspace_of
from culi_learn.hosts.moment import text_at
from culi_learn.system.shell import grammar_at
from culi_learn.transcripts.events import AgentText, Context, Interruption, Tool, Turn
from culi_learn.transcripts.machine_text import between
from culi_learn.transcripts.reader import Reader
from culi_learn.transcripts.shapes import Fields, Shape, Text, text_of
from culi_learn.transcripts.work import ShellLine, Work

# Its own prompts, in the same wrapper as the person's. People may type these in other hosts.
_OWN_PROMPTS = (
    "Briefly inform the user about the task result",
    "Perform any necessary follow-up actions",
    "You are the forked subagent",
    "Implement the plan as specified",
)
_QUERY = "<user_query>"
_HIDDEN_THINKING = "[REDACTED]"
_TIME = re.compile(r"(.+?) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)")


class Block(Text):
    type: str = ""
    name: str = ""
    input: Any = None


class Message(Fields):
    content: str | list[Block | str] = ""


class Record(Fields):
    role: str = ""
    message: Message | str = field(default_factory=Message)
    type: str = ""
    error: str = ""


class CursorReader(Reader[Record]):
    host = "cursor"
    shape = Shape(Record)
    overwritten_last_line = b'{"type":"turn_ended"'

    @staticmethod
    def recognises(parsed: dict[str, Any]) -> bool:
        if "type" in parsed:
            return bool(parsed["type"] == "turn_ended")
        return parsed.get("role") in ("user", "assistant") and "message" in parsed

    def feed(self, record: Record) -> None:
        if not self.context.session:
            self._begin()
        content = record.message if isinstance(record.message, str) else record.message.content
        blocks: list[Block | str] = content if isinstance(content, list) else [content]
        if record.role == "user":
            self._prompt(text_of([*blocks]))
        elif record.role == "assistant":
            self._reply(blocks)
        elif record.type == "turn_ended" and "aborted" in record.error.lower():
            self.emit(Interruption(self._at))

    @property
    def _at(self) -> str:
        """The minute of the last prompt, which is the only time that it writes."""
        return str(self.memory.get("at", ""))

    def _begin(self) -> None:
        file = Path(self.key)
        self.memory["subagent"] = file.parent.name == SUBAGENTS
        session = file.stem
        if self.memory["subagent"]:
            session = file.parent.parent.name
        workspace = workspace_of(self.key)
        self.context = Context(session, workspace.folder, is_cwd_a_guess=workspace.is_a_guess)
        self.emit(self.context)

    def _prompt(self, text: str) -> None:
        attached, words = _split_at_the_query(text)
        stamp = attached[attached.rfind("<timestamp>") :]
        self.memory["at"] = _iso(between(stamp, "<timestamp>", "</timestamp>"))
        words = self.typed_words(words)
        if words and not words.startswith(_OWN_PROMPTS) and not self.memory.get("subagent"):
            self.emit(Turn("", self._at, words, "unsure"))

    def _reply(self, blocks: list[Block | str]) -> None:
        text = text_of([*blocks]).replace(_HIDDEN_THINKING, "").strip()
        if text:
            self.emit(AgentText(text))
        for block in blocks:
            if isinstance(block, Block) and block.type == "tool_use":
                self._call(block.name.removeprefix("functions."), block.input)

    def _call(self, name: str, arguments: object) -> None:
        """No result is written, so every call counts as one that ran well."""
        tool, target, work = self._described(name, arguments)
        self.memory["call_count"] = self.memory.get("call_count", 0) + 1
        call_id = str(self.memory["call_count"])
        self.call_started(call_id, tool, target or name, arguments, work)
        self.call_ended(call_id, self._at, False, "")

    def _described(self, name: str, arguments: object) -> tuple[Tool, str, Work | None]:
        if name == "Shell":
            command = text_at(arguments, "command")
            folder = text_at(arguments, "working_directory")
            return (
                "shell",
                command,
                Work((ShellLine(command, folder, grammar_at(self.context.cwd)),)),
            )
        if name in WRITING_TOOLS:
            edits = tuple(edits_of(name, arguments))
            return "edit", " ".join(edit.path for edit in edits), Work(edits=edits)
        if name == "Read":
            return "read", path_in(arguments), None
        if name in ("Grep", "Glob"):
            pattern = text_at(arguments, "pattern") or text_at(arguments, "glob_pattern")
            folder = path_in(arguments) or text_at(arguments, "target_directory")
            return "search", f"{pattern} {folder}".strip(), None
        return "other", name, None


def _split_at_the_query(text: str) -> tuple[str, str]:
    """Attached files come first, and may hold anything. So of the tags that open a line, the last
    is the real one."""
    if _QUERY not in text:
        return "", text
    start = text.rfind(f"\n{_QUERY}") + 1 or text.find(_QUERY)
    return text[:start], text[start + len(_QUERY) :].rpartition("</user_query>")[0]


def _iso(stamp: str) -> str:
    """From "Tuesday, Dec 1, 2026, 9:05 AM (UTC+1)". Empty for a form that we do not know."""
    found = _TIME.fullmatch(" ".join(stamp[:100].split()))
    if found is None:
        return ""
    local, sign, hours, minutes = found.groups("0")
    offset = timedelta(hours=int(hours), minutes=int(minutes))
    try:
        zone = timezone(-offset if sign == "-" else offset)
        return datetime.strptime(local, "%A, %b %d, %Y, %I:%M %p").replace(tzinfo=zone).isoformat()
    except ValueError:
        return ""
