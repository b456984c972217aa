"""Where pi keeps its sessions."""

import os
from pathlib import Path

from culi_learn.hosts.pi.reader import PiReader
from culi_learn.hosts.pi.settings import setting
from culi_learn.transcripts.file_format import FileFormat
from culi_learn.transcripts.files import FileSessions
from culi_learn.transcripts.machine_text import MachineText
from culi_learn.transcripts.reader import string

_FILE_NAMES = "????-??-??T*_*.jsonl"


class PiSessions(FileSessions):
    def locations(self, config_folder: str) -> list[str]:
        """A folder of the person's choice may hold anything else too, so its files are named."""
        found = super().locations(config_folder)
        for folder in _chosen_folders(config_folder):
            found += sorted(map(str, folder.glob(_FILE_NAMES)))
        return found


def _chosen_folders(config_folder: str) -> list[Path]:
    """A relative one is in each project, where only the hook finds it."""
    given = [os.environ.get("PI_CODING_AGENT_SESSION_DIR"), setting(config_folder, "sessionDir")]
    folders = [os.path.expanduser(string(folder)) for folder in given]
    return [Path(folder) for folder in folders if os.path.isabs(folder) and os.path.isdir(folder)]


# Its attachments are cut out by the reader: a wrapper here would be cut from all hosts' prompts.
SESSIONS = PiSessions(FileFormat(PiReader, MachineText(), folders=("sessions",)))
