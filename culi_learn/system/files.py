"""The one way to replace a file that the person owns, or may edit by hand."""

import os
import stat
from contextlib import suppress
from pathlib import Path

from culi_learn.system.errors import CuliError
from culi_learn.system.home import write_atomic

# Modes for a new file. The umask narrows them.
PRIVATE = 0o600
ORDINARY = 0o666


def read(path: str | Path) -> bytes | None:
    """A file's content, or None when there is no such file."""
    try:
        return Path(path).read_bytes()
    except FileNotFoundError:
        return None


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
        os.unlink(path)
        _sync_folder(Path(path).parent)
        return
    target = Path(os.path.realpath(path))
    if old is None:
        target.parent.mkdir(parents=True, exist_ok=True)
        write_atomic(str(target), new, new_file_mode, durable=True)
    else:
        mode = stat.S_IMODE(target.stat().st_mode)
        write_atomic(str(target), new, mode, durable=True)
        target.chmod(mode)  # the umask may have narrowed it
    _sync_folder(target.parent)


def _sync_folder(folder: Path) -> None:
    """A new name is on the disk only once its folder is."""
    with suppress(OSError):  # Windows and some network file systems cannot sync a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
