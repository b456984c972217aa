"""The commands that start our hook: its launcher, or Python with its script.

A plugin's hook imports this, so it stays light.
"""

import os

from culi_learn.hosts.moment import HookLine
from culi_learn.system.command_lines import Command, program_name
from culi_learn.system.markers import HOOK_PROGRAM, HOOK_SCRIPT
from culi_learn.system.named_home import home_meant_by

SCRIPT_FLAGS = ["-I", "-S"]


def is_launcher(command: Command) -> bool:
    return program_name(command[0]) == HOOK_PROGRAM


def is_script(command: Command) -> bool:
    return command[1:3] == SCRIPT_FLAGS and "".join(command[3:4]).endswith(HOOK_SCRIPT)


def are_ours(commands: list[Command]) -> bool:
    """Whether a line starts with our hook, and does not merely mention it."""
    for command in commands:
        if not is_script(command):
            return is_launcher(command)
    return False


def files_of(command: Command) -> list[str]:
    """What it needs on this machine's disk."""
    paths = [command[0]]
    if is_script(command):
        paths.append(command[3])
    return [os.path.normcase(os.path.expanduser(os.path.expandvars(path))) for path in paths]


def is_here(command: Command) -> bool:
    return all(os.path.isfile(file) for file in files_of(command))


def home_of(command: Command) -> str:
    """The home that it would use here, or "" if it names none."""
    named = HookLine(command).home
    if not named:
        return ""
    return os.path.normcase(os.path.abspath(home_meant_by(os.path.expandvars(named)) or named))
