"""How a scope is spelled, after `--scope` and in a card file. Callers find the project.

    after --scope                in a card file
    global                       global
    language:NAME, lang:NAME     lang:NAME, where NAME may also be a short one such as `py`
    project                      project, repo:REPOSITORY
    branch, branch:GLOB          branch:@GLOB, branch:REPOSITORY@GLOB

The reader must be told which it has, since a branch's own name may hold an `@`.
"""

from dataclasses import dataclass

from culi_learn.language.programming import LANGUAGES
from culi_learn.store.card import Scope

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
    qualifier: str = ""  # the language or the branch; no branch means the one that is checked out
    repository: str = ""  # by name; none means the project at hand


class UnknownScope(ValueError):
    """The text is none of the spellings."""


class UnknownLanguage(ValueError):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name  # as it was written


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
        repository, _, glob = value.partition("@")
        if word == "branch" and glob:
            return NamedScope("branch", glob, repository)
    else:
        if word in ("language", "lang"):
            return _language(value, {})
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
    return f"branch:{named.repository}@{named.qualifier}"


def _language(written: str, other_names: dict[str, str]) -> NamedScope:
    name = written.lower()
    name = other_names.get(name, name)
    if name not in LANGUAGES:
        raise UnknownLanguage(written)
    return NamedScope("language", name)
