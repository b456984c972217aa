"""What one transcript adds to the report. This runs in the scan's worker processes."""

from collections import Counter
from functools import cache
from typing import NamedTuple

from culi_learn.hosts.transcript import open_session
from culi_learn.privacy import forks
from culi_learn.privacy.excluding_builder import GuardedBuilder
from culi_learn.privacy.exclusions import Excluded, Exclusions
from culi_learn.signals.window import Window, settled
from culi_learn.system.place import Place, locate
from culi_learn.transcripts import events
from culi_learn.transcripts.source import Unreadable

cached_locate = cache(locate)


class Tally(NamedTuple):
    path: str
    problem: str = ""  # why it is unreadable
    host: str = ""
    started_in: str = ""
    remote: str = ""
    turns: int = 0
    tool_calls: int = 0
    failures: dict[str, int] = {}  # noqa: RUF012 (never changed)
    input_tokens: int = 0
    output_tokens: int = 0
    windows: tuple[Window, ...] = ()  # not redacted


class _Counting(GuardedBuilder):
    def __init__(self, excluded: Exclusions) -> None:
        # A scan stores and sends nothing, so only the few lines that it shows are redacted.
        # Finding a folder's repository is left to the parent, unless some project is ignored.
        ignores = excluded.ignored.folders
        place_of = cached_locate if ignores else lambda folder, _: Place(folder, [])
        super().__init__(excluded, place_of, redact=str)
        self.disabled_hashes = forks.disabled_hashes(excluded)
        self.rejections = 0
        self.usage: dict[str, events.TokenUsage] = {}
        self.handlers[events.TokenUsage] = self.on_usage

    def on_usage(self, usage: events.TokenUsage) -> None:
        self.usage[usage.id] = usage

    def on_rejection(self, event: events.Rejection) -> None:
        self.rejections += 1
        super().on_rejection(event)


def tally(path: str, excluded: Exclusions) -> Tally:
    """A tally with no host and no problem is of an excluded or empty file."""
    try:
        excluded.check_names(path)
        seen = _Counting(excluded)
        with open_session(path) as reading:
            reading.read(seen.feed)
    except Excluded:
        return Tally(path)
    except (Unreadable, OSError) as error:
        return Tally(path, str(error))
    return Tally(
        path,
        host=reading.host,
        started_in=seen.started_in,
        remote=seen.remote,
        turns=seen.turns,
        tool_calls=seen.calls.seen + seen.rejections,
        failures=dict(seen.calls.classes + Counter({"user rejected": seen.rejections})),
        input_tokens=sum(usage.input_tokens for usage in seen.usage.values()),
        output_tokens=sum(usage.output_tokens for usage in seen.usage.values()),
        windows=tuple(w._replace(session=w.session or path) for w in settled(seen.signals)),
    )
