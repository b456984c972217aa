"""The hosts, and where each keeps its files."""

import os

HOST_NAMES = {"claude": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI"}


def config_folder(host: str) -> str:
    user = os.path.expanduser("~")
    if host == "claude":
        return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.join(user, ".claude")
    if host == "codex":
        return os.environ.get("CODEX_HOME") or os.path.join(user, ".codex")
    return os.path.join(os.environ.get("GEMINI_CLI_HOME") or user, ".gemini")


def in_agents_shell() -> bool:
    """Whether a host started this process, as a tool call."""
    marks = ("CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_CI", "GEMINI_CLI")
    return any(os.environ.get(mark) for mark in marks)
