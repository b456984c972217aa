"""Our hooks in the hosts' settings."""

import json
import os
import shutil
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from culi_learn.hosts import hook_entries
from culi_learn.hosts.folders import HOST_NAMES, config_folder
from culi_learn.hosts.hook_entries import EVENTS, GUARD_EVENTS
from culi_learn.hosts.registration import SettingsFile
from culi_learn.store.database import Database
from culi_learn.system import quick_json
from culi_learn.system.errors import CuliError
from culi_learn.system.home import Home, write_atomic

_RECORD = "installed.json"  # settings file -> host, since a profile can be anywhere


def hosts_found() -> list[str]:
    return [host for host in HOST_NAMES if shutil.which(host) or os.path.isdir(config_folder(host))]


def known_paths(home: Home, hosts: Iterable[str]) -> dict[str, str]:
    """The hosts' files that name us: in this environment, or installed into earlier."""
    present = {hook_entries.settings_file(host): host for host in hosts}
    paths = present | {path: h for path, h in _recorded(home).items() if h in present.values()}
    return {
        p: h for p, h in paths.items() if os.path.isfile(p) and b"culi-" in Path(p).read_bytes()
    }


def has_guards(db: Database) -> bool:
    return db.guards.any_active()


def wanted_events(file: SettingsFile, db: Database, *, install: bool = False) -> dict[str, str]:
    """No pre-tool hook is registered until a guard exists."""
    installed = install or not EVENTS[file.host].keys().isdisjoint(file.commands)
    guarded = (installed or file.has_plugin) and has_guards(db)
    return (EVENTS[file.host] if installed else {}) | (GUARD_EVENTS[file.host] if guarded else {})


def sync_guard_hooks(home: Home, db: Database) -> list[SettingsFile]:
    """Add or remove the pre-tool hook wherever we are installed. Returns the files that have it."""
    guarded = []
    for path, host in known_paths(home, HOST_NAMES).items():
        file = SettingsFile(host, path)
        line = next(iter(file.commands.values()), "") or command(home, host)
        file.register(wanted_events(file, db), line)
        save(home, [file])
        guarded += [file] if GUARD_EVENTS[host].keys() <= file.commands.keys() else []
    return guarded


def command(home: Home, host: str) -> str:
    """The home is named, so that the hook need not import a library to find it."""
    beside_us = (sysconfig.get_path("scripts"), os.path.dirname(os.path.abspath(sys.argv[0])))
    program = shutil.which(hook_entries.PROGRAM, path=os.pathsep.join(beside_us))
    if not program:
        raise CuliError("`culi-hook` is not beside `culi`. Install the package again.")
    return hook_entries.shell_line(program, host, "--home", home.root)


def save(home: Home, files: list[SettingsFile]) -> None:
    before = _recorded(home)
    record = before | {file.path: file.host for file in files if file.commands}
    for file in files:
        file.save()
        if not file.commands:
            record.pop(file.path, None)
    if record != before:
        home.create()
        write_atomic(home.path(_RECORD), json.dumps(record, indent=1).encode())


def is_installed(home: Home) -> bool:
    return bool(_recorded(home))


def _recorded(home: Home) -> dict[str, str]:
    return quick_json.read(home.path(_RECORD))
