"""The ignored folders, and the names by which their repositories are known elsewhere.

Both are plain files, so that they outlive the database and hooks can read them.
"""

import os

from culi_learn.system import quick_json
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home, is_within
from culi_learn.system.place import Place


class IgnoreList:
    """`identities` maps each ignored folder to the aliases of the repositories in it."""

    def __init__(self, identities: dict[str, set[str]]) -> None:
        self.identities = identities

    @classmethod
    def read(cls, home: Home) -> "IgnoreList":
        folders = [folder for _, folder in listed_lines(home) if folder]
        if not folders:
            return cls({})
        known = quick_json.read(home.ignored_repositories)
        return cls({folder: set(known.get(folder, ())) for folder in folders})

    @property
    def folders(self) -> list[str]:
        return list(self.identities)

    def covering(self, place: Place, folder: str = "") -> list[str]:
        """The ignored folders that cover a place, or one `folder` of it."""
        if not self.identities:
            return []
        git_folders = place.aliases_of("git", "clone")
        paths = [place.root, *git_folders]
        if os.path.isabs(folder):
            paths.append(os.path.realpath(folder))
        names = identity_of(place.aliases)
        if git_folders:
            # Another repository may stand where a worktree of an ignored one once did.
            names = {name for name in names if not name.startswith("dir:")}
            names.update("clone:" + git_folder for git_folder in git_folders)
        return [
            ignored
            for ignored, identity in self.identities.items()
            if identity & names or any(is_within(path, ignored) for path in paths)
        ]


def identity_of(aliases: list[str]) -> set[str]:
    """A git folder's path is left out: two containers can each have a repository there."""
    return {alias for alias in aliases if not alias.startswith("git:")}


def is_listable(folder: str) -> bool:
    """False for a name that would look like a wildcard, a comment or damaged text."""
    return folder.isprintable() and "*" not in folder and " #" not in folder


def listed_lines(home: Home) -> list[tuple[str, str]]:
    """Each line of the list, with the folder that it names, or "" for a comment."""
    try:
        with open(home.ignored, encoding="utf-8-sig", errors="surrogateescape") as file:
            lines = file.read().splitlines()
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [(line, _folder_in(line, home)) for line in lines]


def _folder_in(line: str, home: Home) -> str:
    written = line.strip()
    if not written or written.startswith("#"):
        return ""
    if written[0] in "\"'":
        written = written.strip(written[0])
    folder = os.path.expanduser(written)
    if not (os.path.isabs(folder) and is_listable(folder)):
        raise UsageError(
            f"{home.ignored} has the line {written[:200]!r}, which is not a folder's full path. "
            "Write one path a line, with no wildcard or comment beside it, and save the file as "
            "UTF-8. Nothing is read until then."
        )
    return os.path.realpath(folder)
