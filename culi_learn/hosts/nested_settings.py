"""Install into JSON settings with nested hooks, which also hold the user's own."""

import copy
import json
from dataclasses import dataclass
from typing import Any

from culi_learn.hosts import other_machines
from culi_learn.hosts.hook_commands import is_launcher, is_script
from culi_learn.hosts.host import Host
from culi_learn.hosts.installation import (
    Installation,
    Launch,
    SwitchedOff,
    hook_arguments,
    own_commands,
    shell_line,
)
from culi_learn.hosts.nested_entries import Entry, our_entries
from culi_learn.hosts.settings_file import SettingsFile
from culi_learn.system.command_lines import SH, Command, shell_of, shell_on
from culi_learn.system.home import Home
from culi_learn.system.markers import HOOK_PROGRAM

Start = dict[str, Any]  # the keys of a hook that say what to run
_START_KEYS = ("command", "args", "shell")


@dataclass(frozen=True)
class On:
    """When the hook runs. An event may be listed once for each of several matchers."""

    event: str
    matcher: str = ""  # the tools; empty for all


class NestedSettings(Installation):
    hooks: tuple[On, ...]
    guard_hooks: tuple[On, ...]
    # The tool calls that the first release covered. With only these, an installation still works.
    first_tool_hooks: tuple[On, ...] = ()
    first_guard_hooks: tuple[On, ...] = ()
    approves_lines = False  # whether the user must approve a line again when its text changes
    allows_comments = False
    timeout: int  # in the host's unit
    # The repository's hooks/ folder has the same entries, in this file and with these arguments.
    shipped_file = ""
    shipped_arguments: tuple[str, ...] = ()

    def __init__(self, host: Host, path: str) -> None:
        super().__init__(host, path)
        self._file = SettingsFile(path, allows_comments=self.allows_comments)
        self.settings = self._file.parse()
        if not isinstance(self.settings.get("hooks", {}), dict):
            raise self._file.refusal("its `hooks` must be an object")
        self._written: other_machines.Written | None = None
        self._original = copy.deepcopy(self.settings)

    @property
    def commands(self) -> dict[str, str]:
        commands = {}
        for event in self.settings.get("hooks", {}):
            for entry in self.entries(event):
                commands[event] = entry.hook["command"]
        return commands

    @property
    def launches(self) -> list[Launch]:
        by_start = {str(_start_of(entry)): entry for entry in self._all_entries}
        return [self._launch_of_entry(entry) for entry in by_start.values()]

    @property
    def is_guarding(self) -> bool:
        return all(self._runs(on) for on in self.guard_hooks)

    @property
    def is_changed(self) -> bool:
        return self.settings != self._original

    @property
    def lacks_moments(self) -> bool:
        return not all(self._runs(on) for on in self._due(guards=False))

    def entries(self, event: str) -> list[Entry]:
        return our_entries(self.settings.get("hooks", {}).get(event))

    def install(self, home: Home, *, guards: bool) -> None:
        written = other_machines.Written(home, self.path)
        another_machine_guards = self.is_guarding and not written.guards
        wanted = list(self.hooks)
        if guards or another_machine_guards:
            wanted += self.guard_hooks
        arguments = hook_arguments(self.host, home)
        self._register(wanted, self._new_start(arguments, written), arguments)
        self._note(written, guards)

    def set_guards(self, home: Home, *, guards: bool) -> None:
        due = self._due(guards=guards)
        if not guards and self.lacks_moments:
            # Taking a guard away is no reason to add hooks.
            for on in self.guard_hooks:
                if on not in self.hooks and self.entries(on.event):
                    self._remove(on.event)
            return
        written = other_machines.Written(home, self.path)
        arguments = hook_arguments(self.host, home)
        entries = self._all_entries
        if entries and not self._is_released(entries[0], arguments):
            start = _start_of(entries[0])  # it may have been approved, or edited by the user
        else:
            start = self._new_start(arguments, written)
        self._register(due, start, arguments)
        self._note(written, guards)

    def uninstall(self) -> None:
        for event in self.commands:
            self._remove(event)

    def missing_events(self, *, guards: bool) -> list[str]:
        needed = [on for on in self._due(guards=False) if not on.matcher]
        if self._is_installed:
            needed += self.first_tool_hooks
        if guards and self._can_guard:
            needed += self.first_guard_hooks
        return sorted({on.event for on in needed if not self._runs(on)})

    def switched_off(self) -> SwitchedOff | None:
        if self.settings.get("disableAllHooks"):
            fix = f"Remove `disableAllHooks` from {self.path}."
            return SwitchedOff("all hooks are switched off", fix)
        return None

    def save(self) -> None:
        if self._written and self.commands:
            self._written.save()  # first: the person may have to paste the entries
        if self.is_changed:
            self._file.save(self.settings, to_paste=self._our_part())

    @classmethod
    def shipped_text(cls, host: Host) -> str:
        command = shell_line([HOOK_PROGRAM, "--host", host.name, *cls.shipped_arguments])
        hooks: dict[str, list[object]] = {}
        for on in cls.hooks:
            hooks.setdefault(on.event, []).append(cls._group(on.matcher, {"command": command}))
        return json.dumps({"hooks": hooks}, indent=2) + "\n"

    def _start(self, commands: list[Command]) -> Start:
        """How this host is told to try these commands."""
        return {"command": shell_on(self.platform).line(commands)}

    def _launch_of_entry(self, entry: Entry) -> Launch:
        return self._launch_of(entry.hook["command"])

    def _new_start(self, arguments: list[str], written: other_machines.Written) -> Start:
        """This machine's commands, with those that other machines have put there."""
        found = []
        for entry in self._all_entries:
            if self._can_be_shared(entry):
                found += entry.commands
        own = own_commands(arguments, self.platform)
        start = self._start(other_machines.merged(own, found, written))
        written.commands = own
        return start

    def _can_be_shared(self, entry: Entry) -> bool:
        """Not the first release's line: no machine has a note that says whose that is."""
        if not all(is_script(command) or is_launcher(command) for command in entry.commands):
            return False
        is_for_sh = "args" not in entry.hook and shell_of(entry.hook["command"]) is SH
        if shell_on(self.platform) is SH:
            return is_for_sh and is_script(entry.commands[0])
        return not is_for_sh

    def _note(self, written: other_machines.Written, guards: bool) -> None:
        written.guards = guards
        self._written = written

    def _is_released(self, entry: Entry, arguments: list[str]) -> bool:
        line: str = entry.hook["command"]
        if shell_on(self.platform) is SH:
            return line == shell_line(arguments)
        return line.endswith(" || true")

    def _keeps_its_approval(self, entry: Entry, arguments: list[str]) -> bool:
        """A line that does all that a new one would is not reworded."""
        if not self.approves_lines or shell_on(self.platform) is not SH:
            return False
        if self._is_released(entry, arguments):
            return True
        own = own_commands(arguments, self.platform)
        if len(own) != len(entry.commands):
            return False
        return all(map(other_machines.does_the_same, own, entry.commands))

    def _our_part(self) -> str:
        hooks: dict[str, list[object]] = {}
        for event in self.commands:
            for entry in self.entries(event):
                hooks.setdefault(event, []).append(entry.group | {"hooks": [entry.hook]})
        return json.dumps({"hooks": hooks}, indent=2)

    @property
    def _all_entries(self) -> list[Entry]:
        return [entry for event in self.commands for entry in self.entries(event)]

    @property
    def _is_installed(self) -> bool:
        guard_events = {on.event for on in self.guard_hooks}
        own_hooks = [on for on in self.hooks if on.event not in guard_events]
        return any(self.entries(on.event) for on in own_hooks)

    @property
    def _can_guard(self) -> bool:
        return self._is_installed or self.has_plugin

    def _due(self, *, guards: bool) -> list[On]:
        """What this file should have. Beside a plugin, that is the guards' hook alone: the
        plugin may be older than the package."""
        due: list[On] = []
        if self._is_installed:
            due += self.hooks
        if guards and self._can_guard:
            due += self.guard_hooks
        return due

    def _runs(self, on: On) -> bool:
        return all(self._runs_on(on.event, tool) for tool in on.matcher.split("|"))

    def _runs_on(self, event: str, tool: str) -> bool:
        return any(entry.runs_on(tool) for entry in self.entries(event))

    def _register(self, wanted: list[On], start: Start, arguments: list[str]) -> None:
        """Leave our hooks on exactly these events and matchers."""
        matchers: dict[str, list[str]] = {}
        for on in dict.fromkeys(wanted):
            matchers.setdefault(on.event, []).append(on.matcher)
        for event in self.commands:
            if event not in matchers:
                self._remove(event)
        for event in matchers:
            self._register_event(event, matchers[event], start, arguments)

    def _register_event(
        self, event: str, matchers: list[str], start: Start, arguments: list[str]
    ) -> None:
        """Codex knows an approved hook by its position, so an entry of ours is updated where it
        stands, and a new one goes last."""
        if not isinstance(self._groups(event), list):
            raise self._file.refusal(f"`hooks.{event}` must be a list")
        entries = self.entries(event)
        kept = _one_for_each(matchers, entries)
        for entry in kept:
            if self._keeps_its_approval(entry, arguments):
                continue
            for key in _start_of(entry).keys() - start.keys():
                del entry.hook[key]
            entry.hook.update(self._hook(start))
        if entries:
            self._remove(event, keeping=kept)
        for matcher in matchers:
            if not self._runs(On(event, matcher)):
                self._groups(event).append(self._group(matcher, start))

    def _groups(self, event: str) -> Any:
        return self.settings.setdefault("hooks", {}).setdefault(event, [])

    def _remove(self, event: str, keeping: list[Entry] | None = None) -> None:
        """Only lists that this empties are removed with our entries."""
        hooks = self.settings["hooks"]
        kept_positions = [entry.position for entry in keeping or ()]
        for entry in reversed(self.entries(event)):  # from the end, so that positions stay true
            if entry.position in kept_positions:
                continue
            group_number, hook_number = entry.position
            del entry.group["hooks"][hook_number]
            if not entry.group["hooks"]:
                del hooks[event][group_number]
        if not hooks[event]:
            del hooks[event]
        if not hooks:
            del self.settings["hooks"]

    @classmethod
    def _hook(cls, start: Start) -> dict[str, object]:
        return {"type": "command", **start, "timeout": cls.timeout}

    @classmethod
    def _group(cls, matcher: str, start: Start) -> dict[str, object]:
        group: dict[str, object] = {}
        if matcher:
            group["matcher"] = matcher
        group["hooks"] = [cls._hook(start)]
        return group


def _start_of(entry: Entry) -> Start:
    return {key: entry.hook[key] for key in _START_KEYS if key in entry.hook}


def _one_for_each(matchers: list[str], entries: list[Entry]) -> list[Entry]:
    """The entries to keep, so that no tool call runs the hook twice."""
    kept = []
    for matcher in matchers:
        first = next((entry for entry in entries if entry.covers(matcher)), None)
        if first is None:
            continue
        if first.runs_on_every_tool:
            return [first]
        kept.append(first)
    return kept
