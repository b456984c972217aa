"""Turn pi's entries into events."""

import re
from typing import Any

from culi_learn.hosts.moment import text_at
from culi_learn.hosts.pi import tool_path, without_attachments
from culi_learn.hosts.pi.edits import edits_in
from culi_learn.hosts.pi.records import Block, Entry, Message, NestedCall, Usage
from culi_learn.hosts.pi.tree import Branch
from culi_learn.system.markers import CARDS_TAG
from culi_learn.system.shell import Grammar
from culi_learn.transcripts.events import (
    AgentText,
    Compaction,
    Emit,
    Interruption,
    TokenUsage,
    Tool,
    Turn,
    Withdrawal,
)
from culi_learn.transcripts.machine_text import MachineText
from culi_learn.transcripts.reader import Reader, string
from culi_learn.transcripts.shapes import Shape, text_of
from culi_learn.transcripts.source import Memory
from culi_learn.transcripts.work import ShellLine, Undecoded, Work

# Each tool's kind, and the argument that is its target.
_TOOLS: dict[str, tuple[Tool, str]] = {
    "bash": ("shell", "command"),
    "powershell": ("shell", "command"),
    "read": ("read", "path"),
    "edit": ("edit", "path"),
    "write": ("edit", "path"),
    "grep": ("search", "pattern"),
    "find": ("search", "pattern"),
    "ls": ("search", "path"),
}
# Our extension writes this entry just before a prompt that is a template's text.
_TEMPLATE_CALL = "culi-template"
_OUR_CONTEXT = f"\n<{CARDS_TAG}>"  # in early versions, cards are appended to a result
_IMAGE_HINT = re.compile(r"^\[Image(?::| converted | omitted:).*\]$", re.MULTILINE)
_COMMAND_ENDING = re.compile(r"^Command (?:exited|timed out|terminated) ", re.MULTILINE)
_ENDING_CHARS = 1000
_NEVER_RAN = re.compile(r"\(The user's guard \S+ stops |\ATool execution was blocked")


class PiReader(Reader[Entry]):
    host = "pi"
    shape = Shape(Entry)

    def __init__(self, key: str, memory: Memory, emit: Emit, machine_text: MachineText) -> None:
        super().__init__(key, memory, emit, machine_text)
        self._branch = Branch(memory)

    @staticmethod
    def recognises(parsed: dict[str, Any]) -> bool:
        kind = parsed.get("type")
        if kind == "session":
            return {"id", "cwd"} <= parsed.keys()
        return kind == "message" and bool(text_at(parsed, "message", "role"))

    def feed(self, entry: Entry) -> None:
        if entry.type == "session":
            self._header(entry)
            return
        if self._is_inherited(entry):
            return
        if not entry.id:  # format 1 is no tree
            self._content(entry)
            return
        self._go_to_parent(entry)
        self._branch.add(entry.id, self._content(entry))

    def _header(self, header: Entry) -> None:
        self.move_to(header.id, header.cwd)
        if header.parent_session or header.branched_from:
            self.memory["forked_at"] = header.timestamp

    def _is_inherited(self, entry: Entry) -> bool:
        """A fork begins with a copy of its parent. Only there is it known who sent those prompts,
        and in which project: the fork may have another folder."""
        if "forked_at" not in self.memory:
            return False
        if entry.timestamp < self.memory["forked_at"]:
            return True
        del self.memory["forked_at"]
        return False

    def _go_to_parent(self, entry: Entry) -> None:
        if self._branch.leads_back_to(entry.parent_id):
            self.emit(AgentText(""))  # the next turn is no reply to what was left behind
        abandoned = self._branch.cut_after(entry.parent_id)
        if entry.type != "branch_summary":  # with that, the person keeps what the branch taught
            for turn in abandoned:
                self.emit(Withdrawal(turn))

    def _content(self, entry: Entry) -> str:
        """Returns the id of the turn that is taken back if this entry is, or ""."""
        template_turn: str | None = self.memory.pop("template_turn", None)
        message = entry.message or Message()
        self._count(entry, entry.usage or message.usage)
        if entry.type == "compaction":
            self.emit(Compaction(entry.timestamp))
        elif entry.type == "custom" and entry.custom_type == _TEMPLATE_CALL:
            self.memory["template_turn"] = self._turn(entry, text_at(entry.data, "arguments"))
        elif message.role == "assistant":
            self._assistant(entry.timestamp, message)
        elif message.role == "toolResult":
            self._tool_result(entry.timestamp, message)
        elif message.role == "user":
            if template_turn is not None:
                return template_turn
            prompt = without_attachments(_text(message))
            return self._turn(entry, _IMAGE_HINT.sub("", prompt))
        return ""

    def _count(self, entry: Entry, usage: Usage | None) -> None:
        if usage is not None:
            given = usage.input + usage.cache_read + usage.cache_write
            self.emit(TokenUsage(_full_id(entry), given, usage.output))

    def _turn(self, entry: Entry, prompt: str) -> str:
        text = self.typed_words(prompt)
        if not text:
            return ""
        self.emit(Turn(_full_id(entry), entry.timestamp, text, "unsure"))
        return _full_id(entry)

    def _assistant(self, at: str, message: Message) -> None:
        self.memory["replied_at"] = at
        text = _text(message)
        if text:
            self.emit(AgentText(text))
        if message.stop_reason == "aborted":
            self.emit(Interruption(at))
        was_cut_off = message.stop_reason in ("aborted", "error")  # so none of its calls ran
        if was_cut_off or not isinstance(message.content, list):
            return
        for block in message.content:
            if isinstance(block, Block) and block.type == "toolCall":
                self._start(block)

    def _start(self, call: Block | NestedCall) -> None:
        arguments = call.arguments or {}
        tool, target_key = _TOOLS.get(call.name, ("other", ""))
        target = string(arguments.get(target_key)) or call.name
        if target_key == "path":
            target = tool_path(target)
        given: Work | Undecoded | None = None
        if tool == "edit":
            given = Undecoded(_work_of_edit, arguments)
        elif call.name == "powershell":
            given = Work((ShellLine(target, grammar=Grammar.POWERSHELL),))
        self.call_started(self._call_id(call.id), tool, target, arguments, given)

    def _tool_result(self, at: str, result: Message) -> None:
        if result.nested_calls is not None:
            for call in result.nested_calls.calls:
                self._nested_call(at, call)
        call_id = self._call_id(result.tool_call_id)
        output = _text(result).partition(_OUR_CONTEXT)[0]
        if not result.is_error:
            self.call_ended(call_id, at, False, output)
        elif output.endswith(("Command aborted", "Operation aborted")):
            self.call_dropped(call_id, at, has_started=output.endswith("Command aborted"))
            self.emit(Interruption(at))
        elif _has_run(result.tool_name, output):
            self.call_ended(call_id, at, True, output)
        else:
            self.call_dropped(call_id, at)

    def _nested_call(self, at: str, call: NestedCall) -> None:
        self._start(call)
        call_id = self._call_id(call.id)
        if call.status == "unfinished":
            self.call_dropped(call_id, at, has_started=True)
        elif _NEVER_RAN.search(call.error):
            self.call_dropped(call_id, at)
        else:
            self.call_ended(call_id, at, call.status == "error", call.error)

    def _call_id(self, given: str) -> str:
        """The id is the provider's, and some number the calls of each reply from the start."""
        return f"{self.memory.get('replied_at', '')}{given}"


def _full_id(entry: Entry) -> str:
    """Its own has eight digits, which another file may have too."""
    return entry.timestamp + entry.id


def _text(message: Message) -> str:
    if isinstance(message.content, list):
        return text_of([*message.content])
    return message.content or ""


def _has_run(tool_name: str, error: str) -> bool:
    """A blocked call is an error too, with nothing but the extension's reason."""
    if tool_name in ("bash", "powershell"):
        return _COMMAND_ENDING.search(error[-_ENDING_CHARS:]) is not None
    return _NEVER_RAN.search(error) is None


def _work_of_edit(arguments: dict[str, Any], output: str) -> Work:
    return Work(edits=edits_in(arguments))
