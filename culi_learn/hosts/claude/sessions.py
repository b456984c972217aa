"""Where Claude Code keeps its sessions, and what it writes in the user's role."""

from culi_learn.hosts.claude.reader import ClaudeReader
from culi_learn.transcripts.file_format import FileFormat, Subagents, folder_named_after_session
from culi_learn.transcripts.files import FileSessions
from culi_learn.transcripts.machine_text import MachineText

_MACHINE_TEXT = MachineText(
    wrappers=(
        "system-reminder",
        "ide_[a-z_]{1,30}",
        "context(?= ref=)",
        "user-prompt-submit-hook",
        "local-command-[a-z]{1,10}",
    ),
    notices=("task-notification",),
    openers=(
        "<command-name>",
        "<command-message>",
        "<bash-input>",
        "<bash-stdout>",
        "<bash-stderr>",
        "<teammate-message",
        "<agent-message",
        "<ci-monitor-event",
        '{"task_id":',
        "[Request interrupted",
        "Caveat: The messages below",
        "This session is being continued",
        "Base directory for this skill",
        "Stop hook feedback",
        "Implement the following plan:",
        "Another Claude session sent",
        "Unknown skill",
    ),
)

SESSIONS = FileSessions(
    FileFormat(
        reader=ClaudeReader,
        machine_text=_MACHINE_TEXT,
        folders=("projects",),
        other_logs=("journal.jsonl", "history.jsonl"),
        subagents=Subagents(folder_named_after_session),
    )
)
