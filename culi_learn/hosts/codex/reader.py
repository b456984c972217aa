"""Turn Codex's records into events, in the envelope, bare and paginated layouts."""

import re
import shlex
from typing import Any

from culi_learn.hosts.codex.outputs import FAILED_WITHOUT_CODE, NO_OUTCOME, REJECTED, outcome_of
from culi_learn.hosts.codex.records import (
    Arguments,
    CompletedItem,
    Git,
    Payload,
    Record,
    Replies,
    Source,
    Subagent,
    UsageInfo,
)
from culi_learn.transcripts.events import (
    AgentText,
    Answer,
    Compaction,
    Emit,
    Interruption,
    Rejection,
    SubagentSummary,
    TokenUsage,
    Turn,
    Withdrawal,
)
from culi_learn.transcripts.machine_text import MachineText
from culi_learn.transcripts.memory import remember
from culi_learn.transcripts.reader import Reader, string
from culi_learn.transcripts.shapes import Shape, text_of
from culi_learn.transcripts.source import Memory

_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_SHELLS = ("exec_command", "shell", "shell_command", "container.exec")
_END_OF_FORKED_HISTORY = "You are the newly spawned agent"
_MAX_PROCESSES = 32
_MAX_TURNS = 64
_ARGUMENTS = Shape(Arguments)
_REPLIES = Shape(Replies)


class CodexReader(Reader[Record]):
    host = "codex"
    shape = Shape(Record)

    def __init__(self, key: str, memory: Memory, emit: Emit, machine_text: MachineText) -> None:
        super().__init__(key, memory, emit, machine_text)
        # A command that outlasts its call ends in a later poll.
        self._call_by_process: dict[str, str] = memory.setdefault("running", {})
        self._process_by_poll: dict[str, str] = memory.setdefault("polls", {})
        self._turn_ids: list[str] = memory.setdefault("turn_ids", [])

    @staticmethod
    def recognises(parsed: dict[str, Any]) -> bool:
        kind = parsed.get("type")
        if kind is None:
            return "record_type" in parsed or {"id", "timestamp"} <= parsed.keys()
        if kind in _ENVELOPES:
            return "payload" in parsed
        return kind == "message" and "role" in parsed

    def feed(self, record: Record) -> None:
        kind = record.type
        payload = record.payload
        if payload is None:
            self._bare(record)
        elif kind == "session_meta":
            self._header(payload)
        elif "inherited_until" in self.memory and self._is_inherited(record.ordinal, payload):
            return
        elif kind == "response_item":
            self._item(payload, record.timestamp)
        elif kind == "event_msg":
            self._event(payload, record.timestamp)
        elif kind == "turn_context":
            self.move_to(cwd=payload.cwd)
        elif kind == "compacted":
            self.emit(Compaction(record.timestamp))

    def _bare(self, record: Record) -> None:
        """This layout has no events, so prompts are read from the messages."""
        if record.type is None:
            if record.id is not None:
                self._header(record)
            return
        at = record.timestamp or self.memory.get("started", "")
        self._item(record, at)
        if record.type != "message" or record.role != "user":
            return
        text = text_of(record.content)
        if text.startswith("<environment_context>"):
            cwd = re.search(r"(?:<cwd>|Current working directory: )([^<\n]+)", text)
            if cwd:
                self.move_to(cwd=cwd[1])
        if not text.startswith("<subagent_notification>"):
            self._prompt(text, at)

    def _header(self, header: Payload) -> None:
        thread = header.id or ""
        session = ""
        if "thread" not in self.memory:
            self._first_header(header, thread)
            session = _parent_thread(header) or thread
        elif thread != self.memory["thread"]:
            self.memory["lineage"] = thread  # a fork's copy of an ancestor's header
            return
        git = header.git or Git()
        remote = re.sub(r"(?<=://)[^/]*@", "", git.repository_url or "")
        self.move_to(session, header.cwd, git.branch, remote)

    def _first_header(self, header: Payload, thread: str) -> None:
        source = header.source
        self.memory.update(
            thread=thread,
            lineage=header.forked_from_id or thread,
            human=not isinstance(source, Source) and source not in ("exec", "mcp"),
            paginated=header.history_mode == "paginated",
            started=header.timestamp,
        )
        is_subagent = isinstance(source, Source) and source.subagent
        own_start = header.subagent_history_start_ordinal
        if own_start is not None or (header.forked_from_id and is_subagent):
            self.memory["inherited_until"] = own_start

    def _is_inherited(self, ordinal: int, payload: Payload) -> bool:
        own_start = self.memory["inherited_until"]
        if isinstance(own_start, int) and ordinal >= own_start:
            del self.memory["inherited_until"]
            return False
        if text_of(payload.output).startswith(_END_OF_FORKED_HISTORY):
            del self.memory["inherited_until"]
        return True

    def _event(self, event: Payload, at: str) -> None:
        kind = event.type
        if kind == "token_count" and event.info:
            self._usage(event.info)
        elif kind == "user_message":
            self._prompt(event.message, at)
        elif kind == "item_completed" and event.item:
            self._completed(event.item, at)
        elif kind == "turn_aborted" and event.reason == "interrupted":
            self.emit(Interruption(at))
        elif kind in ("entered_review_mode", "exited_review_mode"):
            self.memory["reviewing"] = kind == "entered_review_mode"
        elif kind == "thread_rolled_back":
            self._withdraw(event.num_turns)

    def _usage(self, info: UsageInfo) -> None:
        totals = info.total_token_usage
        last = info.last_token_usage
        if totals is None or last is None:
            return
        total = totals.get("total_tokens") or sum(totals.values())
        if total != self.memory.get("total_tokens"):  # the same total is often reported twice
            self.memory["total_tokens"] = total
            self.emit(TokenUsage(str(total), last.input_tokens, last.output_tokens))

    def _prompt(self, raw: str, at: str) -> None:
        if not self.memory.get("human", True) or self.memory.get("reviewing"):
            return
        # Numbered within the lineage: a fork copies its parent's turns under new timestamps.
        self.memory["turns"] = self.memory.get("turns", 0) + 1
        turn_id = f"{self.memory.get('lineage') or self.key}:{self.memory['turns']}"
        self._turn_ids.append(turn_id)
        del self._turn_ids[:-_MAX_TURNS]
        text = self.typed_words(raw.rpartition("## My request for Codex:")[2])
        if text:
            self.emit(Turn(turn_id, at, text))

    def _withdraw(self, turns: int) -> None:
        for _ in range(min(turns, len(self._turn_ids))):
            self.emit(Withdrawal(self._turn_ids.pop()))

    def _completed(self, item: CompletedItem, at: str) -> None:
        kind = item.type
        if kind == "UserMessage":
            self._prompt(text_of(item.content), at)
        elif kind in ("EnteredReviewMode", "ExitedReviewMode"):
            self.memory["reviewing"] = kind == "EnteredReviewMode"
        elif not self.memory.get("paginated"):
            return
        elif kind == "AgentMessage":
            self.emit(AgentText(text_of(item.content) or item.text))
        elif kind in ("CommandExecution", "FileChange", "McpToolCall"):
            self._completed_call(item, at)

    def _completed_call(self, item: CompletedItem, at: str) -> None:
        name = item.tool or "apply_patch"
        if item.type == "CommandExecution":
            self.call_started(item.id, "shell", _command_line(item.command))
        elif item.type == "FileChange":
            self.call_started(item.id, "edit", name, item.id)
        else:
            self.call_started(item.id, "other", name, item.id)
        if item.status == "declined":
            self.emit(Rejection(self.call_dropped(item.id)))
            return
        failed = item.status == "failed" or bool(item.exit_code)
        output = item.aggregated_output or item.stderr or item.stdout or ""
        self.call_ended(item.id, at, failed, output)

    def _item(self, item: Payload, at: str) -> None:
        kind = item.type
        if kind == "function_call" and item.name == "request_user_input":
            self._questions(item)
        elif kind == "function_call_output":
            self._answers(item)
        if self.memory.get("paginated"):
            return  # the completed items say all of it again
        if kind in _OUTPUTS:
            self._output(item.call_id or "", text_of(item.output), at)
        elif kind in _CALLS:
            self._call(item)
        elif kind == "message":
            self._message(item)

    def _message(self, item: Payload) -> None:
        if item.role == "assistant":
            self.emit(AgentText(text_of(item.content)))
        elif item.role == "user" and text_of(item.content).startswith("<subagent_notification>"):
            self.emit(SubagentSummary(tool_calls=None, tokens=None, duration_ms=None))

    def _questions(self, item: Payload) -> None:
        for question in _ARGUMENTS.decode(item.arguments).questions:
            self.asked(f"{item.call_id}:{question.id}", question)

    def _answers(self, item: Payload) -> None:
        if not isinstance(item.output, str) or not item.output.startswith('{"answers":{'):
            return
        for question_id, reply in _REPLIES.decode(item.output).answers.items():
            notes = [text.removeprefix("user_note: ") for text in reply.answers]
            self.emit(Answer(f"{item.call_id}:{question_id}", "\n".join(notes)))

    def _call(self, item: Payload) -> None:
        call_id = item.call_id or ""
        name = item.name
        raw = item.arguments or item.input
        if name in _SHELLS or item.action:
            arguments = item.action or _ARGUMENTS.decode(raw)
            command = _command_line(arguments.cmd or arguments.command)
            if command.startswith("apply_patch"):
                self.call_started(call_id, "edit", command)
            else:
                self.call_started(call_id, "shell", command)
        elif name == "write_stdin":
            process = str(_ARGUMENTS.decode(raw).session_id)
            remember(self._process_by_poll, call_id, process, _MAX_PROCESSES)
        elif name == "apply_patch" or (name == "exec" and "apply_patch" in raw):
            self.call_started(call_id, "edit", "apply_patch", raw)
        else:
            self.call_started(call_id, "other", name, raw)

    def _output(self, call_id: str, output: str, at: str) -> None:
        if output.startswith(_END_OF_FORKED_HISTORY):
            self._withdraw(len(self._turn_ids))
            return
        outcome = outcome_of(output)
        polled = self._process_by_poll.pop(call_id, None)
        if polled:
            if outcome.exit_code is not None and polled in self._call_by_process:
                first_call = self._call_by_process.pop(polled)
                self.call_ended(first_call, at, outcome.exit_code != 0, outcome.body)
        elif outcome.running_process:
            remember(self._call_by_process, outcome.running_process, call_id, _MAX_PROCESSES)
        elif output.startswith(REJECTED):
            self.emit(Rejection(self.call_dropped(call_id)))
        elif output.startswith(NO_OUTCOME):
            self.call_dropped(call_id)
        else:
            failed = bool(outcome.exit_code) or output.startswith(FAILED_WITHOUT_CODE)
            self.call_ended(call_id, at, failed, outcome.body)


def _parent_thread(header: Payload) -> str:
    if not isinstance(header.source, Source):
        return ""
    subagent = header.source.subagent
    if isinstance(subagent, Subagent) and subagent.thread_spawn:
        return subagent.thread_spawn.parent_thread_id
    return ""


def _command_line(command: str | list[Any] | None) -> str:
    if not isinstance(command, list):
        return command or ""
    if len(command) == 3 and command[1] in ("-lc", "-c", "-Command"):
        return string(command[2])
    return shlex.join(map(str, command))
