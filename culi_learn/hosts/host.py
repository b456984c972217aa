"""A host is a folder in this package, and a line in `registry.py`. The folder holds:

    __init__.py   TITLE, ALIASES, PROGRAMS, SHELL_MARKS and config_folder()
    hook.py       HOOK, a subclass of `moment.Hook`: payloads to moments, and replies to JSON
    install.py    INSTALLATION, a subclass of `installation.Installation`: how the hook gets run
    files.py      FILES, a subclass of `files.Files`: instructions, memory, rules and skills
    sessions.py   SESSIONS, a `transcripts.source.Sessions`: what was said and done

The first two run inside the agent's session, so they import only cheap modules of the standard
library. Each part is imported when it is first used.
"""

from __future__ import annotations

import os
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, cast

from culi_learn.system import executables

if TYPE_CHECKING:
    from culi_learn.hosts.files import Files
    from culi_learn.hosts.installation import Installation
    from culi_learn.hosts.moment import Hook
    from culi_learn.transcripts.source import Sessions


@dataclass(frozen=True)
class Host:
    """Get one from the registry."""

    name: str  # as in `--host`, in JSON and in the database

    @property
    def title(self) -> str:
        """Its name for people."""
        return str(self._package.TITLE)

    @property
    def aliases(self) -> tuple[str, ...]:
        """Its other spellings in `--host` and `--target`."""
        return tuple(self._package.ALIASES)

    @property
    def shell_marks(self) -> tuple[str, ...]:
        """The variables that it sets for the commands that its agent runs."""
        return tuple(self._package.SHELL_MARKS)

    @property
    def config_folder(self) -> str:
        """The user's profile, in this environment."""
        return str(self._package.config_folder())

    @property
    def is_on_this_machine(self) -> bool:
        """By its profile, or by a program whose name can be no other's."""
        has_a_program = any(map(executables.find, self._package.PROGRAMS))
        return has_a_program or os.path.isdir(self.config_folder)

    @property
    def hook(self) -> Hook:
        return cast("Hook", self._part("hook").HOOK(self.name))

    @property
    def sessions(self) -> Sessions:
        return cast("Sessions", self._part("sessions").SESSIONS)

    @property
    def files(self) -> Files:
        return cast("Files", self._part("files").FILES(self))

    @property
    def installation_class(self) -> type[Installation]:
        return cast("type[Installation]", self._part("install").INSTALLATION)

    @property
    def installation_path(self) -> str:
        """The file that makes it run our hook, in this environment."""
        return os.path.join(self.config_folder, self.installation_class.file_name)

    def installation(self, path: str = "") -> Installation:
        """Read that file, or the same file of another profile."""
        return self.installation_class(self, path or self.installation_path)

    @property
    def _package(self) -> ModuleType:
        return import_module(f"culi_learn.hosts.{self.name}")

    def _part(self, name: str) -> ModuleType:
        return import_module(f"culi_learn.hosts.{self.name}.{name}")
