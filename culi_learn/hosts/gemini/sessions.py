"""Where Gemini CLI keeps its sessions, and what it writes in the user's role."""

import os

from culi_learn.hosts.gemini.folders import was_copied
from culi_learn.hosts.gemini.reader import GeminiReader
from culi_learn.transcripts.file_format import (
    Documents,
    FileFormat,
    Subagents,
    folder_named_after_session,
)
from culi_learn.transcripts.files import FileSessions
from culi_learn.transcripts.machine_text import MachineText

_START_BYTES = 2000
_MACHINE_TEXT = MachineText(wrappers=("hook_context", "session_context"))


def _is_whole_session(path: str) -> bool:
    """Tell the older `.json` sessions from the indexes and metadata that hosts keep."""
    if path.endswith(".meta.json") or not os.path.isfile(path):
        return False
    if os.path.basename(path).startswith("session-"):
        return True
    try:
        with open(path, "rb") as file:
            start = file.read(_START_BYTES)
    except OSError:
        return False
    return b'"sessionId"' in start and b'"messages"' in start


SESSIONS = FileSessions(
    FileFormat(
        reader=GeminiReader,
        machine_text=_MACHINE_TEXT,
        folders=(os.path.join("tmp", "*", "chats"),),
        subagents=Subagents(folder_named_after_session),
        documents=Documents(".json", _is_whole_session),
        was_copied=was_copied,
    )
)
