"""Turn Codex's records into events, in the envelope, bare and paginated layouts."""

import re
from typing import Any

from culi_learn.hosts.codex import SCRIPTED_ORIGINATORS, SCRIPTED_SOURCES, prompts
from culi_learn.hosts.codex.edits import work_of_changes, work_of_line, work_of_patch
from culi_learn.hosts.codex.lines import line_of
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
from culi_learn.hosts.codex.scripts import work_of_script
from culi_learn.system.named_paths import from_uri
from culi_learn.system.shell import grammar_at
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
from culi_learn.transcripts.reader import Reader
from culi_learn.transcripts.shapes import Shape, text_of
from culi_learn.transcripts.source import Memory
from culi_learn.transcripts.work import ShellLine, Undecoded

_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_SHELLS = ("exec_command", "shell", "shell_command", "container.exec")
_END_OF_FORKED_HISTORY = "You are the newly spawned agent"
_NOTE = "user_note: "
_ANSWERS = re.compile(r'\{\s*"answers":\s*\{')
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
            is_a_header = {"id", "timestamp"} <= parsed.keys() and "message" not in parsed
            return "record_type" in parsed or is_a_header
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
        is_scripted = source in SCRIPTED_SOURCES or header.originator in SCRIPTED_ORIGINATORS
        self.memory.update(
            thread=thread,
            lineage=header.forked_from_id or thread,
            human=not isinstance(source, Source) and not is_scripted,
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
        request, comments = prompts.parts_of(raw)
        text = f"{self.typed_words(comments)}\n{self.typed_words(request)}".strip()
        if not text:
            return
        hashed_text = self.typed_words(raw.rpartition(prompts.LONG_MARKER)[2])
        if hashed_text == text:
            hashed_text = ""
        self.emit(Turn(turn_id, at, text, hashed_text=hashed_text))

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
            folder = from_uri(item.cwd or "")
            self._shell_started(item.id, line_of(item.command, folder, self.context.cwd))
        elif item.type == "FileChange":
            given = Undecoded(work_of_changes, item.changes or {})
            self.call_started(item.id, "edit", name, item.id, given)
        else:
            self.call_started(item.id, "other", name, item.id)
        if item.status == "declined":
            self.emit(Rejection(self.call_dropped(item.id, at)))
            return
        failed = item.status == "failed" or bool(item.exit_code)
        output = item.aggregated_output or item.stderr or item.stdout or ""
        self.call_ended(item.id, at, failed, output)

    def _item(self, item: Payload, at: str) -> None:
        kind = item.type
        if kind == "function_call" and item.name == "request_user_input":
            self._questions(item)
        elif kind == "function_call_output":
            self._answers(item, at)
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
        self.memory["question_call"] = item.call_id
        for question in _ARGUMENTS.decode(item.arguments).questions:
            self.asked(f"{item.call_id}:{question.id}", question)

    def _answers(self, item: Payload, at: str) -> None:
        if not isinstance(item.output, str) or not _ANSWERS.match(item.output):
            return
        notes = []
        for question_id, reply in _REPLIES.decode(item.output).answers.items():
            texts = [text.removeprefix(_NOTE) for text in reply.answers]
            self.emit(Answer(f"{item.call_id}:{question_id}", "\n".join(texts)))
            notes += [text.removeprefix(_NOTE) for text in reply.answers if text.startswith(_NOTE)]
        was_asked = item.call_id == self.memory.get("question_call")  # any tool can print the like
        if was_asked and self.memory.get("human", True):
            self.answered(item.call_id or "", at, notes)

    def _call(self, item: Payload) -> None:
        call_id = item.call_id or ""
        name = item.name
        raw = item.arguments or item.input
        if name in _SHELLS or item.action:
            arguments = item.action or _ARGUMENTS.decode(raw)
            folder = arguments.workdir or arguments.working_directory or ""
            command = arguments.cmd or arguments.command
            line = line_of(command, folder, self.context.cwd, arguments.shell or "")
            self._shell_started(call_id, line)
        elif name == "write_stdin":
            process = str(_ARGUMENTS.decode(raw).session_id)
            remember(self._process_by_poll, call_id, process, _MAX_PROCESSES)
        elif name == "apply_patch":
            self.call_started(call_id, "edit", name, raw, Undecoded(work_of_patch, raw))
        elif name == "exec":
            given = Undecoded(work_of_script, (raw, grammar_at(self.context.cwd)))
            if "apply_patch" in raw:
                self.call_started(call_id, "edit", "apply_patch", raw, given)
            else:
                self.call_started(call_id, "other", name, raw, given)
        else:
            self.call_started(call_id, "other", name, raw)

    def _shell_started(self, call_id: str, line: ShellLine) -> None:
        work = work_of_line(line)
        if work.lines:
            self.call_started(call_id, "shell", work.lines[0].text, None, work)
        else:
            self.call_started(call_id, "edit", "apply_patch", line.text, work)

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
            self.emit(Rejection(self.call_dropped(call_id, at)))
        elif output.startswith(NO_OUTCOME):
            self.call_dropped(call_id, at)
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
