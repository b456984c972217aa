"""Find sessions. What the hosts have stored is the truth: no index of theirs is consulted."""

import os
from collections.abc import Iterable

from culi_learn.hosts import registry
from culi_learn.hosts.transcript import current_name, source_of, sources, stamp_of
from culi_learn.system.errors import UsageError
from culi_learn.system.paths import key as path_key
from culi_learn.transcripts.files import files_below


def kept_by_hosts() -> list[str]:
    """Every session that the hosts still keep."""
    found = []
    for host in registry.hosts():
        for location in host.sessions.locations(host.config_folder):
            found += _sessions_at(os.path.realpath(location))
    return distinct(found)


def expand(paths: Iterable[str | os.PathLike[str]]) -> list[str]:
    """The given sessions, and those in the given files and folders."""
    found = []
    for path in map(os.path.realpath, paths):
        if os.path.isdir(path):
            found += _sessions_at(path)
        elif os.path.exists(path):
            found += _keys_in(path) or [path]  # whatever its name, since the person chose it
        elif stamp_of(path) is not None:
            found.append(path)
        else:
            raise UsageError(f"{path} does not exist. Give a transcript, or a folder of them.")
    return distinct(found)


def subagents_of(key: str, session_id: str, since: float) -> list[str]:
    """A session's subagents that have changed since a time."""
    return source_of(key).subagents(key, session_id, since)


def _sessions_at(location: str) -> list[str]:
    if not os.path.isdir(location):
        return _keys_in(location)
    found = []
    for file in files_below(location):
        found += _keys_in(file)
    return found


def _keys_in(file: str) -> list[str]:
    known = sources()
    for store in known.stores:
        keys = store.keys_in(file)
        if keys:
            return keys
    return known.files.keys_in(file)


def distinct(keys: list[str]) -> list[str]:
    """Each session once, however it is spelled, and by the name that it has now."""
    found: dict[str, str] = {}
    for name in map(current_name, keys):
        found.setdefault(path_key(name), name)
    return list(found.values())
