"""The file that makes a host run our hook: its settings, or a plugin of our own."""

import os
import sys
import sysconfig
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from culi_learn.hosts.hook_commands import SCRIPT_FLAGS
from culi_learn.hosts.host import Host
from culi_learn.system.command_lines import (
    SH,
    THIS_PLATFORM,
    Command,
    from_home,
    program_file,
    shell_of,
    shell_on,
)
from culi_learn.system.errors import CuliError
from culi_learn.system.home import Home
from culi_learn.system.markers import HOOK_PROGRAM, HOOK_SCRIPT

_PACKAGE_PARENT = Path(__file__).absolute().parents[2]


@dataclass(frozen=True)
class SwitchedOff:
    """Why a host would silently skip hooks that are installed."""

    cause: str
    fix: str


@dataclass(frozen=True)
class Launch:
    """One way in which a host's file starts our hook."""

    text: str
    commands: list[Command]  # tried in turn
    argv: list[str]  # what the host would run; empty if it was written for another system


class ReadOnly(CuliError):
    """The host's file cannot be written, so the person must change it at its source."""

    def __init__(self, path: str, to_paste: str) -> None:
        super().__init__(f"{path} is read-only, and was left as it is.")
        self.to_paste = to_paste  # our entries, as the file should have them


class Installation(ABC):
    """Reading raises `UsageError` if the file cannot be edited. Only `save` writes, and
    it may raise `ReadOnly`.

    `guards` says whether any guard is on. Until one is, a tool call runs one hook, not two.
    """

    file_name: str  # below the host's config folder
    platform = THIS_PLATFORM
    after_removal = ""  # what the person should know, if other hosts keep our hooks

    def __init__(self, host: Host, path: str) -> None:
        self.host = host
        self.path = path

    @property
    @abstractmethod
    def commands(self) -> dict[str, str]:
        """Our shell line for each event that has one."""

    @property
    @abstractmethod
    def is_guarding(self) -> bool:
        """Whether our hook runs before each tool that runs a shell line or writes a file."""

    @property
    @abstractmethod
    def is_changed(self) -> bool:
        """Whether it differs from the file as it was read."""

    @abstractmethod
    def install(self, home: Home, *, guards: bool) -> None:
        """Doing this twice changes nothing."""

    @abstractmethod
    def set_guards(self, home: Home, *, guards: bool) -> None:
        """Add or remove the hooks that only guards need, if we are installed here."""

    @abstractmethod
    def uninstall(self) -> None:
        """Leave all that is not ours as it was."""

    @abstractmethod
    def missing_events(self, *, guards: bool) -> list[str]:
        """The events on which even the first release ran our hook, and it does not run."""

    @abstractmethod
    def save(self) -> None: ...

    @property
    def launches(self) -> list[Launch]:
        return [self._launch_of(line) for line in dict.fromkeys(self.commands.values())]

    def _launch_of(self, line: str) -> Launch:
        shell = shell_of(line)
        argv = []
        if shell is shell_on(self.platform):
            argv = shell.argv(line)
        return Launch(line, shell.commands(line), argv)

    @property
    def lacks_moments(self) -> bool:
        """Whether it misses tool calls that `install` would add."""
        return False

    @property
    def is_from_another_version(self) -> bool:
        """Whether it holds code of ours that differs from this package's."""
        return False

    def switched_off(self) -> SwitchedOff | None:
        return None

    def guards_switched_off(self) -> SwitchedOff | None:
        return self.switched_off()

    @property
    def has_plugin(self) -> bool:
        """Whether the host's own plugin manager runs our hook. We cannot remove that."""
        return False

    @property
    def plugin_removal(self) -> str:
        """How the user can."""
        return f"Remove it in {self.host.title}."


def hook_arguments(host: Host, home: Home) -> list[str]:
    """What a host should run. The home is named, since the host's environment may lack it."""
    beside_us = (sysconfig.get_path("scripts"), os.path.dirname(os.path.abspath(sys.argv[0])))
    for folder in beside_us:
        # Not `shutil.which`, which on Windows looks in the current folder first.
        program = os.path.join(folder, program_file(HOOK_PROGRAM, THIS_PLATFORM))
        if os.path.isfile(program):
            return [program, "--host", host.name, "--home", home.root]
    raise CuliError("`culi-hook` is not beside `culi`. Install the package again.")


def shell_line(arguments: list[str]) -> str:
    """The first release's line. Codex ties the user's approval to this text, so it must stay."""
    return SH.line([arguments])


def own_commands(arguments: list[str], platform: str) -> list[Command]:
    """First the hook without the launcher and `site`, which take longer than its work. The
    launcher still serves when an upgrade has moved the package."""
    launcher = [from_home(word) for word in arguments]
    if shell_on(platform) is not SH:
        return [launcher]  # PowerShell would not go on to it when only the script is gone
    script = from_home((_PACKAGE_PARENT / HOOK_SCRIPT).as_posix())
    return [[from_home(sys.executable), *SCRIPT_FLAGS, script, *launcher[1:]], launcher]


def quick_line(arguments: list[str], platform: str = THIS_PLATFORM) -> str:
    """The line for that system's shell. It blocks nothing once the package is gone."""
    return shell_on(platform).line(own_commands(arguments, platform))
