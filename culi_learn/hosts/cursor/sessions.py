"""Where Cursor keeps its sessions."""

import os

from culi_learn.hosts.cursor import SUBAGENTS, TRANSCRIPTS
from culi_learn.hosts.cursor.reader import CursorReader
from culi_learn.transcripts.file_format import FileFormat, Subagents
from culi_learn.transcripts.files import FileSessions
from culi_learn.transcripts.machine_text import MachineText


def _subagent_folders(path: str, session_id: str) -> list[str]:
    folder = os.path.dirname(path)
    if os.path.basename(os.path.dirname(folder)) != TRANSCRIPTS:
        return []
    return [os.path.join(folder, SUBAGENTS)]


class CursorSessions(FileSessions):
    def locations(self, config_folder: str) -> list[str]:
        """Reports differ on which variable moves the transcripts, so each is looked in."""
        moved = [os.environ.get(name) for name in ("CURSOR_DATA_DIR", "CURSOR_CONFIG_DIR")]
        found = []
        for folder in filter(None, [config_folder, *moved]):
            found += super().locations(folder)
        return found


SESSIONS = CursorSessions(
    FileFormat(
        reader=CursorReader,
        machine_text=MachineText(),
        folders=(os.path.join("projects", "*", TRANSCRIPTS),),
        subagents=Subagents(_subagent_folders),
    )
)
