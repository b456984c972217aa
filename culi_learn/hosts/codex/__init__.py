"""Codex CLI."""

import os

TITLE = "Codex"
ALIASES = ("agents",)  # for its AGENTS.md
SHELL_MARKS = ("CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_CI")


def config_folder() -> str:
    return os.environ.get("CODEX_HOME") or os.path.join(os.path.expanduser("~"), ".codex")
