"""A check says that one action breaks a card. Hooks use this, so these are plain classes."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


class Strength:
    """What happens when a check fires."""

    OFF = "off"  # nothing: the person turned it off
    NOISY = "noisy"  # nothing: it fired in too many past sessions
    TELL = "tell"  # the call runs, and the agent is told
    ONCE = "once"  # the call is denied, and a retry passes
    BLOCK = "block"  # the call is denied


GUARDING = (Strength.ONCE, Strength.BLOCK)  # only the person turns these on
IN_FORCE = (Strength.TELL, *GUARDING)


class Check:
    """Any entry of a list satisfies it. It fires on a `pattern` or a `path`, when each narrower
    that is given holds, and no excuse does. With neither, it is false."""

    def __init__(
        self,
        *,
        pattern: Iterable[str] = (),
        path: Iterable[str] = (),
        contains: Iterable[str] = (),
        lacks: Iterable[str] = (),
        on_branch: Iterable[str] = (),
        unless_ran: Iterable[str] = (),
        unless_changed: Iterable[str] = (),
    ) -> None:
        self.pattern = tuple(pattern)  # a command's first words
        self.path = tuple(path)  # a glob on a project file that is written
        # Narrowers.
        self.contains = tuple(contains)  # a literal in the command, or in the newly written text
        self.lacks = tuple(lacks)  # a literal that the command, or a new file, is without
        self.on_branch = tuple(on_branch)  # a glob
        # Excuses.
        self.unless_ran = tuple(unless_ran)  # a pattern that has run since the last edit
        self.unless_changed = tuple(unless_changed)  # a glob on a file edited in the session

    def as_json(self) -> dict[str, list[str]]:
        """`Check(**…)` reads it back. Empty lists are left out."""
        return {key: list(entries) for key, entries in vars(self).items() if entries}

    def __bool__(self) -> bool:
        return bool(self.pattern or self.path)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Check) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.pattern, self.path))

    def __repr__(self) -> str:
        return f"Check({self.as_json()})"
