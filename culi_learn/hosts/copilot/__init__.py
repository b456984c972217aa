"""GitHub Copilot CLI."""

import os

TITLE = "Copilot CLI"
ALIASES = ("copilot-instructions",)
PROGRAMS = ()  # AWS has a `copilot` too
SHELL_MARKS = ("COPILOT_CLI", "COPILOT_AGENT_SESSION_ID")
HOOKS_FILE = os.path.join("hooks", "culi-learn.json")
SESSIONS_FOLDER = "session-state"
EVENTS_FILE = "events.jsonl"


def config_folder() -> str:
    return os.environ.get("COPILOT_HOME") or os.path.join(os.path.expanduser("~"), ".copilot")


def split_exit_code(output: str) -> tuple[str, int | None]:
    """A shell's output ends like `<shellId: 1 completed with exit code 2>`, once it has ended."""
    printed, _, last_line = output.rstrip().rpartition("\n")
    _, has_code, code = last_line.removesuffix(">").rpartition(" with exit code ")
    if not (last_line.startswith("<") and has_code):
        return output, None
    try:
        return printed, int(code)
    except ValueError:
        return output, None
