"""Find a program on the PATH, and never in the current folder, which may be anyone's repository.

`shutil.which` looks there first on Windows, and so does `subprocess` when it gets a bare name.
"""

import os
import sys

_WINDOWS_ENDINGS = (".exe", ".com", ".cmd", ".bat")


def find(name: str, folders: list[str] | None = None) -> str:
    """Its path, or "". A name with a folder is only checked."""
    if os.path.dirname(name):
        return _runnable(name)
    if folders is None:
        folders = os.get_exec_path()
    for folder in folders:
        folder = folder.strip('"')  # Windows allows them
        if name and os.path.isabs(folder):
            found = _runnable(os.path.join(folder, name))
            if found:
                return found
    return ""


def _runnable(path: str) -> str:
    files = [path]
    if sys.platform == "win32" and not path.lower().endswith(_WINDOWS_ENDINGS):
        # Not the bare name: npm keeps a script for Git Bash under it.
        files = [path + ending for ending in _WINDOWS_ENDINGS]
    for file in files:
        if os.path.isfile(file) and os.access(file, os.X_OK):
            return file
    return ""
