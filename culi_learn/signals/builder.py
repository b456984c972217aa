"""Turn a session's events into windows.

Nothing here looks ahead, and all that is remembered is in `saved()`. So reading a file in pieces
gives the same windows as reading it whole.
"""

import copy
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from culi_learn.cards.checks.action import Site
from culi_learn.language.cues import is_acknowledgement, wording_cue
from culi_learn.language.developer_tools import BUILD_TOOLS
from culi_learn.language.replies import is_one_bare_word
from culi_learn.redaction.redact import Redactor
from culi_learn.signals import whereabouts
from culi_learn.signals.agent_context import HELD_CHARS, AgentContext
from culi_learn.signals.calls import LOOP_REPEATS, CallWatcher, Finding
from culi_learn.signals.credential_requests import Listener, RequestWatcher
from culi_learn.signals.pasted import GAP, relayed, trim
from culi_learn.signals.recent import Recent
from culi_learn.signals.window import AlsoKnownAs, Done, Kind, Retraction, Signal, Window
from culi_learn.system.digest import digest
from culi_learn.system.text import head, one_line, tail
from culi_learn.transcripts import events
from culi_learn.transcripts.memory import checksum, remember
from culi_learn.transcripts.pastes import split_pastes
from culi_learn.transcripts.source import Memory, Redact

_ACTION_CHARS = 100
_BRANCH_CHARS = 80
_ON_A_BRANCH = ("git commit", "git push", "git merge", "git rebase")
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
        self.recent = Recent(self._memory, self.redact, self.site)
        self._said: dict[str, int] = self._memory.setdefault("said", {})
        self._times_sent: dict[str, int] = self._memory.setdefault("times_sent", {})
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
            events.Attempt: self.on_attempt,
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

    @property
    def shown(self) -> tuple[str, ...]:
        return whereabouts.shown(self._memory)

    @property
    def folder(self) -> str:
        """Where the agent is now."""
        return str(self._memory.get("folder", ""))

    def site(self) -> Site:
        return Site(self.folder, [self.started_in], "")

    def feed(self, event: events.Event) -> None:
        handler = self.handlers.get(type(event))
        if handler is not None:
            handler(event)

    def saved(self) -> Memory:
        text, action = self._agent_context()
        held = {"agent_text": text, "agent_action": action, "recent": self.recent.entries()}
        return self._memory | held

    def on_context(self, context: events.Context) -> None:
        branch = context.branch
        if branch == "HEAD":  # detached
            branch = ""
        self._memory.update(
            session=context.session,
            cwd=self.started_in or context.cwd,
            remote=self.remote or context.remote,
            branch=branch,
            folder=context.cwd,
        )

    def on_agent_text(self, event: events.AgentText) -> None:
        self._agent_text = event.text
        self._agent_action = ""
        if self.listener:
            self.listener.agent_said(event.text)

    def on_question(self, event: events.Question) -> None:
        self.note_question(event)
        if self.listener:
            self.listener.tool_asked(event)

    def note_question(self, event: events.Question) -> None:
        self._agent_text = event.text
        self._agent_action = ""

    def on_answer(self, event: events.Answer) -> None:
        if self.listener:
            self.listener.tool_answered(event)

    def on_attempt(self, event: events.Attempt) -> None:
        self.recent.see(event.call)

    def on_rejection(self, event: events.Rejection) -> None:
        self._agent_action = event.target
        self._memory["cue"] = "rejection"

    def on_interruption(self, _: events.Interruption) -> None:
        self._memory.setdefault("cue", "interruption")

    def on_withdrawal(self, event: events.Withdrawal) -> None:
        self._times_sent.clear()  # the same words may now be their only copy
        self.signals.append(Retraction(event.turn_id))

    def on_echo(self, event: events.Echo) -> None:
        self.signals.append(AlsoKnownAs(event.original_id, self._hashes(event.turn)))

    def on_call(self, call: events.ToolCall) -> None:
        self._agent_action = call.target
        self.recent.see(call)
        whereabouts.note(self._memory, call)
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
        if self._adds_nothing(turn.text):
            return
        key = _said_key(turn.text)
        remember(self._times_sent, key, self._times_sent.get(key, 0) + 1, _MAX_SAID)
        self.signals.append(self.turn_window(turn))

    def _adds_nothing(self, text: str) -> bool:
        is_a_reply = bool(self._agent_text.strip() or self._agent_action)
        if "cue" in self._memory or not is_a_reply:
            return False
        if self._is_worn_out(text):
            return not wording_cue(text) and not self._agent_context().option_picked_by(text)
        if not is_one_bare_word(text) or self.redact(text) != text:
            return False
        names_a_tool = text.strip(".!").casefold() in BUILD_TOOLS
        return not names_a_tool and not self._agent_context().question

    def _is_worn_out(self, text: str) -> bool:
        """Whether this session has sent it often enough. A first repeat may be a reminder."""
        times = self._times_sent.get(_said_key(text), 0)
        if len(text) > _REPEAT_CHARS:
            return times > 1
        return times > 0

    def turn_window(self, turn: events.Turn) -> Window:
        said, pasted, is_relayed = self._words_of(turn)
        cue = self._memory.pop("cue", "") or self.cue_in(said)
        if is_relayed and not cue:
            cue = self.cue_in(pasted)
        remember(self._said, _said_key(said), 0, _MAX_SAID)
        before = self._take_agent_context().before(said, cue)
        recent = self.recent.entries()
        self.recent.clear()
        return Window(
            kind="turn",
            source_id=turn.id,
            hashes=self._hashes(turn),
            session=self.session,
            at=seconds_of(turn.at),
            branch=self._memory.get("branch", ""),
            cue=cue,
            opening=self.turns == 1 and not before,
            said=said,
            pasted=pasted,
            before=before,
            recent=recent,
            shown_branch=self._branch_to_show(recent),
            is_relayed=is_relayed,
            may_be_scripted=turn.via == "unsure",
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
            at=seconds_of(call.at),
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

    def _words_of(self, turn: events.Turn) -> tuple[str, str, bool]:
        """What was typed, what was pasted, and whether that may be the person's own words."""
        # Whole, since the words around a paste can show that it is a secret.
        text = self._redacted(turn.text)
        own, marked = split_pastes(text, GAP)
        if turn.via == "channel":
            own = GAP
            marked = text
        said, pasted = trim(own)
        if not marked:
            return said, pasted, False
        prose, logs = relayed(marked)
        parts = [part for part in (prose, logs, pasted) if part]
        return said, "\n".join(parts), bool(prose)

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
        return tuple(digest(mark, turn.hashed_text or turn.text) for mark in marks)

    def _branch_to_show(self, recent: tuple[Done, ...]) -> str:
        """Once for each branch, and again where it matters: a call may hold only that part."""
        branch = self._memory.get("branch", "")
        is_new = branch != self._memory.get("shown_branch", "")
        self._memory["shown_branch"] = branch
        commands = " ".join(text for kind, text in recent if kind == "ran")
        if is_new or any(command in commands for command in _ON_A_BRANCH):
            return head(one_line(self.redact(branch)), _BRANCH_CHARS)
        return ""

    def _take_agent_context(self) -> AgentContext:
        """What a turn replies to. The next turn does not get it again."""
        context = self._agent_context()
        self._agent_text = ""
        self._agent_action = ""
        return context

    def _agent_context(self) -> AgentContext:
        # Redacted before they are cut: half a secret would no longer be recognised.
        text = one_line(self.redact(self._agent_text)[-2 * HELD_CHARS :].replace("**", ""))
        action = one_line(self.redact(self._agent_action)[:600])
        return AgentContext(tail(text, HELD_CHARS), head(action, _ACTION_CHARS))


def _said_key(said: str) -> str:
    return str(checksum(said.casefold()))


def seconds_of(timestamp: str) -> float:
    try:
        moment = datetime.fromisoformat(timestamp)
        return max(0.0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
    except ValueError:
        return 0.0
