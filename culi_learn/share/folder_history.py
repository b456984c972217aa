"""The cards that a folder once had, so that nobody's copy brings one back."""

import os
from pathlib import Path

from culi_learn.documents import markdown
from culi_learn.documents.marked_block import plain
from culi_learn.store.database import Database
from culi_learn.system.digest import digest
from culi_learn.system.errors import CuliError
from culi_learn.system.git import Git
from culi_learn.system.text import one_line

_MOST_COMMITS = 2000


class Texts:
    """Only hashes are kept, so they outlive `forget`."""

    def __init__(self, hashes: set[str]) -> None:
        self._hashes = hashes

    def __contains__(self, text: str) -> bool:
        return _hash(text) in self._hashes


def removed(db: Database, project: str, folder: Path) -> Texts:
    """Those that are gone from it, but for what this user's own export took out."""
    record = db.exports.in_folder(project, os.path.realpath(folder)).get()
    once_there = {*record.get("imported", ()), *_in_history(folder)}
    return Texts(once_there - set(record.get("withdrawn", ())) - _there_now(folder))


def note_imported(db: Database, project: str, folder: Path, texts: list[str]) -> None:
    _update(db, project, folder, "imported", added=texts, dropped=[])


def note_exported(
    db: Database, project: str, folder: Path, written: list[str], withdrawn: list[str]
) -> None:
    _update(db, project, folder, "withdrawn", added=withdrawn, dropped=written)


def _update(
    db: Database, project: str, folder: Path, key: str, *, added: list[str], dropped: list[str]
) -> None:
    entry = db.exports.in_folder(project, os.path.realpath(folder))
    with db.transaction():
        record = entry.get()
        hashes = {*record.get(key, ()), *map(_hash, added)} - set(map(_hash, dropped))
        entry.set(record | {key: sorted(hashes)})


def _hash(text: str) -> str:
    return digest(one_line(markdown.normalised(plain(text))))


def _there_now(folder: Path) -> set[str]:
    """A card's text is one line of its file."""
    lines = []
    for file in folder.glob("*.md"):
        if file.is_file():
            lines += file.read_text("utf-8-sig", errors="replace").splitlines()
    return set(map(_hash, lines))


def _in_history(folder: Path) -> set[str]:
    """Earlier releases kept no record of where an import came from, but git has one."""
    existing = next(above for above in (folder, *folder.parents) if above.is_dir())
    inside = folder.relative_to(existing).as_posix()
    git = Git(str(existing))
    try:
        commits = git.text("rev-list", f"--max-count={_MOST_COMMITS}", "HEAD", "--", inside)
        patches = git.text("diff-tree", "--stdin", "-p", "-m", "-U0", "--", inside, stdin=commits)
    except CuliError:  # no repository, or no commit yet
        return set()
    return {_hash(line[1:]) for line in patches.splitlines() if line.startswith("-")}
