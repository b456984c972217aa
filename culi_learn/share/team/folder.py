"""The files in a checkout's `.culi/`. Hooks list them at each call, so this imports nothing."""

import os

NAME = ".culi"
MOST_FILES = 1000


def card_entries(top: str) -> list[os.DirEntry[str]]:
    """Also those one folder down, where `culi export --all` puts them."""
    found: list[os.DirEntry[str]] = []
    for entry in _entries(os.path.join(top, NAME)):
        if entry.is_dir(follow_symlinks=False):
            found += filter(_may_be_a_card, _entries(entry.path))
        elif _may_be_a_card(entry):
            found.append(entry)
    return found


def stamp(top: str) -> int:
    """Another number after any file has changed, and 0 if there is none."""
    stamps = []
    for entry in card_entries(top):
        try:
            status = entry.stat()
        except OSError:
            continue
        name = int.from_bytes(os.fsencode(entry.name))  # a text's hash differs in each process
        stamps.append(hash((name, status.st_size, status.st_mtime_ns, status.st_ctime_ns)))
    return sum(stamps)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _may_be_a_card(entry: os.DirEntry[str]) -> bool:
    name = entry.name.lower()
    return name.endswith(".md") and name != "readme.md" and not name.startswith(".")
