"""Full paths in the text of a command or a transcript."""

import re
from urllib.parse import unquote

from culi_learn.system import paths

_POSIX_NAME = r"[^\s/\"'`;|&<>()]{1,100}"
_WINDOWS_NAME = r"[^\s/\\\"'`;|&<>()]{1,100}"
_PATH = re.compile(
    rf"(?<![\w./:~-])(?:/{_POSIX_NAME}){{1,8}}"
    rf"|(?<![\w\\])(?:[A-Za-z]:|\\(?=\\))(?:[\\/]{{1,2}}{_WINDOWS_NAME}){{1,8}}"
)
_SLASHES = re.compile(r"[\\/]+")  # a quoted path has its backslashes doubled


def paths_in(text: str) -> list[str]:
    """Each up to its eighth name."""
    if "/" not in text and "\\" not in text:
        return []
    return _PATH.findall(text)


def names_folder(text: str, folder: str) -> bool:
    """`/a/shop` is named by `/a/shop/x.py`, but not by `/a/shop-fix`."""
    folder = paths.off_wsl(folder)
    key = paths.key(folder)
    if paths.is_windows(folder):
        text = _SLASHES.sub("/", paths.caseless(text))
        spellings = [_SLASHES.sub("/", key), _SLASHES.sub("/", "/" + key.replace(":", "", 1))]
    else:
        text = paths.fold(text)
        spellings = [key]
        if paths.SYSTEM == paths.MACOS:
            spellings.append(key.removeprefix("/private"))
    return any(_has_whole(text, spelling) for spelling in spellings if spelling)


def folder_pattern(folder: str) -> str:
    """A regular expression for the ways in which a command can write a folder."""
    if not paths.is_windows(folder):
        folder = folder.rstrip("/")
        if paths.has_one_spelling(folder):
            return re.escape(folder)
        spellings = {folder, paths.key(folder), paths.key(folder).removeprefix("/private")}
        return f"(?i:{'|'.join(map(re.escape, sorted(spellings)))})"
    first, *names = _SLASHES.split(paths.plain(folder).rstrip("\\"))
    start = r"[\\/]"  # a share
    if first:
        start = rf"(?:{re.escape(first)}|/{re.escape(first[0])})"  # Git Bash has `/c`
    return f"(?i:{_SLASHES.pattern.join([start, *map(re.escape, names)])})"


def from_uri(text: str) -> str:
    """The path of a `file:` URI. Any other text stays."""
    if not text.startswith("file://"):
        return text
    path = unquote(text.removeprefix("file://").removeprefix("localhost"))
    if not paths.is_full(path):
        path = "\\\\" + path  # it begins with a share's server
    return paths.plain(path)


def _has_whole(text: str, folder: str) -> bool:
    for rest in text.split(folder)[1:]:
        if not (rest[:1].isalnum() or rest[:1] in ("-", "_", ".")):
            return True
    return False
