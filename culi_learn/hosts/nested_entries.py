"""Find our entries in JSON settings with nested hooks: `hooks`, an event, its groups, their hooks.

A plugin's hook imports this, so it stays light.
"""

from __future__ import annotations

import os

from culi_learn.system import quick_json
from culi_learn.system.markers import HOOK_PROGRAM
from culi_learn.system.shell import first_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]


class Entry:
    """One hook of ours, and where it stands."""

    def __init__(self, group: Json, hook: Json, position: tuple[int, int]) -> None:
        self.group = group
        self.hook = hook
        self.position = position  # of the group in its event, and of the hook in its group

    @property
    def runs_on_every_tool(self) -> bool:
        return self.group.get("matcher", "") in ("", "*")

    def covers(self, matcher: str) -> bool:
        return self.runs_on_every_tool or self.group["matcher"] == matcher


def our_entries(groups: object) -> list[Entry]:
    """Among one event's groups, whatever shape the user has given them."""
    if not isinstance(groups, list):
        return []
    entries = []
    for group_number, group in enumerate(groups):
        if not isinstance(group, dict) or not isinstance(group.get("hooks"), list):
            continue
        for hook_number, hook in enumerate(group["hooks"]):
            if _our_program(hook):
                entries.append(Entry(group, hook, (group_number, hook_number)))
    return entries


def is_registered(settings_file: str, event: str) -> bool:
    """Whether these settings run a `culi-hook` that still exists on this event."""
    hooks = quick_json.read(settings_file).get("hooks")
    if not isinstance(hooks, dict):
        return False
    entries = our_entries(hooks.get(event))
    return any(os.path.isfile(_our_program(entry.hook)) for entry in entries)


def _our_program(hook: object) -> str:
    """The program of a hook that is ours, else ""."""
    if not isinstance(hook, dict):
        return ""
    command = hook.get("command")
    if not isinstance(command, str) or HOOK_PROGRAM not in command:
        return ""
    program = first_word(command)
    if os.path.basename(program).removesuffix(".exe") != HOOK_PROGRAM:
        return ""
    return program
