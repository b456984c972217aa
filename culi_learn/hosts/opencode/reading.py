"""Read a session's rows, from where the last reading stopped. A position is a count of messages."""

import copy
import math
from contextlib import suppress
from itertools import islice

from culi_learn.hosts.opencode.reader import OpenCodeReader
from culi_learn.hosts.opencode.records import Entry
from culi_learn.hosts.opencode.tables import StoredSession
from culi_learn.system.text import count
from culi_learn.transcripts.events import Emit, Event, Withdrawal
from culi_learn.transcripts.file_reading import ODD_VALUE
from culi_learn.transcripts.source import START, Bookmark, Redact


class RowReading:
    host = "opencode"

    def __init__(self, session: StoredSession, key: str, bookmark: Bookmark) -> None:
        self._session = session
        self._emit: Emit | None = None
        self._withdrawn: list[str] = []
        self.was_rewritten = not self._fits(bookmark)
        if self.was_rewritten:
            self._withdrawn = self._turns_undone_since(bookmark)
            bookmark = START
        self.position = bookmark.position
        self._fingerprint = bookmark.fingerprint
        self._reader = OpenCodeReader(key, copy.deepcopy(bookmark.memory or {}), self._pass_on)

    @property
    def notes(self) -> list[str]:
        return [f"skipped {count(n, 'record')} ({why})" for why, n in self._session.skipped.items()]

    def read(self, emit: Emit, until: float = math.inf) -> None:
        self._emit = emit
        session = self._session
        while self._withdrawn:
            emit(Withdrawal(self._withdrawn.pop()))
        if not self.position:
            self._begin()
        for message_id in session.ids_from(self.position):
            if self.position >= until or self._is_undone(message_id):
                return
            entry = session.entry(message_id)
            if entry is None or not self._is_settled(entry):
                return
            with suppress(*ODD_VALUE):
                self._reader.feed(entry)
            self.position += 1
            self._fingerprint = self._fingerprint_at(message_id)

    def drop_open_calls(self) -> None:
        """A call and its result are one record."""

    def bookmark(self, redact: Redact) -> Bookmark:
        if not self.position:
            return START
        return Bookmark(self.position, self._fingerprint, self._reader.saved(redact))

    def _begin(self) -> None:
        session = self._session
        top = session.top_session()
        folder = session.first_folder()
        session.skipped.clear()  # those records are met again
        is_subagent = top != session.id
        self._reader.begin(top, folder, is_subagent=is_subagent, is_scripted=session.began_scripted)

    def _pass_on(self, event: Event) -> None:
        assert self._emit
        with suppress(*ODD_VALUE):
            self._emit(event)

    def _fingerprint_at(self, message_id: str) -> str:
        return f"{self._session.messages} {message_id}"

    def _is_undone(self, message_id: str) -> bool:
        return bool(message_id) and message_id == self._session.undone_from

    def _fits(self, bookmark: Bookmark) -> bool:
        if not bookmark.position:
            return True
        last_read = next(self._session.ids_from(bookmark.position - 1), "")
        if self._fingerprint_at(last_read) != bookmark.fingerprint:
            return False
        if not self._session.undone_from:
            return True
        return self._session.undone_from not in islice(self._session.ids_from(0), bookmark.position)

    def _turns_undone_since(self, bookmark: Bookmark) -> list[str]:
        if not bookmark.fingerprint.startswith(self._fingerprint_at("")):
            return []  # the other version has gone on with it, and has only its own copy
        turns: dict[str, str] = (bookmark.memory or {}).get("turns", {})
        gone = set(turns.values())
        for message_id in self._session.ids_from(0):
            if self._is_undone(message_id):
                break
            gone.discard(message_id)
        return [turn for turn, message in turns.items() if message in gone]

    def _is_settled(self, entry: Entry) -> bool:
        """Whether the client has finished writing it, or has been killed and never will."""
        if entry.kind == "assistant":
            return bool(entry.message.time.completed) or self._has_gone_on()
        if entry.kind == "user":
            # Version 1 writes the message first, and then its parts one by one.
            return any(part.is_said for part in entry.parts) or self._has_gone_on()
        return True

    def _has_gone_on(self) -> bool:
        """A later prompt does not show that, since it may be waiting for its turn."""
        for message_id in self._session.ids_from(self.position + 1):
            later = self._session.entry(message_id)
            if later and later.kind in ("assistant", "idle"):
                return True
        return False
