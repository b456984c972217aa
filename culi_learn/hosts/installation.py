"""The file that makes a host run our hook: its settings, or a plugin of our own."""

import os
import shlex
import shutil
import sys
import sysconfig
from abc import ABC, abstractmethod
from dataclasses import dataclass

from culi_learn.hosts.host import Host
from culi_learn.system.errors import CuliError
from culi_learn.system.home import Home
from culi_learn.system.markers import HOOK_PROGRAM


@dataclass(frozen=True)
class SwitchedOff:
    """Why a host would silently skip hooks that are installed."""

    cause: str
    fix: str


class Installation(ABC):
    """Reading raises `UsageError` if the file cannot be edited. Only `save` writes.

    `guards` says whether any guard is on. Until one is, no hook runs before a tool.
    """

    file_name: str  # below the host's config folder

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
        """Whether our hook runs before a tool."""

    @property
    @abstractmethod
    def is_changed(self) -> bool:
        """Whether it differs from the file as it was read."""

    @abstractmethod
    def install(self, home: Home, *, guards: bool) -> None:
        """Doing this twice changes nothing."""

    @abstractmethod
    def set_guards(self, home: Home, *, guards: bool) -> None:
        """Add or remove the hook before a tool, if we are installed here."""

    @abstractmethod
    def uninstall(self) -> None:
        """Leave all that is not ours as it was."""

    @abstractmethod
    def missing_events(self, *, guards: bool) -> list[str]:
        """The events on which our hook should run, and does not."""

    @abstractmethod
    def save(self) -> None: ...

    def switched_off(self) -> SwitchedOff | None:
        return None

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
    program = shutil.which(HOOK_PROGRAM, path=os.pathsep.join(beside_us))
    if not program:
        raise CuliError("`culi-hook` is not beside `culi`. Install the package again.")
    return [program, "--host", host.name, "--home", home.root]


def shell_line(arguments: list[str]) -> str:
    """The ending keeps a hook whose package was removed from blocking the agent.

    Codex ties the user's approval to this text, so it must stay the same across upgrades.
    """
    return shlex.join(arguments) + " 2>/dev/null || true"
