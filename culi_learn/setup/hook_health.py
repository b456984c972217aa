"""Why hooks that were installed would not work. This only reads files, and starts no process."""

import os

from culi_learn.hosts import registry
from culi_learn.hosts.hook_commands import files_of, home_of, is_here, is_launcher
from culi_learn.hosts.installation import Installation, Launch, SwitchedOff
from culi_learn.setup import wiring
from culi_learn.setup.check import Check
from culi_learn.store.database import Database
from culi_learn.system import executables, files, paths
from culi_learn.system.command_lines import SH, Command, shell_on
from culi_learn.system.errors import CuliError
from culi_learn.system.home import Home
from culi_learn.system.launchers import has_its_python
from culi_learn.system.markers import HOOK_PROGRAM


def problems(home: Home, db: Database) -> list[Check]:
    installations, found = read_all(home)
    for installation in installations:
        problem = problem_of(home, db, installation)
        if problem:
            found.append(problem)
    return found


def read_all(home: Home) -> tuple[list[Installation], list[Check]]:
    """The files that have our hooks or should, and a failed check for each unreadable one."""
    recorded = wiring.recorded_paths(home, registry.hosts())
    installations = []
    unreadable = []
    for path, host in (wiring.known_paths(home, registry.hosts()) | recorded).items():
        if not os.path.isdir(os.path.dirname(path)):
            continue  # the whole profile was removed
        try:
            installation = host.installation(path)
        except (CuliError, OSError) as error:
            unreadable.append(Check(host.title, "its settings cannot be read", str(error)))
            continue
        if installation.commands or installation.has_plugin or path in recorded:
            installations.append(installation)
    return installations, unreadable


def where_guards_act(home: Home, *, on_files: bool) -> tuple[list[str], list[Check]]:
    """The hosts in which a guard would act, as their files now stand, and why not in the others."""
    installations, found = read_all(home)
    hosts = []
    for installation in installations:
        cause = _no_hooks(installation) or _missing_for_guards(installation, on_files=on_files)
        problem = _first_problem(home, installation, cause, installation.guards_switched_off())
        if problem:
            found.append(problem)
        else:
            hosts.append(installation.host.title)
    return list(dict.fromkeys(hosts)), found


def problem_of(home: Home, db: Database, installation: Installation) -> Check | None:
    cause = _no_hooks(installation) or _missing_hooks(db, installation)
    return _first_problem(home, installation, cause, installation.switched_off())


def _first_problem(
    home: Home, installation: Installation, cause: str, off: SwitchedOff | None
) -> Check | None:
    title = installation.host.title
    for launch in launches_of(installation):
        cause = cause or _broken_launch(home, launch)
    if cause:
        return Check(title, cause, install_again(installation))
    if off:
        return Check(title, off.cause, off.fix)
    return None


def install_again(installation: Installation) -> str:
    command = f"`culi install --host {installation.host.name}`"
    if files.is_read_only(installation.path):
        return f"The file is read-only. Run {command} for the entries to paste."
    return f"Run {command}."


def is_this_home(home: Home, folder: str) -> bool:
    return paths.is_same(paths.real_unless_shared(folder), paths.real_unless_shared(home.root))


def launches_of(installation: Installation) -> list[Launch]:
    """A plugin runs the program that is on the PATH."""
    return installation.launches or [Launch(HOOK_PROGRAM, [[HOOK_PROGRAM]], [HOOK_PROGRAM])]


def has_launcher(launch: Launch) -> bool:
    return any(is_launcher(command) and _can_start(command) for command in launch.commands)


def _no_hooks(installation: Installation) -> str:
    if not installation.commands and not installation.has_plugin:
        return f"{installation.path} has none of our hooks"
    return ""


def _missing_hooks(db: Database, installation: Installation) -> str:
    guards = wiring.has_guards(db)
    missing = installation.missing_events(guards=guards)
    if missing:
        return f"{installation.path} has no hook for {', '.join(missing)}"
    if not guards:
        return ""
    active = [guard for guard in db.checks.guards() if guard.status == "active"]
    return _missing_for_guards(installation, on_files=any(guard.check.path for guard in active))


def _missing_for_guards(installation: Installation, *, on_files: bool) -> str:
    if installation.is_guarding:
        return ""
    missing = set(installation.missing_events(guards=True))
    missing -= set(installation.missing_events(guards=False))
    if missing or not installation.commands:
        return f"{installation.path} has no hook before the tools that run commands"
    if on_files:
        return f"{installation.path} has no hook before the tools that write files"
    if shell_on(installation.platform) is not SH:  # the first release's hook misses PowerShell
        return f"{installation.path} has no hook before some tools that run commands"
    return ""


def _broken_launch(home: Home, launch: Launch) -> str:
    if not launch.argv:
        return "its hook does not run, since it was written for another system"
    startable = [command for command in launch.commands if _can_start(command)]
    if not startable:
        return "its hook does not run, since its program or its Python is not there"
    used_home = home_of(startable[0])
    is_overruled = bool(os.environ.get("CULI_HOME"))
    if used_home and not is_this_home(home, used_home) and not is_overruled:
        return f"its hook uses another home, {used_home}"
    return ""


def _can_start(command: Command) -> bool:
    if not is_launcher(command):
        return is_here(command)
    program = executables.find(files_of(command)[0])
    return bool(program) and has_its_python(program)
