"""A window: the little that the model needs to see of one moment in a session."""

from typing import Literal, NamedTuple

Kind = Literal["turn", "fix", "loop"]
# A command cut short, or a path from the project's top. Once stored and loaded, it is a list.
Done = tuple[Literal["ran", "edited"], str]


class Window(NamedTuple):
    """All of its text is redacted. A later window with the same hashes replaces this one."""

    kind: Kind
    source_id: str  # the host's id of the turn or call
    hashes: tuple[str, ...]  # a window that shares any of them is a duplicate
    session: str
    at: float  # 0 if the host gave no time
    branch: str = ""
    cue: str = ""  # why it should go first
    opening: bool = False  # the session's first request
    said: str = ""  # the person's own words
    pasted: str = ""  # an excerpt of what they pasted
    before: str = ""  # the end of what the agent had said or run
    failed: str = ""
    worked: str = ""
    error: str = ""
    failure: str = ""  # the class of the error
    repeats: int = 0
    wasted_tokens: int = 0
    folder: str = ""  # where the agent was, which the person may ignore later
    reached: tuple[str, ...] = ()  # likewise, the paths elsewhere that its calls had named
    recent: tuple[Done, ...] = ()  # the agent's last commands and edits since the turn before
    shown_branch: str = ""  # the branch, if the model needs to be told it here
    is_relayed: bool = False  # `pasted` may be the person's own words, so it is kept in full
    may_be_scripted: bool = False  # neither the transcript nor a hook showed `said` to be typed
    host: str = ""  # empty if an earlier release stored it

    @property
    def recent_text(self) -> str:
        return " ".join(text for _, text in self.recent)


class Retraction(NamedTuple):
    """Drop a turn's window if it has not been mined yet."""

    source_id: str


class AlsoKnownAs(NamedTuple):
    """Further hashes of a turn's window."""

    source_id: str
    hashes: tuple[str, ...]


Signal = Window | Retraction | AlsoKnownAs


def settled(signals: list[Signal]) -> list[Window]:
    """The windows that stand once replacements and retractions are applied."""
    standing: dict[str, Window] = {}
    for signal in signals:
        if isinstance(signal, Window):
            standing[signal.hashes[-1]] = signal
        elif isinstance(signal, Retraction):
            for key, window in list(standing.items()):
                if window.source_id == signal.source_id:
                    del standing[key]
    return list(standing.values())
