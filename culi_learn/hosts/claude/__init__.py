"""Claude Code."""

import os

TITLE = "Claude Code"
ALIASES = ()
SHELL_MARKS = ("CLAUDECODE",)
SETTINGS_FILE = "settings.json"


def config_folder() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.join(os.path.expanduser("~"), ".claude")
