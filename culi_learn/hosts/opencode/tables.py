"""The tables in which each version keeps its sessions. All queries are here."""

import io
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import ClassVar

import msgspec

from culi_learn.hosts.opencode.connection import Connection, Oversized, UnreadableDatabase
from culi_learn.hosts.opencode.records import Entry, Message, Part, Previous, Revert, Rule
from culi_learn.transcripts.records import MALFORMED, OVERSIZED, Records
from culi_learn.transcripts.shapes import F, Shape
from culi_learn.transcripts.source import Stamp, Unreadable

_MESSAGE = Shape(Message)
_PART = Shape(Part)
_PAGE_ROWS = 256
_MOST_ANCESTORS = 32
_SURELY_SMALL_BYTES = 2_000_000
_DENIES_QUESTIONS = Rule("question", "deny")


class StoredSession(ABC):
    """One session's rows. A message's index is its place in the conversation."""

    sessions: ClassVar[str]
    messages: ClassVar[str]
    # Not by id, whose clock has wrapped around.
    order: ClassVar[str]

    def __init__(self, database: Connection, session_id: str) -> None:
        self._database = database
        self.id = session_id
        self.skipped: Counter[str] = Counter()  # records, by the cause
        rows = database.rows(
            "SELECT CAST(directory AS TEXT), CAST(time_updated AS INTEGER), "
            f"CAST(revert AS TEXT), CAST(permission AS TEXT) FROM {self.sessions} WHERE id = ?",
            session_id,
        )
        if not rows:
            raise FileNotFoundError(f"OpenCode has no session {session_id}")
        folder, updated_ms, revert, permission = rows[0]
        self._folder: str = folder or ""
        self._updated_ms: int = updated_ms or 0
        # The first message that /undo has taken back. The next prompt deletes from there on.
        self.undone_from = ""
        # `opencode run` began it. Only version 1 shows that.
        self.began_scripted = False
        with suppress(msgspec.DecodeError, RecursionError):
            self.undone_from = msgspec.json.decode(revert or "{}", type=Revert).message_id
        with suppress(msgspec.DecodeError, RecursionError):
            rules = msgspec.json.decode(permission or "[]", type=list[Rule])
            self.began_scripted = _DENIES_QUESTIONS in rules

    @abstractmethod
    def entry(self, message_id: str) -> Entry | None:
        """None if it has just been deleted."""

    @abstractmethod
    def first_folder(self) -> str:
        """The session's own row has only the folder that it was last moved to."""

    def stamp(self) -> Stamp:
        ((size, updated_ms),) = self._database.rows(
            "SELECT count(*), max(CAST(time_updated AS INTEGER)) "
            f"FROM {self.messages} WHERE session_id = ?",
            self.id,
        )
        return Stamp(size, max(updated_ms or 0, self._updated_ms) * 1_000_000)

    def top_session(self) -> str:
        """Its own id, or for a subagent that of the session which it works for."""
        top = self.id
        for _ in range(_MOST_ANCESTORS):
            sql = f"SELECT CAST(parent_id AS TEXT) FROM {self.sessions} WHERE id = ?"
            parents = self._database.rows(sql, top)
            if not parents or not parents[0][0]:
                break
            top = parents[0][0]
        return top

    def ids_from(self, index: int) -> Iterator[str]:
        """It ends early if messages are deleted meanwhile."""
        page = self._page(index)
        yield from page
        while len(page) == _PAGE_ROWS:
            last = page[-1]
            index += _PAGE_ROWS - 1
            page = self._page(index)
            if page[:1] != [last]:
                return
            yield from page[1:]

    def _page(self, index: int) -> list[str]:
        rows = self._database.rows(
            f"SELECT CAST(id AS TEXT) FROM {self.messages} WHERE session_id = ? "
            f"ORDER BY {self.order} LIMIT ? OFFSET ?",
            self.id,
            _PAGE_ROWS,
            index,
        )
        return [message_id or "" for (message_id,) in rows]

    def _record(self, table: str, row: int, shape: Shape[F]) -> F:
        """One row at a time, so that memory is bounded. One that cannot be read is empty."""
        try:
            sql = f"SELECT CAST(data AS BLOB) FROM {table} WHERE rowid = ?"
            for (data,) in self._database.rows(sql, row):
                return self._decoded(data or b"", shape)
        except Oversized:
            self.skipped[OVERSIZED] += 1
        return shape.fit(None)

    def _decoded(self, data: bytes, shape: Shape[F]) -> F:
        if len(data) < _SURELY_SMALL_BYTES:
            with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                return shape.decoder.decode(data)
        try:
            parsed = Records(io.BytesIO(data), 0).document()
            if parsed is not None:
                return shape.fit(parsed)
            self.skipped[MALFORMED] += 1
        except RecursionError:
            self.skipped[MALFORMED] += 1
        except Unreadable:
            self.skipped[OVERSIZED] += 1
        return shape.fit(None)


class FirstVersion(StoredSession):
    sessions = "session"
    messages = "message"
    order = "time_created, id"

    def entry(self, message_id: str) -> Entry | None:
        for (row,) in self._database.rows("SELECT rowid FROM message WHERE id = ?", message_id):
            message = self._record("message", row, _MESSAGE)
            parts: Iterable[Part] = self._parts(message_id)
            if message.role == "user":  # they are gone through twice
                parts = [part for part in parts if not part.synthetic]
            return Entry(message_id, message.role, message, parts)
        return None

    def first_folder(self) -> str:
        for message_id in self._page(0)[:4]:
            entry = self.entry(message_id)
            if entry and entry.message.path.cwd:
                return entry.message.path.cwd
        return self._folder

    def _parts(self, message_id: str) -> Iterator[Part]:
        sql = "SELECT rowid FROM part WHERE message_id = ? ORDER BY time_created, rowid"
        for (row,) in self._database.rows(sql, message_id):
            yield self._record("part", row, _PART)


class SecondVersion(StoredSession):
    sessions = "session_v2"
    messages = "session_message"
    order = "seq"

    def entry(self, message_id: str) -> Entry | None:
        sql = "SELECT rowid, CAST(type AS TEXT) FROM session_message WHERE id = ?"
        for row, kind in self._database.rows(sql, message_id):
            message = self._record("session_message", row, _MESSAGE)
            if kind == "user":
                return Entry(message_id, kind, message, [Part("text", message.text)])
            return Entry(message_id, kind, message, message.content)
        return None

    def first_folder(self) -> str:
        moves = self._database.rows(
            "SELECT rowid FROM session_message "
            "WHERE session_id = ? AND type = 'location-switched' ORDER BY seq LIMIT 1",
            self.id,
        )
        for (row,) in moves:
            previous = self._record("session_message", row, _MESSAGE).previous
            if isinstance(previous, Previous) and previous.location.directory:
                return previous.location.directory
        return self._folder


def find(database: Connection, session_id: str) -> StoredSession:
    """Version 2 imports sessions under the same ids, and either version may then go on."""
    copies = []
    for version in _versions_in(database):
        with suppress(FileNotFoundError):
            copies.append(version(database, session_id))
    if not copies:
        raise FileNotFoundError(f"OpenCode has no session {session_id}")
    if len(copies) == 1:
        return copies[0]
    latest = max(copies, key=lambda copy: copy.stamp().modified_ns)
    latest.began_scripted = copies[0].began_scripted
    return latest


def session_ids(database: Connection) -> list[str]:
    """Of those that have a message, each once."""
    found = []
    for version in _versions_in(database):
        found += database.rows(
            f"SELECT CAST(id AS TEXT) FROM {version.sessions} AS own WHERE EXISTS "
            f"(SELECT 1 FROM {version.messages} WHERE session_id = own.id) ORDER BY time_created"
        )
    return [session_id for (session_id,) in dict.fromkeys(found)]


def descendants(database: Connection, session_id: str) -> list[str]:
    """A session's subagents, and theirs."""
    found = []
    for version in _versions_in(database):
        found += database.rows(
            "WITH RECURSIVE family(id) AS (SELECT ? UNION SELECT child.id "
            f"FROM {version.sessions} AS child JOIN family ON child.parent_id = family.id) "
            "SELECT CAST(id AS TEXT) FROM family",
            session_id,
        )
    return [child for (child,) in dict.fromkeys(found) if child and child != session_id]


def _versions_in(database: Connection) -> list[type[StoredSession]]:
    tables = {name for (name,) in database.rows("SELECT name FROM sqlite_master")}
    known: list[type[StoredSession]] = [FirstVersion, SecondVersion]
    versions = [version for version in known if {version.sessions, version.messages} <= tables]
    if tables and not versions:
        raise UnreadableDatabase("it has the tables of neither OpenCode 1 nor OpenCode 2")
    return versions
