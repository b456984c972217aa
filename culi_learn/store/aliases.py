"""Which known projects a place belongs to. Hooks ask too, so this imports next to nothing.

remote, clone   where the repository's origin is
born, git, dir  its git folder's identity and path, and a checkout's path
main, pool      the folder of a repository, or of its worktrees, known only from a layout
named           the name of a repository of which only removed worktrees are known
apart           marks a project that the person has split
restored        a project's id in a backup
upstream        never identifies; only ignoring uses it
"""

from __future__ import annotations

import os

from culi_learn.system.place import Place, ancestors, is_fork, last_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    class Known(Protocol):
        """The table of projects, or the hooks' index."""

        def project_with(self, alias: str) -> str: ...

        def aliases_of(self, project: str) -> list[str]: ...


def matching_projects(known: Known, place: Place) -> list[str]:
    """Project ids, best match first. Several ids mean one repository that was known twice."""
    found: list[str] = []
    for alias in own_aliases(place):
        for spelling in _spellings(alias):
            project = known.project_with(spelling)
            if not project or project in found:
                continue
            is_weak = spelling == alias and not alias.startswith(("remote:", "clone:", "born:"))
            if not (is_weak and is_namesake(known, project, place)):
                found.append(project)
    if len(found) > 1:
        return _without_those_apart(known, place, found)
    return found or former_repository(known, place) or _awaiting(known, place)


def own_aliases(place: Place) -> list[str]:
    """Without a template's address, which notes of an earlier release give as a second remote."""
    own: list[str] = []
    for alias in place.aliases:
        is_second_remote = bool(own) and alias.startswith("remote:")
        if alias.startswith("upstream:") or (is_second_remote and not is_fork(own[0], alias)):
            continue
        own.append(alias)
    return own


def portable(aliases: list[str]) -> list[str]:
    """Those that mean the same repository on any machine. A bare repository is a remote."""
    kept = []
    for alias in aliases:
        is_bare = alias.startswith("clone:") and last_name(alias) != ".git"
        if is_bare or alias.startswith(("remote:", "born:")):
            kept.append(alias)
    return kept


def has_alias(known: Known, project: str, *kinds: str) -> bool:
    return any(alias.startswith(kinds) for alias in known.aliases_of(project))


def _without_those_apart(known: Known, place: Place, found: list[str]) -> list[str]:
    """Projects that were split may share a remote. Then the checkout itself decides."""
    apart = [project for project in found if has_alias(known, project, "apart:")]
    if len(apart) < 2:
        return found
    local = [alias for alias in place.aliases if alias.startswith(("born:", "git:", "dir:"))]
    owners = [project for project in map(known.project_with, local) if project in apart]
    chosen = (owners or apart)[0]
    return [chosen, *(project for project in found if project not in apart)]


def _awaiting(known: Known, place: Place) -> list[str]:
    """The removed worktrees of a repository that is seen for the first time."""
    if not place.aliases_of("git", "main", "remote"):
        return []
    for path in (place.root, *place.aliases_of("remote")):
        project = known.project_with("named:" + last_name(path).lower())
        if project and not is_namesake(known, project, place):
            return [project]
    return []


def _spellings(alias: str) -> list[str]:
    """A local clone names its source's git folder, and so the two find each other."""
    kind, _, value = alias.partition(":")
    if kind in ("git", "clone"):
        return [f"git:{value}", f"clone:{value}"]
    return [alias]


def _aliases(known: Known, project: str, kind: str) -> set[str]:
    return {alias for alias in known.aliases_of(project) if alias.startswith(kind)}


def is_namesake(known: Known, project: str, place: Place) -> bool:
    """Whether the folder now holds another repository than the one known there."""
    for kind in ("remote:", "born:"):
        ours = {alias for alias in own_aliases(place) if alias.startswith(kind)}
        if not ours:
            continue
        theirs = _aliases(known, project, kind)
        if theirs:
            return ours.isdisjoint(theirs)
    return False


def former_repository(known: Known, place: Place) -> list[str]:
    """The repository that a deleted folder was inside."""
    if len(place.aliases) > 1 or os.path.isdir(place.root):
        return []
    for folder in ancestors(place.root)[1:]:
        if os.path.isdir(folder):
            break
        project = known.project_with("dir:" + folder)
        if has_alias(known, project, "git:", "remote:", "main:"):
            return [project]
    return []
