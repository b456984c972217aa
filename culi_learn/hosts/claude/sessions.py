"""Where Claude Code keeps its sessions."""

from culi_learn.hosts.claude.reader import ClaudeReader
from culi_learn.transcripts.file_format import FileFormat, Subagents, folder_named_after_session
from culi_learn.transcripts.files import FileSessions

SESSIONS = FileSessions(
    FileFormat(
        reader=ClaudeReader,
        folders=("projects",),
        other_logs=("journal.jsonl", "history.jsonl"),
        subagents=Subagents(folder_named_after_session),
    )
)
