"""Comparing paths by each system's rules. Hooks use this.

A path is stored and shown as it was spelled, and compared by its `key`. One with a drive or a share
follows the rules of Windows on every system, since transcripts travel.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

LINUX = "linux"
MACOS = "darwin"
WINDOWS = "win32"
SYSTEM: str = sys.platform  # whose rules hold

_MACOS_LINKS = ("/tmp/", "/var/", "/etc/")  # each leads into /private
_MACOS_DATA = "/system/volumes/data/"  # a second way to /Users, which no link shows


def is_windows(path: str) -> bool:
    """Whether it is read by the rules of Windows."""
    return SYSTEM == WINDOWS or path.startswith("\\\\") or _has_drive(path)


def is_full(path: str) -> bool:
    """Whether it needs no working folder, here or on the system that it came from."""
    return path.startswith(("/", "\\\\")) or _has_drive(path)


def is_local(path: str) -> bool:
    """Whether it is a full path of this system."""
    if SYSTEM != WINDOWS:
        return path.startswith("/") and not _has_drive(path)
    path = plain(path)
    return path.startswith("\\\\") or _has_drive(path)


def is_on_a_share(path: str) -> bool:
    return is_windows(path) and plain(path).startswith("\\\\")


def plain(path: str) -> str:
    """As its system writes it: Git Bash's `/c/work` is `C:\\work`."""
    if not (path and is_windows(path)):
        return path
    from culi_learn.system import windows_paths

    return windows_paths.plain(path)


def joined(folder: str, path: str) -> str:
    """A path that was named in a folder. It looks at no disk."""
    if path.startswith("~") and "\0" not in path:
        path = os.path.expanduser(path)
    if not (is_windows(folder) or is_windows(path)):
        return os.path.normpath(os.path.join(folder, path))
    from culi_learn.system import windows_paths

    return windows_paths.joined(folder, path)


def at_top(*names: str) -> str:
    """A full path of this system that is the same from every working folder."""
    if SYSTEM == WINDOWS:
        return "C:\\" + "\\".join(names)
    return "/" + "/".join(names)


def parent(path: str) -> str:
    if not is_windows(path):
        return os.path.dirname(path)
    import ntpath

    return ntpath.dirname(path)


def real(path: str) -> str:
    """With its links followed. Another system's path names nothing here, and stays."""
    if not is_windows(path):
        return os.path.realpath(path)
    if SYSTEM != WINDOWS:
        return plain(path)
    import ntpath

    return plain(ntpath.realpath(plain(path)))


def real_unless_shared(path: str) -> str:
    """For a path that is merely named: to look at a share is to log in to its server, and wait."""
    if is_on_a_share(path):
        return plain(path)
    return real(path)


def fold(text: str) -> str:
    """The same for all the names, or globs, that this system takes for one."""
    if SYSTEM in (MACOS, WINDOWS):
        return caseless(text)
    return text


def caseless(text: str) -> str:
    if text.isascii():
        return text.lower()
    from unicodedata import normalize

    return normalize("NFC", normalize("NFD", text).casefold())


def key(path: str) -> str:
    """The same for all spellings of a path. It has forward slashes."""
    if is_windows(path):
        return caseless(plain(path)).replace("\\", "/").rstrip("/")
    if SYSTEM != MACOS:
        return path
    path = caseless(path)
    if path.startswith(_MACOS_DATA):
        path = "/" + path.removeprefix(_MACOS_DATA)
    if (path + "/").startswith(_MACOS_LINKS):
        return "/private" + path
    return path


def has_one_spelling(path: str) -> bool:
    return SYSTEM != MACOS and not is_windows(path)


def is_same(path: str, other: str) -> bool:
    return key(path) == key(other)


def is_within(path: str, folder: str) -> bool:
    return (key(path) + "/").startswith(key(folder).rstrip("/") + "/")


def is_below(path: str, folder: str) -> bool:
    """Both are from a project's top, which is ""."""
    return not folder or fold(path + "/").startswith(fold(folder + "/"))


def inside(path: str, folder: str) -> str | None:
    """The way down from a folder, as `path` spells it but with forward slashes. None if outside."""
    if not is_within(path, folder):
        return None
    depth = key(path).rstrip("/").count("/") - key(folder).rstrip("/").count("/")
    if is_windows(path):
        path = plain(path).replace("\\", "/")
    names = path.rstrip("/").split("/")
    return "/".join(names[len(names) - depth :])


def holder_of(path: str, folders: Sequence[str]) -> str:
    """The nearest of the folders that hold a path, or ""."""
    holders = [folder for folder in folders if is_within(path, folder)]
    return max(holders, key=lambda folder: len(key(folder)), default="")


def from_top(path: str, checkouts: Sequence[str]) -> str | None:
    """`inside` the nearest of a project's top folders."""
    checkout = holder_of(path, checkouts)
    if not checkout:
        return None
    return inside(path, checkout)


def from_here(path: str) -> str:
    """For a message. No relative path leads to another drive."""
    try:
        return os.path.relpath(path)
    except ValueError:
        return path


def may_be_within(path: str, folder: str) -> bool:
    """For ignoring, which errs towards reading less: WSL's `/mnt/c/work` is `C:\\work` too."""
    return is_within(path, folder) or is_within(off_wsl(path), off_wsl(folder))


def off_wsl(path: str) -> str:
    if path.startswith("/mnt/") and path[6:7] in ("", "/") and path[5:6].isalpha():
        return f"{path[5]}:/{path[7:]}"
    return path


def _has_drive(path: str) -> bool:
    if ":" not in path[:3]:
        return False
    path = path.removeprefix("/")  # a URI's
    return path[1:3] in (":", ":/", ":\\") and path[0].isascii() and path[0].isalpha()
