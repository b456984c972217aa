"""Our entries in a host's settings: what they look like, and how they are recognised."""

from __future__ import annotations

import os

from culi_learn.hosts.folders import config_folder
from culi_learn.system import quick_json
from culi_learn.system.shell import first_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PROGRAM = "culi-hook"
# host -> event -> matcher
EVENTS = {
    "claude": {
        **dict.fromkeys(("SessionStart", "UserPromptSubmit", "SubagentStart"), ""),
        "PostToolUseFailure": "Bash|Read",
        "Stop": "",
        "SessionEnd": "",
    },
    "codex": {
        **dict.fromkeys(("SessionStart", "UserPromptSubmit", "SubagentStart"), ""),
        "PostToolUse": "Bash",
        "Stop": "",
        "SessionEnd": "",
    },
    "gemini": {
        **dict.fromkeys(("SessionStart", "BeforeAgent"), ""),
        "AfterTool": "run_shell_command|read_file",
        "AfterAgent": "",
        "SessionEnd": "",
    },
}
GUARD_EVENTS = {
    "claude": {"PreToolUse": "Bash"},
    "codex": {"PreToolUse": "Bash"},
    "gemini": {"BeforeTool": "run_shell_command"},
}
# Seconds, but for Gemini CLI milliseconds. Codex allows SessionEnd no more than 3.
_TIMEOUTS = {"claude": 5, "codex": 3, "gemini": 5000}


def settings_file(host: str) -> str:
    return os.path.join(config_folder(host), "hooks.json" if host == "codex" else "settings.json")


def shell_line(program: str, host: str, *arguments: str) -> str:
    """The ending keeps a hook whose package was removed from blocking the agent.

    Codex ties the user's approval to this text, so it must stay the same across upgrades.
    """
    import shlex  # slow, and the plugin's hook imports this module

    return shlex.join([program, "--host", host, *arguments]) + " 2>/dev/null || true"


def entry(host: str, command: str) -> dict[str, object]:
    return {"type": "command", "command": command, "timeout": _TIMEOUTS[host]}


def group(host: str, matcher: str, command: str) -> dict[str, object]:
    return {**({"matcher": matcher} if matcher else {}), "hooks": [entry(host, command)]}


def our_program(hook: object) -> str:
    """The program of an entry that is ours, else ""."""
    command = hook.get("command") if isinstance(hook, dict) else None
    if not isinstance(command, str) or PROGRAM not in command:
        return ""
    program = first_word(command)
    return program if os.path.basename(program).removesuffix(".exe") == PROGRAM else ""


def hooks_in(groups: object) -> list[Any]:
    lists = (g.get("hooks") for g in groups if isinstance(g, dict)) if type(groups) is list else ()
    return [hook for hooks in lists if isinstance(hooks, list) for hook in hooks]


def is_registered(host: str, event: str) -> bool:
    """Whether the user's settings run a `culi-hook` that still exists on this event."""
    try:
        with open(settings_file(host), "rb") as file:
            groups = quick_json.loads(file.read())["hooks"][event]
    except (OSError, ValueError, LookupError, TypeError):
        return False
    return any(os.path.isfile(our_program(hook)) for hook in hooks_in(groups))
