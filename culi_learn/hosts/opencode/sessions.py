"""OpenCode's sessions, which are rows in SQLite. A key is `DATABASE#SESSION`."""

import glob
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from fnmatch import fnmatch

from culi_learn.hosts.opencode import data_folder, is_session_id, key_of, renamed_database, tables
from culi_learn.hosts.opencode.connection import Connection
from culi_learn.hosts.opencode.reading import RowReading
from culi_learn.transcripts.source import START, Bookmark, Stamp

_DATABASES = "opencode*.db"  # one for each release channel
# It stands for the sessions of a database that cannot be listed, so that the person is told why.
_UNLISTED = "sessions"


class DatabaseSessions:
    hook_knows_position = False

    def locations(self, config_folder: str) -> list[str]:
        files = sorted(glob.glob(os.path.join(glob.escape(data_folder()), _DATABASES)))
        return [
            file for file in dict.fromkeys([*files, renamed_database()]) if os.path.isfile(file)
        ]

    def keys_in(self, file: str) -> list[str]:
        if not self._is_a_database(file):
            return []
        try:
            with closing(Connection(file)) as database:
                return _keys(file, tables.session_ids(database))
        except OSError:
            return [key_of(file, _UNLISTED)]

    def owns(self, key: str) -> bool:
        file, _, session_id = key.rpartition("#")
        return bool(file) and is_session_id(session_id)

    def subagents(self, key: str, session_id: str, since: float) -> list[str]:
        file, _, own_id = key.rpartition("#")
        changed = []
        with closing(Connection(file)) as database:
            for child in tables.descendants(database, own_id):
                with suppress(FileNotFoundError):
                    if tables.find(database, child).stamp().modified_at >= since:
                        changed.append(child)
        return _keys(file, changed)

    def stamp(self, key: str) -> Stamp:
        with _stored(key) as session:
            return session.stamp()

    @contextmanager
    def open(self, key: str, bookmark: Bookmark = START) -> Iterator[RowReading]:
        with _stored(key) as session:
            yield RowReading(session, key, bookmark)

    def _is_a_database(self, file: str) -> bool:
        if fnmatch(os.path.basename(file), _DATABASES):
            return True
        # It may have been renamed, or be behind a link. Most files are other hosts' transcripts.
        return not file.endswith(".jsonl") and file in map(os.path.realpath, self.locations(""))


@contextmanager
def _stored(key: str) -> Iterator[tables.StoredSession]:
    file, _, session_id = key.rpartition("#")
    with closing(Connection(file)) as database:
        if session_id == _UNLISTED:
            tables.session_ids(database)  # raises the cause
        yield tables.find(database, session_id)


def _keys(file: str, session_ids: list[str]) -> list[str]:
    return [key_of(file, session_id) for session_id in session_ids if is_session_id(session_id)]


SESSIONS = DatabaseSessions()
