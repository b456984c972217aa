"""Find transcripts. The folders are the truth: no host's index is consulted."""

import glob
import os
from collections.abc import Iterable, Iterator

from culi_learn.hosts.folders import config_folder
from culi_learn.system.errors import UsageError

_TRANSCRIPT_FOLDERS = {
    "claude": ("projects",),
    "codex": ("sessions", "archived_sessions"),
    "gemini": (os.path.join("tmp", "*", "chats"),),
}
_NOT_TRANSCRIPTS = ("journal.jsonl", "history.jsonl", "session_index.jsonl")


def kept_by_hosts() -> list[str]:
    """Every transcript that the hosts still keep."""
    patterns = (
        os.path.join(glob.escape(config_folder(host)), pattern)
        for host, folders in _TRANSCRIPT_FOLDERS.items()
        for pattern in folders
    )
    return expand(folder for pattern in patterns for folder in sorted(glob.glob(pattern)))


def subagents_of(transcript: str, session_id: str, since: float) -> list[str]:
    """The transcripts of a session's subagents that have changed since a time."""
    folder, name = os.path.split(transcript)
    if not (name.startswith("rollout-") and session_id):
        # Claude Code and Gemini CLI keep them in a folder that is named after the session.
        own_folder = os.path.join(folder, os.path.basename(session_id) or name)
        return [path for path in _below(own_folder) if _changed_since(path, since)]
    # Codex keeps all threads by their day, and names the parent in each one's first line.
    days = glob.glob(os.path.join(glob.escape(folder), "..", "..", "..", "*", "*", "*"))
    later_days = [day for day in map(os.path.realpath, days) if day >= folder]
    threads = (path for day in later_days for path in _below(day) if _changed_since(path, since))
    return [path for path in threads if _names_parent(path, session_id)]


def _changed_since(path: str, since: float) -> bool:
    return os.path.isfile(path) and os.path.getmtime(path) >= since


def _names_parent(path: str, session_id: str) -> bool:
    with open(path, "rb") as file:
        header = file.readline(4000).replace(b" ", b"")
    return f'"parent_thread_id":"{session_id}"'.encode() in header


def expand(paths: Iterable[str | os.PathLike[str]]) -> list[str]:
    """The given files, and the transcripts below the given folders."""
    found: list[str] = []
    for path in map(os.path.realpath, paths):
        if not os.path.exists(path):
            raise UsageError(f"{path} does not exist. Give a transcript, or a folder of them.")
        found += _below(path) if os.path.isdir(path) else [path]
    return list(dict.fromkeys(map(current_path, found)))


def current_path(path: str) -> str:
    """Codex compresses idle files and unpacks them on resume; the plain one is the newer."""
    plain = path.removesuffix(".zst")
    return plain + ".zst" if not os.path.exists(plain) and os.path.exists(plain + ".zst") else plain


def _below(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders.sort()
        for name in sorted(names):
            path = os.path.join(parent, name)
            if name.endswith((".jsonl", ".jsonl.zst")):
                if name not in _NOT_TRANSCRIPTS:
                    yield path
            elif name.endswith(".json") and _is_whole_session(path):
                yield path


def _is_whole_session(path: str) -> bool:
    """Tell Gemini's older `.json` sessions from the indexes and metadata that hosts keep."""
    if path.endswith(".meta.json") or not os.path.isfile(path):
        return False
    if os.path.basename(path).startswith("session-"):
        return True
    try:
        with open(path, "rb") as file:
            start = file.read(2000)
    except OSError:
        return False
    return b'"sessionId"' in start and b'"messages"' in start
