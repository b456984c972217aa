"""Which known projects a place belongs to. Hooks ask too, so this imports next to nothing."""

from __future__ import annotations

import os

from culi_learn.system.place import Place, ancestors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    Query = Callable[..., Sequence[Sequence[Any]]]  # (sql, *values) -> rows


def matching_projects(query: Query, place: Place) -> list[str]:
    """Project ids, best match first. Several ids mean one repository that was known twice."""
    found: list[str] = []
    for alias in place.aliases:
        for spelling in _spellings(alias):
            project = _project_with(query, spelling)
            if not project or project in found:
                continue
            is_only_the_path = spelling == alias and alias.startswith(("git:", "dir:"))
            if not (is_only_the_path and _is_namesake(query, project, place)):
                found.append(project)
    return found or _former_repository(query, place)


def _spellings(alias: str) -> list[str]:
    """A local clone names its source's git folder, and so the two find each other."""
    kind, _, value = alias.partition(":")
    if kind in ("git", "clone"):
        return [f"git:{value}", f"clone:{value}"]
    return [alias]


def _project_with(query: Query, alias: str) -> str:
    for (project,) in query("SELECT project FROM aliases WHERE alias = ?", alias):
        return str(project)
    return ""


def _aliases(query: Query, project: str, kind: str) -> set[str]:
    rows = query(
        "SELECT alias FROM aliases WHERE project = ? AND alias GLOB ?", project, kind + "*"
    )
    return {alias for (alias,) in rows}


def _is_namesake(query: Query, project: str, place: Place) -> bool:
    """Whether the folder now holds another repository than the one known there."""
    for kind in ("remote:", "born:"):
        ours = {alias for alias in place.aliases if alias.startswith(kind)}
        if not ours:
            continue
        theirs = _aliases(query, project, kind)
        if theirs:
            return ours.isdisjoint(theirs)
    return False


def _former_repository(query: Query, place: Place) -> list[str]:
    """The repository that a deleted folder was inside."""
    if len(place.aliases) > 1 or os.path.isdir(place.root):
        return []
    for folder in ancestors(place.root)[1:]:
        if os.path.isdir(folder):
            break
        project = _project_with(query, "dir:" + folder)
        if _aliases(query, project, "git:") or _aliases(query, project, "remote:"):
            return [project]
    return []
