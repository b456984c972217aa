"""What a host offers so that its sessions can be read, wherever it keeps them.

A session is named by a key: an absolute path, which need not be a file's. A host that keeps many
sessions in one database can use `/path/to/the.db#session-id`. Its hook reports the same key.
"""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol

from culi_learn.transcripts.events import Emit

Memory = dict[str, Any]  # JSON of bounded size, which is kept between two readings
Redact = Callable[[str], str]


class Unreadable(Exception):
    """The session is in no form that a reader knows."""


class NotAFile(Unreadable):
    """A pipe, a device or a folder, which could block or never end."""


class Busy(OSError):
    """The host is writing its store. A later reading will succeed."""


class Stamp(NamedTuple):
    """Differs once a session has changed. It is taken without reading the session."""

    size: int  # the position of its end: bytes of a file, or a count of rows
    modified_ns: int

    @property
    def modified_at(self) -> float:
        return self.modified_ns / 1e9

    @property
    def text(self) -> str:
        """The form in which a cursor stores it."""
        return f"{self.size}:{self.modified_ns}"


class Bookmark(NamedTuple):
    """Where a reading stopped. Only the host that made it knows what it means."""

    position: int = 0  # above 0 once anything has been read
    fingerprint: str = ""  # by which the host can tell that what was read has been rewritten
    memory: Memory | None = None


START = Bookmark()


class Reading(Protocol):
    """One pass over what a session has gained since a bookmark."""

    @property
    def host(self) -> str:
        """The host's name. It may be empty while the session is."""

    @property
    def was_rewritten(self) -> bool:
        """The bookmark no longer fitted, so this pass begins at the session's start."""

    @property
    def position(self) -> int: ...

    @property
    def notes(self) -> list[str]:
        """What was skipped, in words for the person."""

    def read(self, emit: Emit, until: float = math.inf) -> None:
        """Pass on the events of the records that begin before the position `until`.

        It can be called again with a later one. `emit` may raise, to stop an excluded session.
        """

    def drop_open_calls(self) -> None:
        """Keep no command or output that still waits for its other half."""

    def bookmark(self, redact: Redact) -> Bookmark:
        """It will be stored, so any of the session's text in it goes through `redact`."""


class Sessions(Protocol):
    """A host that writes a JSONL file for each session gets all this from `FileSessions`."""

    @property
    def hook_knows_position(self) -> bool:
        """Whether the hook can take a session's position. If not, time marks what it missed."""

    def locations(self, config_folder: str) -> list[str]:
        """The files and folders in which the host keeps sessions now."""

    def keys_in(self, file: str) -> list[str]:
        """The sessions that a file holds. Any file may be offered, so judge first by its name."""

    def owns(self, key: str) -> bool:
        """Whether the key has this host's form, even if its session is gone."""

    def subagents(self, key: str, session_id: str, since: float) -> list[str]:
        """The keys of a session's subagents that have changed since a time."""

    def stamp(self, key: str) -> Stamp:
        """Raises FileNotFoundError for a session that is not there."""

    def open(self, key: str, bookmark: Bookmark = START) -> AbstractContextManager[Reading]:
        """Raises Unreadable or OSError, at the latest when the block ends."""
