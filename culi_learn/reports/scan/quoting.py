"""Redact the few lines that a scan shows.

Redacting every session as mining does would take several times as long as the whole scan. But a
line cannot be redacted alone: it was cut out of a longer text, and what marks a secret may stand
in the rest of that, or earlier in the session. So those texts are kept until a line is shown.
"""

import pickle
import re
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from culi_learn.redaction.redact import MARKER, Redactor, looks_secret
from culi_learn.signals.credential_requests import RequestWatcher
from culi_learn.signals.window import Window
from culi_learn.transcripts.cutting import MAX_TARGET_CHARS, ends
from culi_learn.transcripts.events import AgentText, Answer, Event, Question, ToolCall, Turn

# Trimming a turn and splitting a command change only what lies between such words.
_WORD = r"[^\s;()&…。！？]+"
_VALUE = r"[^\s;,()&…=:\"'`]+"
_MARKERS_IN_A_ROW = rf"{re.escape(MARKER)}(?:[\s;()&]*{re.escape(MARKER)})+"


class Trail:
    """Stands in for a `RequestWatcher`, and only notes what that would have been told."""

    def __init__(self) -> None:
        self.heard: list[Event] = []
        self.sources: dict[tuple[str, ...], list[str]] = {}  # whole texts, by a window's hashes
        self._speech: list[str] = []  # only the last one before a turn can have asked for anything
        self._is_speech_over = False

    def agent_said(self, text: str) -> None:
        if self._is_speech_over:
            self._speech = []
            self._is_speech_over = False
        self._speech.append(text)

    def agent_called(self, call: ToolCall) -> None:
        self._is_speech_over = True
        if call.failed:
            target = call.target[:MAX_TARGET_CHARS]
            output = ends(call.output)
            self.heard.append(replace(call, target=target, output=output, given=None))

    def person_said(self, text: str) -> None:
        self.heard += map(AgentText, self._speech)
        self.heard.append(Turn("", "", text))
        self._speech = []

    def tool_asked(self, question: Question) -> None:
        self.heard.append(question)

    def tool_answered(self, answer: Answer) -> None:
        self.heard.append(answer)

    def failed_target(self, call_id: str) -> str:
        for event in reversed(self.heard):
            if isinstance(event, ToolCall) and event.id == call_id:
                return event.target
        return ""


class SessionSecrets:
    """Most are never asked anything, so the trail stays in the form that costs the least."""

    def __init__(self, trail: Trail) -> None:
        self._packed = pickle.dumps(trail)
        self._redacted: dict[str, str] = {}

    def hidden_in(self, line: str, window: Window) -> str:
        """Redact a line that was taken from a window of this session."""
        self._learn_named_secrets(line)
        before: Counter[str] = Counter()
        after: Counter[str] = Counter()
        for source in self._trail.sources[window.hashes]:
            before.update(re.findall(_WORD, source))
            after.update(re.findall(_WORD, self._redact(source).replace(MARKER, " ")))
        line = self._redactor(line)
        if before == after:
            return line
        return _only_words(line, allowed=set(after) - set(before - after))

    def _redact(self, source: str) -> str:
        """Once for each text, however many lines come from it."""
        if source not in self._redacted:
            self._redacted[source] = self._redactor(source)
        return self._redacted[source]

    @cached_property
    def _trail(self) -> Trail:
        trail: Trail = pickle.loads(self._packed)
        return trail

    @cached_property
    def _redactor(self) -> Redactor:
        """It knows what the person replied when asked for a credential."""
        redactor = Redactor()
        watcher = RequestWatcher({}, redactor)
        for event in self._trail.heard:
            if isinstance(event, AgentText):
                watcher.agent_said(event.text)
            elif isinstance(event, ToolCall):
                watcher.agent_called(event)
            elif isinstance(event, Turn):
                watcher.person_said(event.text)
            elif isinstance(event, Question):
                watcher.tool_asked(event)
            elif isinstance(event, Answer):
                watcher.tool_answered(event)
        return redactor

    def _learn_named_secrets(self, line: str) -> None:
        """A value that stands bare in the line may have been named as a secret elsewhere."""
        values = [value.rstrip(".") for value in re.findall(_VALUE, line)]
        suspects = [value for value in values if looks_secret(value)]
        if not suspects:
            return
        for event in self._trail.heard:
            for text in _texts_of(event):
                if any(suspect in text for suspect in suspects):
                    self._redact(text)


class Quote(NamedTuple):
    """Words from a session, which are redacted only if they are shown."""

    raw: str
    window: Window
    secrets: SessionSecrets

    def redacted(self) -> str:
        return self.secrets.hidden_in(self.raw, self.window)


def _texts_of(event: Event) -> list[str]:
    if isinstance(event, ToolCall):
        return [event.target, event.output]
    if isinstance(event, AgentText | Turn | Answer):
        return [event.text]
    return []


def _only_words(line: str, allowed: set[str]) -> str:
    def checked(word: re.Match[str]) -> str:
        if word[0] in allowed:
            return word[0]
        return MARKER

    pieces = [re.sub(_WORD, checked, piece) for piece in line.split(MARKER)]
    masked = MARKER.join(pieces)
    if masked == line:
        return line
    return re.sub(_MARKERS_IN_A_ROW, MARKER, masked)
