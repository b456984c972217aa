"""Where our hooks are installed, across hosts and profiles."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from culi_learn.hosts import registry
from culi_learn.hosts.host import Host
from culi_learn.hosts.installation import Installation, ReadOnly
from culi_learn.store.database import Database
from culi_learn.system import quick_json
from culi_learn.system.errors import CuliError
from culi_learn.system.home import Home, write_atomic
from culi_learn.system.named_home import INSTALLED


def known_paths(home: Home, hosts: Iterable[Host]) -> dict[str, Host]:
    """The hosts' files that name us: in this environment, or installed into earlier."""
    hosts = list(hosts)
    recorded = recorded_paths(home, hosts)
    paths = {host.installation_path: host for host in hosts} | recorded
    known = {}
    for path, host in paths.items():
        try:
            if _names_us(path):
                known[path] = host
        except OSError:
            if path in recorded:
                known[path] = host
    return known


def recorded_paths(home: Home, hosts: Iterable[Host]) -> dict[str, Host]:
    """The files that this home was installed into, whatever has become of them."""
    by_name = {host.name: host for host in hosts}
    return {path: by_name[name] for path, name in _recorded(home).items() if name in by_name}


def has_guards(db: Database) -> bool:
    """A team's can come with any pull, when no command runs that could add their hook."""
    return db.checks.has_active_guard() or bool(db.teams.joined())


def sync_guard_hooks(home: Home, db: Database) -> None:
    """Add or remove the guards' hooks wherever we are installed.

    A file that cannot be changed is passed over; `hook_health.problems` then names it.
    """
    for path, host in known_paths(home, registry.hosts()).items():
        try:
            installation = host.installation(path)
            installation.set_guards(home, guards=has_guards(db))
            save(home, [installation])
        except (CuliError, OSError):
            continue


def switched_off_warnings(installations: list[Installation]) -> list[str]:
    warnings = []
    for installation in installations:
        off = installation.switched_off()
        if off:
            warnings.append(f"{installation.host.title}: {off.cause}. {off.fix}")
    return warnings


def save(home: Home, installations: list[Installation]) -> None:
    for installation in installations:
        try:
            installation.save()
        except ReadOnly:
            _record(home, installation)  # so that `status` tells until the entries are pasted
            raise
        if installation.commands:
            _record(home, installation)
        else:
            forget(home, installation.path)


def forget(home: Home, path: str) -> None:
    record = _recorded(home)
    record.pop(path, None)
    _write_record(home, record)


def _record(home: Home, installation: Installation) -> None:
    _write_record(home, _recorded(home) | {installation.path: installation.host.name})


def _write_record(home: Home, record: dict[str, str]) -> None:
    if record != _recorded(home):
        home.create()
        write_atomic(home.path(INSTALLED), json.dumps(record, indent=1).encode())


def is_installed(home: Home) -> bool:
    return bool(_recorded(home))


def _recorded(home: Home) -> dict[str, str]:
    return quick_json.read(home.path(INSTALLED))


def _names_us(path: str) -> bool:
    """As `culi-hook`, or as the plugin `culi-learn`."""
    if not os.path.isfile(path):
        return False
    data = Path(path).read_bytes().replace(b"\0", b"")  # PowerShell may have saved it as UTF-16
    return b"culi-" in data.lower()
