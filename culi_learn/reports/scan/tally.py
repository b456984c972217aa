"""What one session adds to the report. This runs in the scan's worker processes."""

from collections import Counter, deque
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from culi_learn.hosts.transcript import open_session
from culi_learn.privacy import forks
from culi_learn.privacy.excluding_builder import ExcludingBuilder
from culi_learn.privacy.exclusions import Excluded, Exclusions
from culi_learn.reports.scan.found import Found, found_in
from culi_learn.reports.scan.quoting import SessionSecrets, Trail
from culi_learn.signals.calls import Finding
from culi_learn.signals.recent import COMMAND_CHARS, MOST_RECENT, Recent
from culi_learn.signals.window import Done, Window, settled
from culi_learn.system.place import Place, locate
from culi_learn.transcripts import events
from culi_learn.transcripts.source import Unreadable

cached_locate = cache(locate)


class Tally(NamedTuple):
    key: str
    host: str
    started_in: str
    remote: str
    shown: tuple[str, ...]
    turns: int
    tool_calls: int
    failures: Counter[str]
    input_tokens: int
    output_tokens: int
    found: list[Found]


class Skipped(NamedTuple):
    key: str
    problem: str = ""  # why it is unreadable; an excluded or empty session has none


class _RoughRecent(Recent):
    """A scan needs only their size, for its estimate of the cost."""

    def __init__(self) -> None:
        self._targets: deque[str] = deque(maxlen=MOST_RECENT)

    def see(self, call: events.ToolCall) -> None:
        if call.tool == "shell" or call.given is not None:
            self._targets.append(call.target)

    def entries(self) -> tuple[Done, ...]:
        return tuple([("ran", target[:COMMAND_CHARS]) for target in dict.fromkeys(self._targets)])

    def clear(self) -> None:
        self._targets.clear()


class _Counting(ExcludingBuilder):
    def __init__(self, excluded: Exclusions) -> None:
        # Finding a folder's repository is left to the parent, unless some project is ignored.
        place_of: Callable[[str, str], Place] = _plain_folder
        if excluded.ignored.folders:
            place_of = cached_locate
        # A scan stores and sends nothing, so only the few lines that it shows are redacted.
        super().__init__(excluded, place_of, redact=str)
        self.recent = _RoughRecent()
        self.trail = Trail()
        self.listener = self.trail
        self.rejections = 0
        self.usage: dict[str, events.TokenUsage] = {}
        self.handlers[events.TokenUsage] = self.on_usage

    def on_usage(self, usage: events.TokenUsage) -> None:
        self.usage[usage.id] = usage

    def on_rejection(self, event: events.Rejection) -> None:
        self.rejections += 1
        super().on_rejection(event)

    def cue_in(self, said: str) -> str:
        return ""  # these cues set only the order of mining

    def turn_window(self, turn: events.Turn) -> Window:
        window = super().turn_window(turn)
        self.trail.sources[window.hashes] = [turn.text]
        return window

    def call_window(self, call: events.ToolCall, found: Finding) -> Window:
        window = super().call_window(call, found)
        sources = [call.target]
        if found.worked:
            sources.append(self.trail.failed_target(found.id))
        self.trail.sources[window.hashes] = sources
        return window


def tally(key: str, excluded: Exclusions) -> Tally | Skipped:
    try:
        excluded.check_names(key)
        seen = _Counting(excluded)
        seen.disabled_hashes = forks.disabled_hashes(excluded, key)
        with open_session(key) as reading:
            reading.read(seen.feed)
    except Excluded:
        return Skipped(key)
    except (Unreadable, OSError) as error:
        return Skipped(key, str(error))
    if not reading.host:
        return Skipped(key)
    if seen.shown and excluded.ignored.folders:
        place = cached_locate(seen.started_in, seen.remote)
        if place.is_gone and excluded.ignored.covering(place.showing(seen.shown)):
            return Skipped(key)
    secrets = SessionSecrets(seen.trail)
    return Tally(
        key=key,
        host=reading.host,
        started_in=seen.started_in,
        remote=seen.remote,
        shown=seen.shown,
        turns=seen.turns,
        tool_calls=seen.calls.seen + seen.rejections,
        failures=seen.calls.classes + Counter({"user rejected": seen.rejections}),
        input_tokens=sum(usage.input_tokens for usage in seen.usage.values()),
        output_tokens=sum(usage.output_tokens for usage in seen.usage.values()),
        found=[found_in(key, window, secrets) for window in settled(seen.signals)],
    )


def _plain_folder(folder: str, remote: str) -> Place:
    return Place(folder, [])
