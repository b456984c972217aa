"""Where Codex keeps its sessions, and what it writes in the user's role."""

import glob
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, cast

from culi_learn.hosts.codex.reader import CodexReader
from culi_learn.transcripts.file_format import FileFormat, Packing, Subagents
from culi_learn.transcripts.files import FileSessions
from culi_learn.transcripts.machine_text import MachineText
from culi_learn.transcripts.source import Unreadable

_HEADER_BYTES = 4000
_MACHINE_TEXT = MachineText(
    wrappers=(
        "image(?= name=|>)",
        "environment_context",
        "user_instructions",
    ),
    openers=(
        "<turn_aborted",
        "<user_shell_command",
        "<skill>",
        "<subagent_notification",
        "<user_action",
        "<permissions",
        "<codex_internal",
        "<goal_context",
        "<recommended_plugins",
        "<hook_prompt",
        "# AGENTS.md instructions",
        "The following is the Codex agent history",
    ),
)


def _days_from(path: str, session_id: str) -> list[str]:
    """All threads are kept by their day, and a subagent starts no earlier than its parent."""
    first_day, name = os.path.split(path)
    if not (name.startswith("rollout-") and session_id):
        return []
    days = glob.glob(os.path.join(glob.escape(first_day), "..", "..", "..", "*", "*", "*"))
    return [day for day in map(os.path.realpath, days) if day >= first_day]


def _names_parent(path: str, session_id: str) -> bool:
    with open(path, "rb") as file:
        header = file.readline(_HEADER_BYTES).replace(b" ", b"")
    return f'"parent_thread_id":"{session_id}"'.encode() in header


@contextmanager
def _open_compressed(path: str) -> Iterator[IO[bytes]]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.open(path, "rb") as unpacked:
            yield cast(IO[bytes], unpacked)
    except (zstd.ZstdError, EOFError) as error:
        raise Unreadable(f"its compression is damaged: {error}") from error


SESSIONS = FileSessions(
    FileFormat(
        reader=CodexReader,
        machine_text=_MACHINE_TEXT,
        folders=("sessions", "archived_sessions"),
        other_logs=("history.jsonl", "session_index.jsonl"),
        subagents=Subagents(_days_from, _names_parent),
        packing=Packing(".zst", _open_compressed),
    )
)
