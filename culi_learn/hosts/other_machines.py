"""Settings may be synced between machines, so one line holds the commands of them all.

A command whose files are not here is another machine's, unless this home wrote it.
"""

import json
import os

from culi_learn.hosts.hook_commands import files_of, home_of, is_here, is_launcher
from culi_learn.hosts.moment import HookLine
from culi_learn.system import quick_json
from culi_learn.system.command_lines import Command
from culi_learn.system.home import Home, write_atomic

WRITTEN = "hook-commands.json"


class Written:
    """What this home last wanted in one settings file."""

    def __init__(self, home: Home, path: str) -> None:
        self._home = home
        self._path = path
        stored = quick_json.read(home.path(WRITTEN)).get(path, {})
        self.commands: list[Command] = stored.get("commands", [])
        self.guards: bool = stored.get("guards", False)

    def save(self) -> None:
        before = quick_json.read(self._home.path(WRITTEN))
        after = before | {self._path: {"commands": self.commands, "guards": self.guards}}
        if after != before:
            self._home.create()
            write_atomic(self._home.path(WRITTEN), json.dumps(after, indent=1).encode())


def merged(own: list[Command], found: list[Command], written: Written) -> list[Command]:
    """The commands that a line should have. Every machine comes to the same list."""
    commands = []
    for command in own:
        stand_ins = [other for other in found if _stands_in(other, command)]
        commands.append(next(iter(stand_ins), command))
    written_files = [files_of(command) for command in written.commands]
    for command in found:
        is_foreign = not is_here(command) and files_of(command) not in written_files
        if is_foreign and command not in commands:
            commands.append(command)
    return sorted(commands, key=lambda command: (is_launcher(command), command))


def does_the_same(command: Command, other: Command) -> bool:
    """On this machine."""
    if HookLine(command).host != HookLine(other).host:
        return False
    return files_of(command) == files_of(other) and home_of(command) == home_of(other)


def _stands_in(other: Command, own: Command) -> bool:
    """It differs only in naming another system's usual home, which here means ours."""
    names_a_users_folder = not os.path.isabs(other[-1])
    return other[:-1] == own[:-1] and names_a_users_folder and does_the_same(other, own)
