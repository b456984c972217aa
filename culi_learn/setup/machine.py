"""What the database needs of this machine: a recent SQLite, and a local file system."""

import sqlite3
import tempfile
from pathlib import Path

from culi_learn.setup.check import Check
from culi_learn.store import abilities
from culi_learn.store.connection import OLDEST_SQLITE
from culi_learn.system.home import Home
from culi_learn.system.mounts import network_file_system

_MOVE_FIX = "Set CULI_HOME to a writable folder on a local disk, then run `culi install`."


def sqlite_check() -> Check:
    fix = "Install culi-learn with a Python that has SQLite 3.35 or later, with FTS5 and JSON."
    version = sqlite3.sqlite_version
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        return Check("SQLite", f"{version} is too old", fix)
    feature = abilities.missing_feature()
    if feature:
        return Check("SQLite", f"{version} was built without {feature}", fix)
    return Check("SQLite", f"{version}, with FTS5 and JSON")


def file_system_check(home: Home) -> Check:
    folder = Path(home.root).resolve()
    while not folder.exists():  # before the first run, there is only the place for a home
        folder = folder.parent
    # SQLite turns WAL on there without complaint, but two machines then share no memory or locks.
    kind = network_file_system(folder)
    if kind:
        detail = f"{home.root} is on a network file system ({kind}), where WAL is not safe"
        return Check("file system", detail, _MOVE_FIX)
    try:
        with tempfile.TemporaryDirectory(dir=folder, prefix=".culi-doctor-") as scratch:
            can_use_wal = abilities.can_use_wal(str(Path(scratch, "probe.db")))
    except (OSError, sqlite3.Error) as error:
        return Check("file system", f"no database can be made in {folder}: {error}", _MOVE_FIX)
    if not can_use_wal:
        return Check("file system", f"SQLite cannot use WAL in {folder}", _MOVE_FIX)
    return Check("file system", "local, and WAL works")
