"""The ignored folders, and the names by which their repositories are known elsewhere.

Both are plain files, so that they outlive the database and hooks can read them.
"""

import os

from culi_learn.system import quick_json
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from culi_learn.system.paths import is_full, is_local, is_same, key, may_be_within, real
from culi_learn.system.place import Place, alias_key


class IgnoreList:
    """`identities` maps each ignored folder to the aliases of the repositories in it."""

    def __init__(self, identities: dict[str, set[str]]) -> None:
        self.identities = identities
        self._keys: dict[str, str] = {}  # each project is held against every alias

    @classmethod
    def read(cls, home: Home) -> "IgnoreList":
        folders = [folder for _, folder in listed_lines(home) if folder]
        if not folders:
            return cls({})
        known = quick_json.read(home.ignored_repositories)
        by_key: dict[str, list[str]] = {}
        for folder, names in known.items():
            by_key.setdefault(key(folder), []).extend(names)
        return cls({folder: set(by_key.get(key(folder), ())) for folder in folders})

    @property
    def folders(self) -> list[str]:
        return list(self.identities)

    def spellings_of(self, folder: str) -> list[str]:
        """The entries that name this very folder."""
        return [listed for listed in self.identities if is_same(listed, folder)]

    def covering(self, place: Place, folder: str = "") -> list[str]:
        """The ignored folders that cover a place, or one `folder` of it."""
        if not self.identities:
            return []
        names = identity_of([*place.aliases, *place.shown])
        git_folders = place.aliases_of("git")
        git_folders += [name.removeprefix("clone:") for name in names if name.startswith("clone:")]
        paths = [place.root, *git_folders]
        if place.is_gone:
            paths += _repositories_of_removed(place)
        if is_full(folder):
            paths.append(real(folder))
        if git_folders:
            # Another repository may stand where a worktree of an ignored one once did.
            names = {name for name in names if not name.startswith("dir:")}
            names.update("clone:" + git_folder for git_folder in git_folders)
        keys = set(map(alias_key, names))
        found = []
        for ignored, identity in self.identities.items():
            is_named = not keys.isdisjoint(self._keys_of(identity))
            if is_named or any(may_be_within(path, ignored) for path in paths):
                found.append(ignored)
        return found

    def _keys_of(self, identity: set[str]) -> list[str]:
        for alias in identity.difference(self._keys):
            self._keys[alias] = alias_key(alias)
        return [self._keys[alias] for alias in identity]


def identity_of(aliases: list[str]) -> set[str]:
    """A git folder's path is left out: two containers can each have a repository there.

    An `upstream` counts as the repository's own, since a fork holds the same code.
    """
    kept = [alias for alias in aliases if not alias.startswith("git:")]
    return {alias.removeprefix("upstream:") for alias in kept}


def _repositories_of_removed(place: Place) -> list[str]:
    from culi_learn.system.layouts import layout_of  # a hook's folder is seldom gone

    folders = [layout_of(place.root).main]
    folders += [alias.removeprefix("main:") for alias in place.shown if alias.startswith("main:")]
    return list(filter(None, folders))


def is_listable(folder: str) -> bool:
    """False for a name that would look like a wildcard, a comment or damaged text."""
    return folder.isprintable() and "*" not in folder and " #" not in folder


def is_whole(folder: str) -> bool:
    """Windows would look for `/work` on whichever drive is the current one."""
    return is_local(folder) or (is_full(folder) and not folder.startswith("/"))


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
    if not (is_whole(folder) and is_listable(folder)):
        raise UsageError(
            f"{home.ignored} has the line {written[:200]!r}, which is not a folder's full path. "
            "Write one path a line, with no wildcard or comment beside it, and save the file as "
            "UTF-8. Nothing is read until then."
        )
    return real(folder)
