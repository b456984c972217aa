"""Claude Code."""

import os

TITLE = "Claude Code"
ALIASES = ()
PROGRAMS = ("claude",)
SHELL_MARKS = ("CLAUDECODE",)
SETTINGS_FILE = "settings.json"


def is_scripted_entrypoint(entrypoint: str) -> bool:
    """The hook finds it in its environment, and the reader in each record."""
    return entrypoint.startswith("sdk") or entrypoint in ("mcp", "claude-code-github-action")


def config_folder() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.join(os.path.expanduser("~"), ".claude")
