"""Install a JavaScript file of our own: a header, then `bridge.js`, then the host's part."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

import msgspec

from culi_learn.hosts import other_machines
from culi_learn.hosts.hook_commands import is_here
from culi_learn.hosts.host import Host
from culi_learn.hosts.installation import (
    Installation,
    Launch,
    SwitchedOff,
    hook_arguments,
    own_commands,
)
from culi_learn.hosts.settings_file import save_unless_read_only
from culi_learn.system import files
from culi_learn.system.command_lines import Command
from culi_learn.system.digest import digest
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home

_BRIDGE = Path(__file__).with_name("bridge.js")
_OPENING = "// culi-learn: `culi install` writes this file anew, and `culi uninstall` removes it.\n"
_HEADER = re.compile(r"^const CULI = (\{.*?\});\n", re.MULTILINE | re.DOTALL)


class _Header(msgspec.Struct):
    commands: list[Command] = []  # the first that is on this machine is run
    guards: bool = False
    marks: tuple[str, ...] = ()
    checksum: str = ""  # of the code below it


class PluginFile(Installation):
    source: Path  # the host's part
    events: tuple[str, ...]  # those that it sends

    def __init__(self, host: Host, path: str) -> None:
        super().__init__(host, path)
        self._old = files.read(path)
        self._new = self._old
        self._written: other_machines.Written | None = None
        text = (self._old or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")
        if text.strip() and _OPENING not in text:
            raise UsageError(
                f"{path} was left as it is: it is not our file. Rename it, then run this again."
            )
        self._header, self._code = _parsed(text)

    @property
    def commands(self) -> dict[str, str]:
        return {event: launch.text for launch in self.launches for event in self.events}

    @property
    def launches(self) -> list[Launch]:
        commands = self._header.commands
        if not commands:
            return []
        chosen = next(filter(is_here, commands), commands[-1])
        return [Launch(" ".join(chosen), commands, [*map(os.path.expanduser, chosen)])]

    @property
    def is_guarding(self) -> bool:
        return self._header.guards

    @property
    def is_changed(self) -> bool:
        return self._new != self._old

    @property
    def is_from_another_version(self) -> bool:
        if not self._header.commands:
            return False
        return self._header.checksum != digest(self._packaged_code().strip())

    def install(self, home: Home, *, guards: bool) -> None:
        written = other_machines.Written(home, self.path)
        another_machine_guards = self.is_guarding and not written.guards
        own = own_commands(hook_arguments(self.host, home), self.platform)
        commands = other_machines.merged(own, self._header.commands, written)
        written.commands = own
        written.guards = guards
        self._written = written
        self._render(commands, guards=guards or another_machine_guards)

    def set_guards(self, home: Home, *, guards: bool) -> None:
        if self._header.commands and guards != self.is_guarding:
            self._written = other_machines.Written(home, self.path)
            self._written.guards = guards
            self._render(self._header.commands, guards=guards)

    def uninstall(self) -> None:
        self._header = _Header()
        self._new = None

    def missing_events(self, *, guards: bool) -> list[str]:
        if guards and self._header.commands and not self.is_guarding:
            return ["guards"]
        return []

    def switched_off(self) -> SwitchedOff | None:
        if self._header.commands and self._header.checksum != digest(self._code.strip()):
            fix = f"Run `culi install --host {self.host.name}`."
            return SwitchedOff(f"{self.path} was edited or cut short", fix)
        return None

    def save(self) -> None:
        if self._written and self._new:
            self._written.save()
        if not self.is_changed:
            return
        to_paste = (self._new or b"").decode()
        save_unless_read_only(self.path, old=self._old, new=self._new, to_paste=to_paste)
        if self._new is None:
            with suppress(OSError):  # it holds other plugins
                os.rmdir(os.path.dirname(self.path))

    def _packaged_code(self) -> str:
        return "\n".join(part.read_text("utf-8") for part in (_BRIDGE, self.source))

    def _render(self, commands: list[Command], *, guards: bool) -> None:
        self._code = self._packaged_code()
        self._header = _Header(commands, guards, self.host.shell_marks, digest(self._code.strip()))
        header = json.dumps(msgspec.to_builtins(self._header))
        self._new = f"{_OPENING}const CULI = {header};\n\n{self._code}".encode()


def _parsed(text: str) -> tuple[_Header, str]:
    """A header that cannot be read counts as none, so that `install` mends the file."""
    found = _HEADER.search(text)
    if found is None:
        return _Header(), ""
    try:
        header = msgspec.convert(json.loads(found[1]), _Header)
    except (ValueError, msgspec.ValidationError):
        return _Header(), ""
    header.commands = [command for command in header.commands if command]
    return header, text[found.end() :]
