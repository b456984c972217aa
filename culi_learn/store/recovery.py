"""The repository of a folder that is gone, from its path and from what its session showed."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from culi_learn.store.aliases import former_repository, has_alias, is_namesake, matching_projects
from culi_learn.system.layouts import Layout, is_a_home, layout_of
from culi_learn.system.place import Place, locate

if TYPE_CHECKING:
    from culi_learn.store.projects import Projects


def recovered(projects: Projects, place: Place) -> Place:
    """The place with the aliases that it can be taken to have had.

    Each step is weaker than the last, and is not taken once the project is beyond doubt. So a
    tool's output never moves a folder out of a known repository, and never joins two of them.
    """
    if not place.is_gone or _is_settled(projects, place):
        return place
    remotes = [alias for alias in place.shown if alias.startswith("remote:")]
    if place.aliases_of("remote"):
        remotes = []  # the host's own record is better
    owner = projects.project_with("dir:" + place.root)
    if is_namesake(projects, owner, Place("", remotes)):
        remotes = []  # as likely a repository that has moved, and the folder keeps its project
    if not remotes and former_repository(projects, place):
        return place
    layout = _layout(place)
    laid_out = _laid_out(place, layout)
    if _is_settled(projects, laid_out) or not laid_out.is_gone:
        return laid_out
    found = Place(laid_out.root, [*remotes, *laid_out.aliases])
    if layout.name and not _is_settled(projects, found):
        found.aliases += _by_name(projects, found, layout.name.lower())
    return found


def _is_settled(projects: Projects, place: Place) -> bool:
    """Whether its project was seen on the disk, or the person has set it apart."""
    matching = matching_projects(projects, place)
    return any(has_alias(projects, project, "git:", "apart:") for project in matching)


def _layout(place: Place) -> Layout:
    layout = layout_of(place.root)
    for alias in place.shown:
        kind, _, main = alias.partition(":")
        if kind == "main" and not layout.main and not is_a_home(main):
            return Layout(layout.checkout, main, layout.pool)
    return layout


def _laid_out(place: Place, layout: Layout) -> Place:
    aliases = list(place.aliases)
    if layout.checkout and (layout.main or layout.pool):
        aliases.append("dir:" + layout.checkout)
    if layout.pool:
        aliases.append("pool:" + layout.pool)
    if not layout.main:
        return Place(place.root, aliases)
    if not os.path.exists(os.path.join(layout.main, ".git")):
        return Place(layout.main, [*aliases, "dir:" + layout.main, "main:" + layout.main])
    standing = locate(layout.main)
    if set(place.aliases_of("remote")) <= set(standing.aliases_of("remote")):
        return Place(standing.root, [*standing.aliases, *aliases])
    return place


def _by_name(projects: Projects, place: Place, name: str) -> list[str]:
    """An alias of the only repository of that name, or one by which it will find this later."""
    named = projects.repositories_named(name)
    possible = [project for project in named if not is_namesake(projects, project, place)]
    if len(possible) == 1:
        return ["dir:" + projects.root_of(possible[0])]
    if named or not (place.aliases_of("pool") or place.root.lower().endswith(name)):
        return []
    return ["named:" + name]
