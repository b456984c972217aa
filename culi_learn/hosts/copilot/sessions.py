"""Where Copilot CLI keeps its sessions, and what it writes in the user's role."""

import os

from culi_learn.hosts.copilot import EVENTS_FILE, SESSIONS_FOLDER
from culi_learn.hosts.copilot.reader import CopilotReader
from culi_learn.transcripts.file_format import FileFormat
from culi_learn.transcripts.files import FileSessions
from culi_learn.transcripts.machine_text import MachineText

_MACHINE_TEXT = MachineText(wrappers=("system_reminder", "system_notification", "skill-context"))

SESSIONS = FileSessions(
    FileFormat(
        reader=CopilotReader,
        machine_text=_MACHINE_TEXT,
        # A session's folder also holds the agent's own files. Early versions had no folder.
        folders=(
            os.path.join(SESSIONS_FOLDER, "*", EVENTS_FILE),
            os.path.join(SESSIONS_FOLDER, "*.jsonl"),
        ),
    )
)
