"""A hooks file of our own in Copilot CLI's profile."""

import copy
import json
import os
from contextlib import suppress
from typing import Any

from culi_learn.hosts import other_machines
from culi_learn.hosts.copilot import HOOKS_FILE
from culi_learn.hosts.copilot.entries import OFF_SWITCH, SHELLS, commands_in, our_hooks
from culi_learn.hosts.host import Host
from culi_learn.hosts.installation import Installation, SwitchedOff, hook_arguments, own_commands
from culi_learn.hosts.settings_file import SettingsFile, save_unless_read_only
from culi_learn.system import files
from culi_learn.system.command_lines import Command, shell_on
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from culi_learn.system.markers import HOOK_PROGRAM
from culi_learn.system.place import locate

_SHELL_TOOLS = "Bash|powershell"
# Each event, with its tools. A hook that cannot start denies the call that it runs before, so
# none runs there until a guard needs it.
_HOOKS = {
    "SessionStart": "",
    "SubagentStart": "",
    "UserPromptSubmit": "",
    "PostToolUse": f"{_SHELL_TOOLS}|Read|Edit|Write",
    "PostToolUseFailure": f"{_SHELL_TOOLS}|Read",
    "PreCompact": "",
    "Stop": "",
    "SessionEnd": "",
}
# The hook before a write also brings its cards. Only a command's exit code needs a second one.
_HOOKS_WITH_GUARDS = _HOOKS | {
    "PreToolUse": f"{_SHELL_TOOLS}|Edit|Write",
    "PostToolUse": f"{_SHELL_TOOLS}|Read",
}
_VERSION = {"version": 1}
_TIMEOUT_SECS = 5
_PROJECT_SETTINGS = ("settings.json", "settings.local.json")


class CopilotHooksFile(Installation):
    """Hooks that the person has added to it stay."""

    file_name = HOOKS_FILE

    def __init__(self, host: Host, path: str) -> None:
        super().__init__(host, path)
        self._file = SettingsFile(path, allows_comments=False)
        self._settings = self._file.parse()
        if not isinstance(self._settings.get("hooks", {}), dict):
            raise self._file.refusal("its `hooks` must be an object")
        self._original = copy.deepcopy(self._settings)
        self._data = files.read(path)
        self._written: other_machines.Written | None = None

    @property
    def commands(self) -> dict[str, str]:
        """A hook with no line for this system gives the other's."""
        commands = {}
        for event in self._settings.get("hooks", {}):
            for hook in self.entries(event):
                lines = {key: hook[key] for key in SHELLS if commands_in(hook, key)}
                commands[event] = lines.get(self._own_key) or next(iter(lines.values()))
        return commands

    @property
    def is_guarding(self) -> bool:
        return bool(self.entries("PreToolUse"))

    @property
    def is_changed(self) -> bool:
        return self._settings != self._original

    def entries(self, event: str) -> list[dict[str, Any]]:
        return our_hooks(self._settings.get("hooks", {}).get(event))

    def install(self, home: Home, *, guards: bool) -> None:
        if self._has_other_content and not self.commands:
            raise UsageError(
                f"{self.path} was left as it is: it is not our file. "
                "Rename it, then run this again."
            )
        written = other_machines.Written(home, self.path)
        another_machine_guards = self.is_guarding and not written.guards
        own = own_commands(hook_arguments(self.host, home), self.platform)
        found = [command for command in self._found(self._own_key) if command != self._on_the_path]
        lines = self._lines()
        shared = other_machines.merged(own, found, written)
        lines[self._own_key] = SHELLS[self._own_key].line(shared)
        self._register(lines, guards=guards or another_machine_guards)
        written.commands = own
        written.guards = guards
        self._written = written

    def set_guards(self, home: Home, *, guards: bool) -> None:
        if not self.commands:
            return
        self._written = other_machines.Written(home, self.path)
        self._written.guards = guards
        if guards != self.is_guarding:
            self._register(self._lines(), guards=guards)

    def uninstall(self) -> None:
        if not self.commands:
            return
        self._remove_entries()
        if not self._has_other_content:
            self._settings = {}

    def missing_events(self, *, guards: bool) -> list[str]:
        if not self.commands:
            return []
        return sorted(_due(guards=guards).keys() - self.commands.keys())

    def switched_off(self) -> SwitchedOff | None:
        profile = os.path.dirname(os.path.dirname(self.path))
        here = os.getcwd()
        project = os.path.join(locate(here).top_of(here), ".github", "copilot")
        paths = [self.path, os.path.join(profile, "settings.json")]
        paths += [os.path.join(project, name) for name in _PROJECT_SETTINGS]
        for path in filter(_has_hooks_switched_off, paths):
            return SwitchedOff("all hooks are switched off", f"Remove `{OFF_SWITCH}` from {path}.")
        return None

    def save(self) -> None:
        if self._written and self.commands:
            self._written.save()  # first: the person may have to paste the entries
        if not self.is_changed:
            return
        if self._settings:
            self._file.save(self._settings, to_paste=json.dumps(self._settings, indent=2))
            return
        save_unless_read_only(self.path, old=self._data, new=None, to_paste="")
        with suppress(OSError):  # it holds other hooks
            os.rmdir(os.path.dirname(self.path))

    @property
    def _own_key(self) -> str:
        return next(key for key, shell in SHELLS.items() if shell is shell_on(self.platform))

    @property
    def _on_the_path(self) -> Command:
        """For the other system, until `install` has run there. With `=`, it is not taken for a
        line of the first release."""
        return [HOOK_PROGRAM, f"--host={self.host.name}"]

    @property
    def _has_other_content(self) -> bool:
        other_keys = self._settings.keys() - {"hooks", OFF_SWITCH, *_VERSION}
        return bool(other_keys or self._settings.get("hooks"))

    def _found(self, key: str) -> list[Command]:
        for event in self.commands:
            for hook in self.entries(event):
                if commands := commands_in(hook, key):
                    return commands
        return []

    def _lines(self) -> dict[str, str]:
        """One for each system, since the profile may be synced to the other."""
        lines = {}
        for key, shell in SHELLS.items():
            lines[key] = shell.line(self._found(key) or [self._on_the_path])
        return lines

    def _register(self, lines: dict[str, str], *, guards: bool) -> None:
        due = _due(guards=guards)
        self._settings = _VERSION | self._settings
        self._remove_entries()
        hooks = self._settings.setdefault("hooks", {})
        for event, tools in due.items():
            hook: dict[str, object] = {"type": "command", **lines, "timeoutSec": _TIMEOUT_SECS}
            if tools:
                hook["matcher"] = tools
            if not isinstance(hooks.setdefault(event, []), list):
                raise self._file.refusal(f"`hooks.{event}` must be a list")
            hooks[event].append(hook)

    def _remove_entries(self) -> None:
        for event in self.commands:
            hooks = self._settings["hooks"]
            ours = self.entries(event)
            hooks[event] = [hook for hook in hooks[event] if hook not in ours]
            if not hooks[event]:
                del hooks[event]


def _due(*, guards: bool) -> dict[str, str]:
    if guards:
        return _HOOKS_WITH_GUARDS
    return _HOOKS


def _has_hooks_switched_off(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    try:
        return SettingsFile(path, allows_comments=True).parse().get(OFF_SWITCH) is True
    except UsageError:
        return False


INSTALLATION = CopilotHooksFile
