"""Find our entries in JSON settings with nested hooks: `hooks`, an event, its groups, their hooks.

A plugin's hook imports this, so it stays light.
"""

from __future__ import annotations

from culi_learn.hosts.hook_commands import are_ours, is_here
from culi_learn.system import quick_json
from culi_learn.system.command_lines import Command, shell_of
from culi_learn.system.markers import HOOK_PROGRAM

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
    def commands(self) -> list[Command]:
        return commands_of(self.hook)

    @property
    def runs_on_every_tool(self) -> bool:
        return self.group.get("matcher", "") in ("", "*", ".*")

    def covers(self, matcher: str) -> bool:
        return self.runs_on_every_tool or self.group["matcher"] == matcher

    def runs_on(self, tool: str) -> bool:
        """Of all that a matcher can be, this knows a list of names."""
        return self.runs_on_every_tool or tool in str(self.group["matcher"]).split("|")


def our_entries(groups: object) -> list[Entry]:
    """Among one event's groups, whatever shape the user has given them."""
    if not isinstance(groups, list):
        return []
    entries = []
    for group_number, group in enumerate(groups):
        if not isinstance(group, dict) or not isinstance(group.get("hooks"), list):
            continue
        for hook_number, hook in enumerate(group["hooks"]):
            if are_ours(commands_of(hook)):
                entries.append(Entry(group, hook, (group_number, hook_number)))
    return entries


def is_registered(settings_file: str, event: str, tool: str) -> bool:
    """Whether these settings run a `culi-hook` that still exists, on this event and its tool."""
    hooks = quick_json.read(settings_file).get("hooks")
    if not isinstance(hooks, dict):
        return False
    entries = our_entries(hooks.get(event))
    if tool:
        entries = [entry for entry in entries if entry.runs_on(tool)]
    return any(is_here(command) for entry in entries for command in entry.commands)


def commands_of(hook: object) -> list[Command]:
    """What a hook tries in turn, if it names our program."""
    if not isinstance(hook, dict):
        return []
    line = hook.get("command")
    if not isinstance(line, str) or HOOK_PROGRAM not in line.lower():
        return []
    if isinstance(hook.get("args"), list):
        return [[line, *map(str, hook["args"])]]
    return shell_of(line).commands(line)
