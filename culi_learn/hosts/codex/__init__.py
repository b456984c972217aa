"""Codex CLI."""

import os

TITLE = "Codex"
ALIASES = ("agents",)  # for its AGENTS.md
PROGRAMS = ("codex",)
SHELL_MARKS = ("CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_CI")
# What a session's header says when a program wrote the prompts. Hook and reader both go by it.
SCRIPTED_SOURCES = ("exec", "mcp")
SCRIPTED_ORIGINATORS = ("codex_exec", "codex_sdk_ts")


def config_folder() -> str:
    return os.environ.get("CODEX_HOME") or os.path.join(os.path.expanduser("~"), ".codex")
