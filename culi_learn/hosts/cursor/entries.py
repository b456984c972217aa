"""Find our entries in Cursor's hooks, which are one flat list for each event.

A hook imports this, so it stays light.
"""

import os

from culi_learn.hosts import claude
from culi_learn.hosts.cursor import HOOKS_FILE, config_folder
from culi_learn.hosts.hook_commands import are_ours, is_here
from culi_learn.hosts.moment import Payload
from culi_learn.hosts.nested_entries import Entry, commands_of, is_registered
from culi_learn.system import quick_json

# The events and tools of Claude Code's settings for which Cursor runs a line.
_CLAUDES_EVENTS = {
    "sessionStart": "SessionStart",
    "beforeSubmitPrompt": "UserPromptSubmit",
    "preToolUse": "PreToolUse",
    "stop": "Stop",
    "sessionEnd": "SessionEnd",
}
_CLAUDES_TOOLS = {"Shell": "Bash"}


def flat_entries(hooks: object) -> list[Entry]:
    """Each hook is its own group, since it has its own matcher."""
    if not isinstance(hooks, list):
        return []
    numbered = enumerate(hooks)
    return [Entry(hook, hook, (n, 0)) for n, hook in numbered if are_ours(commands_of(hook))]


def runs_a_better_line(payload: Payload) -> bool:
    """Cursor's own comes first, then that in Claude Code's settings, then the plugin's."""
    if _has_its_own_line():
        return True
    if not payload.line.is_plugin:
        return False
    tool = payload.text("tool_name")
    settings_file = os.path.join(os.path.expanduser("~"), ".claude", claude.SETTINGS_FILE)
    event = _CLAUDES_EVENTS.get(payload.event, "")
    return is_registered(settings_file, event, _CLAUDES_TOOLS.get(tool, tool))


def _has_its_own_line() -> bool:
    hooks = _hooks_in(os.path.join(config_folder(), HOOKS_FILE))
    if not isinstance(hooks, dict):
        return False
    entries = [entry for listed in hooks.values() for entry in flat_entries(listed)]
    return any(is_here(command) for entry in entries for command in entry.commands)


def _hooks_in(file: str) -> object:
    settings = quick_json.read(file)
    if settings or not os.path.isfile(file):
        return settings.get("hooks")
    # These are slow, and only a file with comments needs them.
    from pathlib import Path

    from culi_learn.documents import json_text

    return json_text.field_in(Path(file), "hooks")
