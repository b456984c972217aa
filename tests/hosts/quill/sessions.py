import math
import os
import sqlite3
from contextlib import closing, contextmanager

from culi_learn.hosts.quill import DATABASE

from culi_learn.transcripts.events import AgentText, Context, Turn
from culi_learn.transcripts.source import START, Bookmark, Stamp


class QuillSessions:
    """A session's position is the count of its rows."""

    hook_knows_position = False

    def locations(self, config_folder):
        return [path for path in [os.path.join(config_folder, DATABASE)] if os.path.exists(path)]

    def keys_in(self, file):
        if os.path.basename(file) != DATABASE:
            return []
        return [f"{file}#{chat}" for (chat,) in _query(file, "SELECT DISTINCT chat FROM lines")]

    def owns(self, key):
        return os.path.basename(key).startswith(f"{DATABASE}#")

    def subagents(self, key, session_id, since):
        return []

    def stamp(self, key):
        rows = _rows(key)
        if not rows:
            raise FileNotFoundError(key)
        return Stamp(len(rows), os.stat(key.rpartition("#")[0]).st_mtime_ns)

    @contextmanager
    def open(self, key, bookmark=START):
        yield QuillReading(_rows(key), bookmark.position)


class QuillReading:
    host = "quill"
    was_rewritten = False
    notes = ()

    def __init__(self, rows, position):
        self._rows = rows
        self.position = position

    def read(self, emit, until=math.inf):
        while self.position < min(until, len(self._rows)):
            chat, folder, at, speaker, words = self._rows[self.position]
            self.position += 1
            emit(Context(chat, folder))
            if speaker == "person":
                emit(Turn(f"{chat}-{self.position}", at, words))
            else:
                emit(AgentText(words))

    def drop_open_calls(self):
        pass

    def bookmark(self, redact):
        return Bookmark(self.position)


def _rows(key):
    file, _, chat = key.rpartition("#")
    if not os.path.exists(file):
        raise FileNotFoundError(file)
    return _query(file, "SELECT * FROM lines WHERE chat = ? ORDER BY rowid", chat)


def _query(file, sql, *values):
    with closing(sqlite3.connect(f"file:{file}?mode=ro", uri=True)) as db:
        return db.execute(sql, values).fetchall()


SESSIONS = QuillSessions()
