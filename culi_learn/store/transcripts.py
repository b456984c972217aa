"""How far each transcript has been read, and how its calls have gone."""

import json
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Self

from culi_learn.store.connection import Connection, Entry, Table
from culi_learn.system import paths
from culi_learn.system.place import last_name

_AT_REST = {"at_rest": True}


@dataclass(frozen=True)
class Cursor:
    path: str
    offset_bytes: int = 0
    fingerprint: str = ""  # of what lies before the offset
    state: dict[str, Any] = field(default_factory=dict)  # the readers' own; bounded and redacted
    file_stamp: str = ""  # "size:nanoseconds"; lets the sweep pass over what has not changed
    project: str = ""
    skipped_older: bool = False  # records that no hook saw were left out, and may be asked for
    remined_at: float = 0.0

    @property
    def is_at_rest(self) -> bool:
        """All was read, and the state is dropped. If the file changes, it is read anew."""
        return self.state == _AT_REST

    @property
    def modified_at(self) -> float:
        _, _, nanoseconds = self.file_stamp.partition(":")
        return int(nanoseconds or 0) / 1e9

    def rewound(self) -> Self:
        return replace(self, offset_bytes=0, state={})


_CURSOR_COLUMNS = ", ".join(column.name for column in fields(Cursor))


class Transcripts(Table):
    """A transcript stays under the spelling by which it was first read: see `as_stored`."""

    def __init__(self, sql: Connection) -> None:
        super().__init__(sql)
        # For how many runs in a row each transcript's call has broken off.
        self.breaks = Entry[dict[str, int]](sql, "suspects", {})

    def as_stored(self, path: str) -> str:
        """The spelling that its cursor and its windows have. A new one keeps its own."""
        if paths.has_one_spelling(path):
            return path
        if self._sql.value("SELECT 1 FROM transcripts WHERE path = ?", path):
            return path
        return self.spellings_of(path)[0]

    def spellings_of(self, path: str) -> list[str]:
        """The stored ones, or else its own. An earlier release may have stored several."""
        if paths.has_one_spelling(path):
            return [path]
        name = last_name(path)
        if not name.isascii():
            name = ""  # SQLite knows the case of no other letters
        sql = "SELECT path FROM transcripts WHERE instr(lower(path), ?) ORDER BY rowid"
        alike: list[str] = self._sql.column(sql, name.lower())
        return [stored for stored in alike if paths.is_same(stored, path)] or [path]

    def cursor(self, path: str) -> Cursor:
        rows = self._sql.rows(f"SELECT {_CURSOR_COLUMNS} FROM transcripts WHERE path = ?", path)
        if not rows:
            return Cursor(path)
        values = dict(rows[0])
        values["state"] = json.loads(values["state"])
        return Cursor(**values)

    def save_cursor(self, cursor: Cursor) -> None:
        self._sql.upsert("transcripts", {**asdict(cursor), "state": json.dumps(cursor.state)})

    def withheld(self, path: str) -> Entry[list[str]]:
        """The hashes of the turns that automatic runs must leave out, wherever they stand."""
        return Entry(self._sql, f"withheld:{path}", [])

    def stamps(self) -> dict[str, str]:
        """Of every known transcript, by its path."""
        return self._sql.pairs("SELECT path, file_stamp FROM transcripts")

    def states(self) -> dict[str, str]:
        """As JSON, of the cursors that hold one."""
        return self._sql.pairs("SELECT path, state FROM transcripts WHERE offset_bytes")

    def rewind(self, path: str) -> None:
        """Erase the commands, output and replies that a cursor holds.

        That costs only a second reading: the windows' hashes keep a turn from counting twice.
        """
        self._sql.run("UPDATE transcripts SET offset_bytes = 0, state = '{}' WHERE path = ?", path)

    def rewind_all(self) -> None:
        self._sql.run("UPDATE transcripts SET offset_bytes = 0, state = '{}'")

    def rest_idle(self, since: float) -> None:
        stamps = self._sql.pairs("SELECT path, file_stamp FROM transcripts WHERE offset_bytes")
        for path, stamp in stamps.items():
            if Cursor(path, file_stamp=stamp).modified_at < since:
                sql = "UPDATE transcripts SET offset_bytes = 0, state = ? WHERE path = ?"
                self._sql.run(sql, json.dumps(_AT_REST), path)

    def without_windows(self) -> list[str]:
        sql = "SELECT path FROM transcripts WHERE path NOT IN (SELECT transcript FROM windows)"
        return self._sql.column(sql)

    def delete(self, path: str) -> None:
        self._sql.run("DELETE FROM transcripts WHERE path = ?", path)
        self.withheld(path).clear()

    def record_failure(self, path: str, cause: str) -> int:
        """Use up one attempt, and return how many are used."""
        with self._sql.transaction():
            before = self._sql.value("SELECT attempts FROM transcripts WHERE path = ?", path)
            used: int = (before or 0) + 1
            self._sql.upsert("transcripts", {"path": path, "attempts": used, "last_error": cause})
        return used

    def reset_attempts(self, path: str) -> None:
        self._sql.run("UPDATE transcripts SET attempts = 0 WHERE path = ?", path)

    def last_errors(self) -> dict[str, str]:
        return self._sql.pairs("SELECT path, last_error FROM transcripts WHERE last_error != ''")

    def replace_last_error(self, path: str, text: str) -> None:
        self._sql.run("UPDATE transcripts SET last_error = ? WHERE path = ?", text, path)

    def call_times(self, path: str) -> list[float]:
        stored = self._sql.value("SELECT recent_calls FROM transcripts WHERE path = ?", path)
        return list(json.loads(stored or "[]"))

    def save_call_times(self, path: str, times: list[float]) -> None:
        sql = "UPDATE transcripts SET recent_calls = ? WHERE path = ?"
        self._sql.run(sql, json.dumps(times), path)
