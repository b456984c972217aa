"""A folder of this user's alone, among the temporary files. `tempfile` is too slow for a hook."""

import os
import sys

from culi_learn.system.home import Home, plain_name


def for_notes(home: Home) -> str:
    """Where they go while the home cannot be written."""
    return path_for(f"culi-learn-{plain_name(home.root)[-150:]}")


def path_for(name: str) -> str:
    return os.path.join(os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp", name)


def is_private(folder: str) -> bool:
    """Another user could have made it first."""
    if sys.platform == "win32":  # each user has their own temporary files
        return True
    status = os.lstat(folder)
    return status.st_uid == os.getuid() and not status.st_mode & 0o077
