"""Turn a session's events into windows.

Nothing here looks ahead, and all that is remembered is in `saved()`. So reading a file in pieces
gives the same windows as reading it whole.
"""

import copy
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from culi_learn.language.cues import is_acknowledgement, wording_cue
from culi_learn.redaction.redact import Redactor
from culi_learn.signals.calls import LOOP_REPEATS, CallWatcher, Finding
from culi_learn.signals.credential_requests import Listener, RequestWatcher
from culi_learn.signals.pasted import trim
from culi_learn.signals.window import AlsoKnownAs, Kind, Retraction, Signal, Window
from culi_learn.system.digest import digest
from culi_learn.system.text import head, one_line, tail
from culi_learn.transcripts import events
from culi_learn.transcripts.memory import checksum, remember
from culi_learn.transcripts.source import Memory, Redact

_CONTEXT_CHARS = 150
_ACTION_CHARS = 100
_MAX_TURN_CHARS = 200_000
_MAX_SAID = 128
_UNIQUE_ID_CHARS = 16
_REPEAT_CHARS = 15  # anything this short is typed again without being a reminder


class WindowBuilder:
    def __init__(self, state: Memory | None = None, redact: Redact | None = None) -> None:
        self._memory: Memory = copy.deepcopy(state or {})
        self.signals: list[Signal] = []
        self.listener: Listener | None = None
        if redact is None:
            redact = Redactor(self._memory.setdefault("secrets", []))
            self.listener = RequestWatcher(self._memory, redact)
        self.redact: Redact = redact
        self.calls = CallWatcher(self._memory, self.redact)
        self._said: dict[str, int] = self._memory.setdefault("said", {})
        # Unredacted until a window or `saved` needs them; most never do.
        self._agent_text: str = self._memory.get("agent_text", "")
        self._agent_action: str = self._memory.get("agent_action", "")
        self.handlers: dict[type, Callable[[Any], None]] = {
            events.Context: self.on_context,
            events.Turn: self.on_turn,
            events.Echo: self.on_echo,
            events.Withdrawal: self.on_withdrawal,
            events.AgentText: self.on_agent_text,
            events.ToolCall: self.on_call,
            events.Question: self.on_question,
            events.Answer: self.on_answer,
            events.Rejection: self.on_rejection,
            events.Interruption: self.on_interruption,
        }

    @property
    def started_in(self) -> str:
        return str(self._memory.get("cwd", ""))

    @property
    def session(self) -> str:
        return str(self._memory.get("session", ""))

    @property
    def turns(self) -> int:
        return int(self._memory.get("turns", 0))

    @property
    def remote(self) -> str:
        return str(self._memory.get("remote", ""))

    def feed(self, event: events.Event) -> None:
        handler = self.handlers.get(type(event))
        if handler is not None:
            handler(event)

    def saved(self) -> Memory:
        text, action = self._agent_context()
        return {**self._memory, "agent_text": text, "agent_action": action}

    def on_context(self, context: events.Context) -> None:
        branch = context.branch
        if branch == "HEAD":  # detached
            branch = ""
        self._memory.update(
            session=context.session,
            cwd=self.started_in or context.cwd,
            remote=self.remote or context.remote,
            branch=branch,
        )

    def on_agent_text(self, event: events.AgentText) -> None:
        self._agent_text = event.text
        self._agent_action = ""
        if self.listener:
            self.listener.agent_said(event.text)

    def on_question(self, event: events.Question) -> None:
        if self.listener:
            self.listener.tool_asked(event)

    def on_answer(self, event: events.Answer) -> None:
        if self.listener:
            self.listener.tool_answered(event)

    def on_rejection(self, event: events.Rejection) -> None:
        self._agent_action = event.target
        self._memory["cue"] = "rejection"

    def on_interruption(self, _: events.Interruption) -> None:
        self._memory.setdefault("cue", "interruption")

    def on_withdrawal(self, event: events.Withdrawal) -> None:
        self.signals.append(Retraction(event.turn_id))

    def on_echo(self, event: events.Echo) -> None:
        self.signals.append(AlsoKnownAs(event.original_id, self._hashes(event.turn)))

    def on_call(self, call: events.ToolCall) -> None:
        self._agent_action = call.target
        if self.listener:
            self.listener.agent_called(call)
        found = self.calls.see(call)
        if found is not None:
            self.signals.append(self.call_window(call, found))

    def on_turn(self, turn: events.Turn) -> None:
        self.calls.new_turn()
        self._memory["turns"] = self.turns + 1
        # Before anything else: a PIN passes for an acknowledgement, and must be remembered.
        if self.listener and turn.via != "answer":
            self.listener.person_said(turn.text)
        if is_acknowledgement(turn.text):
            self._memory.pop("cue", None)
            return
        self.signals.append(self.turn_window(turn))

    def turn_window(self, turn: events.Turn) -> Window:
        said, pasted = trim(self._redacted(turn.text))
        cue = self._memory.pop("cue", "") or self.cue_in(said)
        remember(self._said, _said_key(said), 0, _MAX_SAID)
        before = self._take_agent_context()
        return Window(
            kind="turn",
            source_id=turn.id,
            hashes=self._hashes(turn),
            session=self.session,
            at=_seconds(turn.at),
            branch=self._memory.get("branch", ""),
            cue=cue,
            opening=self.turns == 1 and not before,
            said=said,
            pasted=pasted,
            before=before,
        )

    def call_window(self, call: events.ToolCall, found: Finding) -> Window:
        kind: Kind = "fix"
        if found.repeats >= LOOP_REPEATS:
            kind = "loop"
        # Some hosts number their calls, so a short id is unique only in its session.
        scope: str | bool = False  # stored hashes were made with this value
        if len(found.id) < _UNIQUE_ID_CHARS:
            scope = self.session
        return Window(
            kind=kind,
            source_id=found.id,
            hashes=(digest(found.id, scope, found.failure),),
            session=self.session,
            at=_seconds(call.at),
            branch=self._memory.get("branch", ""),
            cue=kind,
            failed=found.failed,
            worked=found.worked,
            error=found.error,
            failure=found.failure,
            repeats=found.repeats,
            wasted_tokens=found.wasted_tokens,
        )

    def cue_in(self, said: str) -> str:
        """For a turn that follows no rejection or interruption."""
        cue = wording_cue(said)
        if not cue and len(said) > _REPEAT_CHARS and _said_key(said) in self._said:
            return "repeated"
        return cue

    def _redacted(self, text: str) -> str:
        text = self.redact(text)
        if len(text) <= _MAX_TURN_CHARS:
            return text
        half = _MAX_TURN_CHARS // 2
        start = text[:half].rpartition(" ")[0]
        end = text[-half:].partition(" ")[2]
        return f"{start}\n{end}"

    def _hashes(self, turn: events.Turn) -> tuple[str, ...]:
        marks = [mark for mark in (turn.id, turn.at) if mark]
        if not marks:
            marks = [f"{self.session}:{self.turns}"]
        return tuple(digest(mark, turn.text) for mark in marks)

    def _take_agent_context(self) -> str:
        """What a turn replies to. The next turn does not get it again."""
        text, action = self._agent_context()
        self._agent_text = ""
        self._agent_action = ""
        if action:
            text = f"{text} [{action}]".strip()
        return tail(text, _CONTEXT_CHARS)

    def _agent_context(self) -> tuple[str, str]:
        # Redacted before they are cut: half a secret would no longer be recognised.
        text = one_line(self.redact(self._agent_text)[-600:])
        action = one_line(self.redact(self._agent_action)[:600])
        return tail(text, _CONTEXT_CHARS), head(action, _ACTION_CHARS)


def _said_key(said: str) -> str:
    return str(checksum(said.casefold()))


def _seconds(timestamp: str) -> float:
    try:
        moment = datetime.fromisoformat(timestamp)
        return max(0.0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
    except ValueError:
        return 0.0
