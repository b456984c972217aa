"""Windows, and the hashes by which each is known again. A window's `body` is its words, as JSON."""

import json
from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import NamedTuple

from culi_learn.store.connection import Table


class WindowState(StrEnum):
    PENDING = "pending"
    PARKED = "parked"  # with its job
    MINED = "mined"
    # These have no words.
    PURGED = "purged"
    WANTED = "wanted"  # to be filled again when its transcript is next read
    FORGOTTEN = "forgotten"


class NewWindow(NamedTuple):
    transcript: str
    project: str
    session: str
    source_id: str
    kind: str
    at: float
    cue: str
    opening: bool
    size_bytes: int
    body: str


class WindowWords(NamedTuple):
    id: int
    project: str
    transcript: str
    session: str
    body: str


class Pending(NamedTuple):
    id: int
    transcript: str
    project: str
    kind: str
    cue: str
    opening: bool
    at: float
    size_bytes: int
    attempts: int  # of its transcript
    seen_offline: bool

    @property
    def rides_along(self) -> bool:
        """An opening request with no cue is not worth a call of its own."""
        return bool(self.opening and not self.cue)


class Loop(NamedTuple):
    project: str  # its name
    failed: str
    worked: str
    failure: str
    times: int
    wasted_tokens: int


_WORDS = "SELECT id, project, transcript, session, body FROM windows"


class Windows(Table):
    def add(self, window: NewWindow) -> int:
        return self._sql.insert("windows", window._asdict())

    def refill(self, window_id: int, window: NewWindow) -> None:
        """For a loop that has grown, or a window whose words are wanted back. Others stay."""
        self._sql.run(
            "UPDATE windows SET kind = ?1, cue = ?2, size_bytes = ?3, body = ?4, status = ?5 "
            "WHERE id = ?6 AND transcript = ?7 AND (status = ?8 OR status = ?5 AND kind != 'turn')",
            window.kind,
            window.cue,
            window.size_bytes,
            window.body,
            WindowState.PENDING,
            window_id,
            window.transcript,
            WindowState.WANTED,
        )

    def known_by(self, hashes: Iterable[str]) -> int | None:
        for hashed in hashes:
            if window := self._sql.value("SELECT window FROM window_hashes WHERE hash = ?", hashed):
                return int(window)
        return None

    def add_hashes(self, window: int, hashes: Iterable[str]) -> None:
        for hashed in hashes:
            self._sql.insert_if_new("window_hashes", {"hash": hashed, "window": window})

    def hashes_of(self, window: int) -> list[str]:
        return self._sql.column("SELECT hash FROM window_hashes WHERE window = ?", window)

    def of_source(self, transcript: str, source_id: str) -> int | None:
        sql = "SELECT id FROM windows WHERE transcript = ? AND source_id = ?"
        window: int | None = self._sql.value(sql, transcript, source_id)
        return window

    def transcript_of(self, window: int) -> str:
        return self._sql.value("SELECT transcript FROM windows WHERE id = ?", window) or ""

    def pending(self) -> list[Pending]:
        """Oldest first, and none of an excluded project or session."""
        rows = self._sql.rows(
            "SELECT id, transcript, w.project, kind, cue, opening, at, size_bytes, attempts, "
            "seen_offline FROM windows w JOIN transcripts ON path = transcript WHERE status = ? "
            "AND w.project NOT IN (SELECT value FROM exclusions WHERE kind = 'project') "
            "AND w.session NOT IN (SELECT value FROM exclusions WHERE kind = 'session') "
            "ORDER BY id",
            WindowState.PENDING,
        )
        return [Pending(*row) for row in rows]

    def count_pending(self) -> int:
        sql = "SELECT count(*) FROM windows WHERE status = ?"
        return int(self._sql.value(sql, WindowState.PENDING))

    def still_pending(self, ids: Iterable[int]) -> list[WindowWords]:
        rows = self._sql.rows(
            f"{_WORDS} WHERE status = ? AND id IN (SELECT value FROM json_each(?)) ORDER BY id",
            WindowState.PENDING,
            json.dumps(list(ids)),
        )
        return [WindowWords(*row) for row in rows]

    def pending_with_fix(self, project: str, failed: str, worked: str) -> list[int]:
        return self._sql.column(
            "SELECT id FROM windows WHERE project = ? AND kind != 'turn' AND status = ? "
            "AND json_extract(body, '$.failed') = ? AND json_extract(body, '$.worked') = ?",
            project,
            WindowState.PENDING,
            failed,
            worked,
        )

    def body_of(self, window: int | None) -> str:
        """ "" once its words are gone."""
        return self._sql.value("SELECT body FROM windows WHERE id = ?", window) or ""

    def with_words(self) -> list[WindowWords]:
        return [WindowWords(*row) for row in self._sql.rows(f"{_WORDS} WHERE body != ''")]

    def with_words_from(self, session: str, transcript: str) -> list[WindowWords]:
        """Those of either."""
        sql = f"{_WORDS} WHERE body != '' AND (session = ? OR transcript = ?)"
        return [WindowWords(*row) for row in self._sql.rows(sql, session, transcript)]

    def cues_of_turns(self, start: float, end: float) -> list[tuple[float, str]]:
        """With their times. Purged windows keep both."""
        sql = "SELECT at, cue FROM windows WHERE kind = 'turn' AND at BETWEEN ? AND ?"
        return [(at, cue) for at, cue in self._sql.rows(sql, start, end)]

    def costliest_loops(self, limit: int) -> list[Loop]:
        rows = self._sql.rows(
            "SELECT name, json_extract(body, '$.failed') AS failed, "
            "max(json_extract(body, '$.worked')), json_extract(body, '$.failure'), "
            "sum(json_extract(body, '$.repeats')), "
            "sum(json_extract(body, '$.wasted_tokens')) AS wasted_tokens "
            "FROM windows JOIN projects ON projects.id = windows.project "
            "WHERE kind = 'loop' AND body != '' GROUP BY windows.project, failed "
            "ORDER BY wasted_tokens DESC LIMIT ?",
            limit,
        )
        return [Loop(*row) for row in rows]

    def mark_seen_offline(self, window: int) -> None:
        self._sql.run("UPDATE windows SET seen_offline = 1 WHERE id = ?", window)

    def mark_mined(self, window: int, at: float) -> None:
        sql = "UPDATE windows SET status = ?, mined_at = ? WHERE id = ? AND status = ?"
        self._sql.run(sql, WindowState.MINED, at, window, WindowState.PENDING)

    def move(self, transcript: str, old: WindowState, new: WindowState) -> None:
        sql = "UPDATE windows SET status = ? WHERE transcript = ? AND status = ?"
        self._sql.run(sql, new, transcript, old)

    def reopen(self, transcript: str) -> None:
        """Let a transcript's windows be mined again. Forgotten ones stay forgotten."""
        self.move(transcript, WindowState.MINED, WindowState.PENDING)
        self.move(transcript, WindowState.PARKED, WindowState.PENDING)
        self.move(transcript, WindowState.PURGED, WindowState.WANTED)

    def replace_body(self, window: int, body: str) -> None:
        self._sql.run("UPDATE windows SET body = ? WHERE id = ?", body, window)

    def retract(self, transcript: str, source_id: str) -> None:
        """Drop the words of a turn that was taken back, unless it is mined already."""
        condition = "transcript = ? AND source_id = ? AND status = ?"
        self._drop_words(WindowState.PURGED, condition, transcript, source_id, WindowState.PENDING)

    def erase(self, window: int) -> None:
        """An unmined window comes back if its transcript may be read again."""
        self._drop_words(WindowState.PURGED, "id = ? AND status = ?", window, WindowState.MINED)
        self._drop_words(WindowState.WANTED, "id = ? AND body != ''", window)
        self._erase_echoes(window)

    def forget(self, window: int) -> None:
        """A turn that no model has seen keeps its body: it may teach something else too."""
        condition = "id = ? AND NOT (kind = 'turn' AND status IN (?, ?))"
        unseen = (WindowState.PENDING, WindowState.PARKED)
        self._drop_words(WindowState.FORGOTTEN, condition, window, *unseen)
        self._erase_echoes(window)

    def purge_mined(self, cutoff: float) -> None:
        condition = "status = ? AND mined_at < ?"
        self._drop_words(WindowState.PURGED, condition, WindowState.MINED, cutoff)

    def purge_waiting(self, now: float, cutoff: float, except_transcripts: Collection[str]) -> None:
        # Until a window is mined, `mined_at` is when it was first found waiting.
        self._sql.run("UPDATE windows SET mined_at = ? WHERE mined_at IS NULL", now)
        self._drop_words(
            WindowState.PURGED,
            "status = ? AND mined_at < ? AND transcript NOT IN (SELECT value FROM json_each(?))",
            WindowState.PENDING,
            cutoff,
            json.dumps(list(except_transcripts)),
        )

    def delete_wordless(self, cutoff: float, except_transcripts: Collection[str]) -> None:
        """With their observations. A window stays known for as long as a card rests on it."""
        old = "SELECT id FROM windows WHERE body = '' AND mined_at < ?"
        self._sql.run(f"DELETE FROM observations WHERE window IN ({old})", cutoff)
        self._sql.run(
            f"DELETE FROM windows WHERE id IN ({old}) "
            "AND id NOT IN (SELECT window FROM evidence WHERE window IS NOT NULL) "
            "AND transcript NOT IN (SELECT value FROM json_each(?))",
            cutoff,
            json.dumps(list(except_transcripts)),
        )
        self._sql.run("DELETE FROM window_hashes WHERE window NOT IN (SELECT id FROM windows)")

    def _drop_words(self, state: WindowState, condition: str, *values: object) -> None:
        self._sql.run(f"UPDATE windows SET status = ?, body = '' WHERE {condition}", state, *values)

    def _erase_echoes(self, window: int) -> None:
        """What was noted of a window, and the agent's reply, which often repeats its words."""
        self._sql.run("DELETE FROM observations WHERE window = ?", window)
        self._sql.run(
            "UPDATE windows SET body = json_set(body, '$.before', '', '$.recent', json('[]')) "
            "WHERE body != '' AND id = "
            "(SELECT min(id) FROM windows WHERE id > ? AND kind = 'turn' AND transcript = ?)",
            window,
            self.transcript_of(window),
        )
