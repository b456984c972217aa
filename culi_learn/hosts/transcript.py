"""Reach any host's session by its key."""

from contextlib import AbstractContextManager
from functools import cache

from culi_learn.hosts import registry
from culi_learn.transcripts.file_format import FileFormat
from culi_learn.transcripts.files import FileSessions
from culi_learn.transcripts.source import START, Bookmark, Reading, Sessions, Stamp


class Sources:
    """The hosts with a store of their own, and one source for all that write plain files."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self.stores: list[Sessions] = []
        formats: list[FileFormat] = []
        titles = []
        for host in map(registry.get, names):
            if isinstance(host.sessions, FileSessions):
                formats += host.sessions.formats
                titles.append(host.title)
            else:
                self.stores.append(host.sessions)
        self.files = FileSessions(*formats, writers=f"{', '.join(titles[:-1])} or {titles[-1]}")


_sources_of = cache(Sources)


def sources() -> Sources:
    return _sources_of(tuple(registry.names()))


def source_of(key: str) -> Sessions:
    known = sources()
    for store in known.stores:
        if store.owns(key):
            return store
    return known.files


def open_session(key: str, bookmark: Bookmark = START) -> AbstractContextManager[Reading]:
    """Raises Unreadable or OSError, at the latest when the block ends."""
    return source_of(key).open(key, bookmark)


def stamp_of(key: str) -> Stamp | None:
    """None for a session that is gone, or cannot be reached from here."""
    try:
        return source_of(key).stamp(key)
    except OSError:
        return None


def current_name(key: str) -> str:
    """The key, or the path of the compressed file that now stands for it."""
    source = source_of(key)
    if isinstance(source, FileSessions):
        return source.current_path(key)
    return key
