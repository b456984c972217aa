"""Codex's records, in the envelope, bare and paginated layouts."""

import re
import shlex
from typing import Any

import orjson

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
from culi_learn.transcripts.machine_text import typed_words
from culi_learn.transcripts.reader import (
    Reader,
    Record,
    Redact,
    new_tuple,
    number,
    remember,
    string,
    text_of,
)

_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_SHELLS = ("exec_command", "shell", "shell_command", "container.exec")
_UNUSED = re.compile(
    rb'\{"timestamp":"[^"]{0,40}",(?:"ordinal":\d+,)?"type":"(?:world_state"|'
    rb'response_item","payload":\{"type":"(?:reasoning|message","role":"developer)"|'
    rb'event_msg","payload":\{"type":"'
    rb'(?:task_started|agent_message|agent_reasoning|task_complete|\w+_end)")'
)
_OUTCOME = re.compile(
    r"^(?:(?:Process exited with code|Exit code:) (-?\d+)|Process running with session ID (\d+))",
    re.MULTILINE,
)
_FAILED_WITHOUT_CODE = (
    *("apply_patch verification failed", "write_stdin failed", "exec_command failed"),
    *("collab spawn failed", "failed to parse function arguments", "timeout_ms must be"),
    *("Full-history forked agents", "Script failed", "Script terminated"),
)
_REJECTED = ("exec command rejected by user", "patch rejected by user")
_NO_OUTCOME = ("aborted by user", "This action was rejected due to")
_END_OF_FORKED_HISTORY = "You are the newly spawned agent"


class CodexReader(Reader):
    host = "codex"

    def __init__(self, path: str, memory: Record, emit: Emit) -> None:
        super().__init__(path, memory, emit)
        # A command that outlasts its call ends in a later poll: process id -> the command's call.
        self._running: dict[str, str] = memory.setdefault("running", {})
        self._polls: dict[str, str] = memory.setdefault("polls", {})
        self._turn_ids: list[str] = memory.setdefault("turn_ids", [])

    @staticmethod
    def recognises(record: Record) -> bool:
        kind = record.get("type")
        if kind is None:
            return "record_type" in record or {"id", "timestamp"} <= record.keys()
        return "payload" in record if kind in _ENVELOPES else kind == "message" and "role" in record

    @staticmethod
    def can_skip(line: bytes) -> bool:
        return _UNUSED.match(line) is not None

    def feed(self, record: Record) -> None:
        kind, payload = record.get("type"), record.get("payload")
        at = string(record.get("timestamp"))
        if kind == "session_meta":
            self._header(record["payload"])
        elif payload is None:
            if kind is not None:
                self._item(record, at or self.memory.get("started", ""), bare=True)
            elif "id" in record:
                self._header(record)
        elif "inherited_until" in self.memory and self._is_inherited(record):
            return
        elif kind == "response_item":
            self._item(payload, at, bare=False)
        elif kind == "event_msg":
            self._event(payload, at)
        elif kind == "turn_context":
            self.move_to(None, payload.get("cwd"), None)
        elif kind == "compacted":
            self.emit(Compaction(at))

    def saved(self, redact: Redact) -> Record:
        context = self.context._replace(remote=redact(self.context.remote))
        return {**super().saved(redact), "context": context}

    def _header(self, header: Record) -> None:
        thread, git = string(header.get("id")), header.get("git") or {}
        session = None
        if "thread" not in self.memory:
            source, parent = header.get("source"), string(header.get("forked_from_id"))
            subagent = source.get("subagent") if isinstance(source, dict) else None
            spawn = subagent.get("thread_spawn") if isinstance(subagent, dict) else None
            session = (spawn or {}).get("parent_thread_id") or thread
            self.memory.update(
                thread=thread,
                lineage=parent or thread,
                human=not isinstance(source, dict) and source not in ("exec", "mcp"),
                paginated=header.get("history_mode") == "paginated",
                started=string(header.get("timestamp")),
            )
            start = header.get("subagent_history_start_ordinal")
            if isinstance(start, int) or (parent and subagent):
                self.memory["inherited_until"] = start
        elif thread != self.memory["thread"]:
            self.memory["lineage"] = thread  # a fork's copy of an ancestor's header
            return
        remote = re.sub(r"(?<=://)[^/]*@", "", string(git.get("repository_url")))
        self.move_to(session, header.get("cwd"), git.get("branch"), remote)

    def _is_inherited(self, record: Record) -> bool:
        start = self.memory["inherited_until"]
        if isinstance(start, int) and number(record.get("ordinal")) >= start:
            del self.memory["inherited_until"]
            return False
        if text_of(record["payload"].get("output")).startswith(_END_OF_FORKED_HISTORY):
            del self.memory["inherited_until"]
        return True

    def _event(self, event: Record, at: str) -> None:
        kind = event.get("type")
        if kind == "token_count":
            if info := event.get("info"):
                self._usage(info)
        elif kind == "user_message":
            self._prompt(string(event.get("message")), at)
        elif kind == "item_completed":
            self._completed(event["item"], at)
        elif kind == "turn_aborted":
            if event.get("reason") == "interrupted":
                self.emit(Interruption(at))
        elif kind in ("entered_review_mode", "exited_review_mode"):
            self.memory["reviewing"] = kind == "entered_review_mode"
        elif kind == "thread_rolled_back":
            self._withdraw(number(event.get("num_turns")))

    def _usage(self, info: Record) -> None:
        total = number(info["total_token_usage"].get("total_tokens"))
        total = total or sum(map(number, info["total_token_usage"].values()))
        if total != self.memory.get("total_tokens"):  # the same total is often reported twice
            self.memory["total_tokens"] = total
            last = info["last_token_usage"]
            read, written = number(last.get("input_tokens")), number(last.get("output_tokens"))
            self.emit(new_tuple(TokenUsage, (str(total), read, written)))

    def _prompt(self, raw: str, at: str) -> None:
        if not self.memory.get("human", True) or self.memory.get("reviewing"):
            return
        # Numbered within the lineage: a fork copies its parent's turns under new timestamps.
        self.memory["turns"] = self.memory.get("turns", 0) + 1
        turn_id = f"{self.memory.get('lineage') or self.path}:{self.memory['turns']}"
        self._turn_ids.append(turn_id)
        del self._turn_ids[:-64]
        if text := typed_words(raw.rpartition("## My request for Codex:")[2]):
            self.emit(Turn(turn_id, at, text))

    def _withdraw(self, turns: int) -> None:
        for _ in range(min(turns, len(self._turn_ids))):
            self.emit(Withdrawal(self._turn_ids.pop()))

    def _completed(self, item: Record, at: str) -> None:
        kind, item_id = item.get("type"), string(item.get("id"))
        if kind == "UserMessage":
            self._prompt(text_of(item.get("content")), at)
        elif kind in ("EnteredReviewMode", "ExitedReviewMode"):
            self.memory["reviewing"] = kind == "EnteredReviewMode"
        elif not self.memory.get("paginated"):
            return
        elif kind == "AgentMessage":
            self.emit(AgentText(text_of(item.get("content")) or text_of(item)))
        elif kind in ("CommandExecution", "FileChange", "McpToolCall"):
            if kind == "CommandExecution":
                command = _command(item.get("command"))
                self.call_started(item_id, "shell", command)
            else:
                name = string(item.get("tool")) or "apply_patch"
                self.call_started(
                    item_id, "edit" if kind == "FileChange" else "other", name, item_id
                )
            if item.get("status") == "declined":
                self.emit(Rejection(self.call_dropped(item_id)))
            else:
                failed = item.get("status") == "failed" or bool(item.get("exit_code"))
                output = item.get("aggregated_output") or item.get("stderr") or item.get("stdout")
                self.call_ended(item_id, at, failed, string(output))

    def _item(self, item: Record, at: str, bare: bool) -> None:
        kind = item.get("type")
        if kind == "function_call" and item.get("name") == "request_user_input":
            self._questions(item)
        elif kind == "function_call_output":
            self._answers(item)
        if self.memory.get("paginated"):
            return  # the completed items say all of it again
        if kind in _OUTPUTS:
            self._output(string(item.get("call_id")), text_of(item.get("output")), at)
        elif kind in _CALLS:
            self._call(item)
        elif kind == "message":
            text = text_of(item.get("content"))
            if item.get("role") == "assistant":
                self.emit(AgentText(text))
            elif item.get("role") == "user":
                if text.startswith("<subagent_notification>"):
                    self.emit(SubagentSummary(None, None, None))
                elif bare:
                    cwd = re.search(r"(?:<cwd>|Current working directory: )([^<\n]+)", text)
                    if cwd and text.startswith("<environment_context>"):
                        self.move_to(None, cwd[1], None)
                    self._prompt(text, at)

    def _questions(self, item: Record) -> None:
        for question in orjson.loads(item["arguments"]).get("questions") or ():
            self.asked(f"{item.get('call_id')}:{question.get('id')}", question)

    def _answers(self, item: Record) -> None:
        output = item.get("output")
        if not isinstance(output, str) or not output.startswith('{"answers":{'):
            return
        for name, answer in orjson.loads(output)["answers"].items():
            notes = [string(text).removeprefix("user_note: ") for text in answer["answers"]]
            self.emit(Answer(f"{item.get('call_id')}:{name}", "\n".join(notes)))

    def _call(self, item: Record) -> None:
        call_id, name = string(item.get("call_id")), string(item.get("name"))
        raw = string(item.get("arguments") or item.get("input"))
        if name in _SHELLS or "action" in item:
            arguments = item.get("action") or orjson.loads(raw)
            command = _command(arguments.get("cmd") or arguments.get("command"))
            is_patch = command.startswith("apply_patch")
            self.call_started(call_id, "edit" if is_patch else "shell", command)
        elif name == "write_stdin":
            remember(self._polls, call_id, str(orjson.loads(raw).get("session_id")), 32)
        elif name == "apply_patch" or (name == "exec" and "apply_patch" in raw):
            self.call_started(call_id, "edit", "apply_patch", raw)
        else:
            self.call_started(call_id, "other", name, raw)

    def _output(self, call_id: str, output: str, at: str) -> None:
        if output.startswith(_END_OF_FORKED_HISTORY):
            self._withdraw(len(self._turn_ids))
            return
        code, process, body = _outcome(output)
        if polled := self._polls.pop(call_id, None):
            if code is not None and polled in self._running:
                self.call_ended(self._running.pop(polled), at, code != 0, body)
        elif process:
            remember(self._running, process, call_id, 32)
        elif output.startswith(_REJECTED):
            self.emit(Rejection(self.call_dropped(call_id)))
        elif output.startswith(_NO_OUTCOME):
            self.call_dropped(call_id)
        else:
            self.call_ended(
                call_id, at, bool(code) or output.startswith(_FAILED_WITHOUT_CODE), body
            )


def _outcome(output: str) -> tuple[int | None, str, str]:
    """The exit code, the id of a process that is still running, and the output proper."""
    if output.startswith('{"output"') or (output[:1] == "{" and '"metadata"' in output[-200:]):
        try:
            old: Any = orjson.loads(output)
            return number(old["metadata"]["exit_code"]), "", string(old["output"])
        except (ValueError, KeyError, TypeError):
            return None, "", output
    # Only the header counts: a command's own output may mention exit codes.
    header_end = output.find("Output:", 0, 600)
    if header_end < 0 or not (found := _OUTCOME.search(output, 0, header_end)):
        return None, "", output
    return int(found[1]) if found[1] else None, found[2] or "", output[header_end + 8 :]


def _command(command: object) -> str:
    if not isinstance(command, list):
        return string(command)
    if len(command) == 3 and command[1] in ("-lc", "-c", "-Command"):
        return string(command[2])
    return shlex.join(map(str, command))
