"""The one way to replace a file that the person owns, or may edit by hand."""

import os
import shutil
import stat
import sys
from contextlib import suppress
from pathlib import Path

from culi_learn.system.errors import CuliError
from culi_learn.system.home import patiently, remove, sync, write_atomic

# Modes for a new file. The umask narrows them.
PRIVATE = 0o600
ORDINARY = 0o666


def read(path: str | Path) -> bytes | None:
    """A file's content, or None when there is no such file."""
    try:
        return Path(path).read_bytes()
    except FileNotFoundError:
        return None


def is_read_only(path: str | Path) -> bool:
    """By its mode too, which is the person's wish even where we could write."""
    try:
        return not (os.stat(path).st_mode & stat.S_IWUSR and os.access(path, os.W_OK))
    except OSError:
        return False


def replace(
    path: str | Path, *, old: bytes | None, new: bytes | None, new_file_mode: int = PRIVATE
) -> None:
    """Put `new` in the place of `old`, in one step that survives a crash. None means no file.

    A file that no longer holds `old` is refused. It keeps its mode, and a link stays a link.
    Removing a link leaves the file that it leads to.
    """
    if new == old:
        return
    if read(path) != old:
        raise CuliError(f"{path} changed meanwhile and was left alone. Run this again.")
    if new is None:
        remove(path)
        _sync_folder(Path(path).parent)
        return
    target = Path(os.path.realpath(path))
    if old is None:
        target.parent.mkdir(parents=True, exist_ok=True)
        write_atomic(str(target), new, new_file_mode, durable=True)
    else:
        _write_over(target, new)
    _sync_folder(target.parent)


def remove_tree(folder: str | Path) -> None:
    patiently(lambda: shutil.rmtree(folder))


def _write_over(target: Path, new: bytes) -> None:
    mode = stat.S_IMODE(target.stat().st_mode)
    if sys.platform == "win32":  # which replaces no file that is read-only
        target.chmod(mode | stat.S_IWRITE)
        try:
            write_atomic(str(target), new, durable=True)
        finally:
            target.chmod(mode)
    else:
        write_atomic(str(target), new, mode, durable=True)
        target.chmod(mode)  # the umask may have narrowed it


def _sync_folder(folder: Path) -> None:
    """A new name is on the disk only once its folder is."""
    with suppress(OSError):  # Windows and some network file systems cannot sync a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            sync(descriptor)
        finally:
            os.close(descriptor)
