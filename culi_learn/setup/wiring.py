"""Where our hooks are installed, across hosts and profiles."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from culi_learn.hosts import registry
from culi_learn.hosts.host import Host
from culi_learn.hosts.installation import Installation
from culi_learn.store.database import Database
from culi_learn.system import quick_json
from culi_learn.system.home import Home, write_atomic

_RECORD = "installed.json"  # file -> host, since a profile can be anywhere


def known_paths(home: Home, hosts: Iterable[Host]) -> dict[str, Host]:
    """The hosts' files that name us: in this environment, or installed into earlier."""
    by_name = {host.name: host for host in hosts}
    paths = {host.installation_path: host for host in by_name.values()}
    for path, name in _recorded(home).items():
        if name in by_name:
            paths[path] = by_name[name]
    return {path: host for path, host in paths.items() if _names_us(path)}


def has_guards(db: Database) -> bool:
    return db.guards.any_active()


def sync_guard_hooks(home: Home, db: Database) -> list[Installation]:
    """Add or remove the pre-tool hook wherever we are installed. Returns where it now is."""
    guarding = []
    for path, host in known_paths(home, registry.hosts()).items():
        installation = host.installation(path)
        installation.set_guards(home, guards=has_guards(db))
        save(home, [installation])
        if installation.is_guarding:
            guarding.append(installation)
    return guarding


def switched_off_warnings(installations: list[Installation]) -> list[str]:
    warnings = []
    for installation in installations:
        off = installation.switched_off()
        if off:
            warnings.append(f"{installation.host.title}: {off.cause}. {off.fix}")
    return warnings


def save(home: Home, installations: list[Installation]) -> None:
    before = _recorded(home)
    record = dict(before)
    for installation in installations:
        installation.save()
        if installation.commands:
            record[installation.path] = installation.host.name
        else:
            record.pop(installation.path, None)
    if record != before:
        home.create()
        write_atomic(home.path(_RECORD), json.dumps(record, indent=1).encode())


def is_installed(home: Home) -> bool:
    return bool(_recorded(home))


def _recorded(home: Home) -> dict[str, str]:
    return quick_json.read(home.path(_RECORD))


def _names_us(path: str) -> bool:
    """As `culi-hook`, or as the plugin `culi-learn`."""
    return os.path.isfile(path) and b"culi-" in Path(path).read_bytes()
