"""Install into JSON settings with nested hooks, which also hold the user's own."""

import copy
import json
import re
from dataclasses import dataclass
from typing import Any

from culi_learn.hosts.host import Host
from culi_learn.hosts.installation import Installation, SwitchedOff, hook_arguments, shell_line
from culi_learn.hosts.nested_entries import Entry, our_entries
from culi_learn.system import files
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from culi_learn.system.markers import HOOK_PROGRAM

_BYTE_ORDER_MARK = "\ufeff"


@dataclass(frozen=True)
class On:
    """When the hook runs. An event may be listed once for each of several matchers."""

    event: str
    matcher: str = ""  # the tools; empty for all


class NestedSettings(Installation):
    hooks: tuple[On, ...]
    guard_hooks: tuple[On, ...]
    timeout: int  # in the host's unit
    # The repository's hooks/ folder has the same entries, in this file and with these arguments.
    shipped_file: str
    shipped_arguments: tuple[str, ...] = ()

    def __init__(self, host: Host, path: str) -> None:
        super().__init__(host, path)
        self._data = files.read(path)
        self._text = self._decode()
        self.settings = self._parse()
        self._original = copy.deepcopy(self.settings)

    @property
    def commands(self) -> dict[str, str]:
        commands = {}
        for event in self.settings.get("hooks", {}):
            for entry in self.entries(event):
                commands[event] = entry.hook["command"]
        return commands

    @property
    def is_guarding(self) -> bool:
        return all(self._runs(on) for on in self.guard_hooks)

    @property
    def is_changed(self) -> bool:
        return self.settings != self._original

    def entries(self, event: str) -> list[Entry]:
        return our_entries(self.settings.get("hooks", {}).get(event))

    def install(self, home: Home, *, guards: bool) -> None:
        wanted = list(self.hooks)
        if guards:
            wanted += self.guard_hooks
        self._register(wanted, shell_line(hook_arguments(self.host, home)))

    def set_guards(self, home: Home, *, guards: bool) -> None:
        # A line that is there already may have been approved, or edited by the user.
        command = next(iter(self.commands.values()), "")
        if not command:
            command = shell_line(hook_arguments(self.host, home))
        self._register(self._due(guards=guards), command)

    def uninstall(self) -> None:
        for event in self.commands:
            self._remove(event)

    def missing_events(self, *, guards: bool) -> list[str]:
        return sorted({on.event for on in self._due(guards=guards) if not self._runs(on)})

    def switched_off(self) -> SwitchedOff | None:
        if self.settings.get("disableAllHooks"):
            fix = f"Remove `disableAllHooks` from {self.path}."
            return SwitchedOff("all hooks are switched off", fix)
        return None

    def save(self) -> None:
        if not self.is_changed:
            return
        data = self._in_its_style().encode(errors="backslashreplace")
        files.replace(self.path, old=self._data, new=data)

    @classmethod
    def shipped_text(cls, host: Host) -> str:
        command = shell_line([HOOK_PROGRAM, "--host", host.name, *cls.shipped_arguments])
        hooks: dict[str, list[object]] = {}
        for on in cls.hooks:
            hooks.setdefault(on.event, []).append(cls._group(on.matcher, command))
        return json.dumps({"hooks": hooks}, indent=2) + "\n"

    def _decode(self) -> str:
        try:
            return (self._data or b"").decode()
        except UnicodeDecodeError:
            raise self._refusal("it is not UTF-8 text") from None

    def _parse(self) -> dict[str, Any]:
        try:
            settings = json.loads(self._text.lstrip(_BYTE_ORDER_MARK).strip() or "{}")
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"it is not plain JSON ({error})") from None
        if not isinstance(settings, dict) or not isinstance(settings.get("hooks", {}), dict):
            raise self._refusal("it must be an object, and so must its `hooks`")
        return settings

    def _in_its_style(self) -> str:
        """The settings, with the file's indentation, ends and line ends."""
        indent = "  "
        first_indented = re.search(r"\n([ \t]+)", self._text)
        if first_indented:
            indent = first_indented[1]
        text = json.dumps(self.settings, indent=indent, ensure_ascii=False)
        if self._text.startswith(_BYTE_ORDER_MARK):
            text = _BYTE_ORDER_MARK + text
        if not self._text.endswith("}"):
            text += "\n"
        if "\r\n" in self._text:
            text = text.replace("\n", "\r\n")
        return text

    def _due(self, *, guards: bool) -> list[On]:
        """What this file should have. Beside a plugin, that is the guards' hook alone."""
        is_installed = any(self.entries(on.event) for on in self.hooks)
        due: list[On] = []
        if is_installed:
            due += self.hooks
        if guards and (is_installed or self.has_plugin):
            due += self.guard_hooks
        return due

    def _runs(self, on: On) -> bool:
        return any(entry.covers(on.matcher) for entry in self.entries(on.event))

    def _register(self, wanted: list[On], command: str) -> None:
        """Leave our hooks on exactly these events and matchers."""
        matchers: dict[str, list[str]] = {}
        for on in wanted:
            matchers.setdefault(on.event, []).append(on.matcher)
        for event in self.commands:
            if event not in matchers:
                self._remove(event)
        for event in matchers:
            self._register_event(event, matchers[event], command)

    def _register_event(self, event: str, matchers: list[str], command: str) -> None:
        """Codex knows an approved hook by its position, so an entry of ours is updated where it
        stands, and a new one goes last."""
        if not isinstance(self._groups(event), list):
            raise self._refusal(f"`hooks.{event}` must be a list")
        entries = self.entries(event)
        kept = _one_for_each(matchers, entries)
        for entry in kept:
            entry.hook.update(self._hook(command))
        if entries:
            self._remove(event, keeping=kept)
        for matcher in matchers:
            if not self._runs(On(event, matcher)):
                self._groups(event).append(self._group(matcher, command))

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
    def _hook(cls, command: str) -> dict[str, object]:
        return {"type": "command", "command": command, "timeout": cls.timeout}

    @classmethod
    def _group(cls, matcher: str, command: str) -> dict[str, object]:
        group: dict[str, object] = {}
        if matcher:
            group["matcher"] = matcher
        group["hooks"] = [cls._hook(command)]
        return group

    def _refusal(self, cause: str) -> UsageError:
        return UsageError(f"{self.path} was left as it is: {cause}. Mend it, then run this again.")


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
