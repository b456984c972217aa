"""Which project a session's folder belongs to."""

import hashlib
import re
from pathlib import Path

from culi_learn.system import paths

_NOTE = ".project_root"
_HASH = re.compile(r"[0-9a-f]{64}")


def project_root(file: Path) -> str:
    for folder in file.parents[:3]:
        if (folder / _NOTE).is_file():
            return _root_in(folder)
    for folder in _named_folders(file):
        root = _root_in(folder)
        has_its_hash = file.parents[1].name in _hashes_of(root)
        if has_its_hash or (folder / "chats" / file.name).is_file():
            return root
    return ""


def was_copied(path: str) -> bool:
    """The client copies a hash-named folder's sessions to a named one, and goes on there."""
    file = Path(path)
    for folder in _named_folders(file):
        copy = folder / "chats" / file.name
        if copy.is_file() and copy.stat().st_size >= file.stat().st_size:
            return True
    return False


def _named_folders(file: Path) -> list[Path]:
    """Those beside the file's own, if that is named by a hash."""
    own = file.parent.parent
    if file.parent.name != "chats" or not _HASH.fullmatch(own.name):
        return []
    folders = [note.parent for note in sorted(own.parent.glob(f"*/{_NOTE}")) if note.is_file()]
    return [folder for folder in folders if not _HASH.fullmatch(folder.name)]


def _hashes_of(root: str) -> list[str]:
    """On Windows the note is in lower case, but the hash is of the path as a terminal gave it."""
    spellings = [root]
    if root and paths.is_windows(root):
        on_disk = paths.real(root)
        spellings.append(on_disk[0].upper() + on_disk[1:])
        spellings.append(on_disk[0].lower() + on_disk[1:])
    return [hashlib.sha256(spelling.encode()).hexdigest() for spelling in spellings]


def _root_in(folder: Path) -> str:
    return (folder / _NOTE).read_text("utf-8", "replace").strip()
