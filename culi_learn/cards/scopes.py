"""How a scope is spelled, after `--scope` and in a card file. Callers find the project.

    after --scope                in a card file
    global                       global
    language:NAME, lang:NAME     lang:NAME, where NAME may also be a short one such as `py`
    project                      project, repo:REPOSITORY
    dir:FOLDER                   dir:FOLDER, dir:REPOSITORY@./FOLDER
    branch, branch:GLOB          branch:@GLOB, branch:REPOSITORY@GLOB

The reader must be told which it has, since a branch's own name may hold an `@`.
"""

import posixpath
from dataclasses import dataclass

from culi_learn.language.programming import LANGUAGES
from culi_learn.store.card import Scope

_BEFORE_A_FOLDER = "@./"  # a folder's own name may hold an `@`, as in `packages/@acme`
_OTHER_LANGUAGE_NAMES = {
    "golang": "go",
    "py": "python",
    "js": "javascript",
    "node": "javascript",
    "ts": "typescript",
    "csharp": "c#",
    "cpp": "c++",
}


@dataclass(frozen=True)
class NamedScope:
    scope: Scope
    qualifier: str = ""  # the language, folder or branch; no branch means the one checked out
    repository: str = ""  # by name; none means the project at hand


class UnknownScope(ValueError):
    """The text is none of the spellings."""


class UnknownLanguage(ValueError):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name  # as it was written


class OutsideTheProject(UnknownScope):
    """The folder is not given from the project's top."""


def parse(text: str, *, in_file: bool) -> NamedScope:
    """Raises UnknownScope or UnknownLanguage, for the caller to put into words."""
    word, _, value = text.partition(":")
    word = word.strip().lower()
    value = value.strip()

    if word == "global" and not value:
        return NamedScope("global")
    if word == "project" and not value:
        return NamedScope("project")

    if in_file:
        if word == "lang" and value:
            return _language(value, _OTHER_LANGUAGE_NAMES)
        if word == "repo" and value:
            return NamedScope("project", repository=value)
        if word == "dir" and value:
            repository, _, folder = value.rpartition(_BEFORE_A_FOLDER)
            return _folder(folder, repository)
        repository, _, glob = value.partition("@")
        if word == "branch" and glob:
            return NamedScope("branch", glob, repository)
    else:
        if word in ("language", "lang"):
            return _language(value, {})
        if word == "dir" and value:
            return NamedScope("dir", value)
        if word == "branch":
            return NamedScope("branch", value)
    raise UnknownScope(text)


def spell(named: NamedScope, *, in_file: bool) -> str:
    """The text that `parse` reads back. Only a card file can name a repository."""
    if named.scope == "global":
        return "global"
    if named.scope == "project":
        if in_file and named.repository:
            return f"repo:{named.repository}"
        return "project"
    if not in_file:
        return f"{named.scope}:{named.qualifier}"
    if named.scope == "language":
        return f"lang:{named.qualifier}"
    if named.scope == "dir":
        if named.repository:
            return f"dir:{named.repository}{_BEFORE_A_FOLDER}{named.qualifier}"
        return f"dir:{named.qualifier}"
    return f"branch:{named.repository}@{named.qualifier}"


def _folder(written: str, repository: str) -> NamedScope:
    folder = posixpath.normpath(written.replace("\\", "/"))
    first = folder.partition("/")[0]
    if first in ("", "..", "~") or first.endswith(":"):
        raise OutsideTheProject(written)
    if folder == ".":
        return NamedScope("project", repository=repository)
    return NamedScope("dir", folder, repository)


def _language(written: str, other_names: dict[str, str]) -> NamedScope:
    name = written.lower()
    name = other_names.get(name, name)
    if name not in LANGUAGES:
        raise UnknownLanguage(written)
    return NamedScope("language", name)
