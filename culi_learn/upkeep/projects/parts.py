"""The repositories that one project holds, each as a set of its aliases."""

import os

from culi_learn.store.aliases import own_aliases
from culi_learn.store.database import Database
from culi_learn.system import paths
from culi_learn.system.place import alias_key, locate

Part = set[str]


def parts_of(db: Database, project: str, alias: str) -> list[Part]:
    """The coarsest division that there is. `alias` is a folder that may be a part by itself."""
    aliases = set(db.projects.aliases_of(project))
    origins = db.projects.origins.of("aliases")
    for kinds in (("remote", "git"), ("git",)):
        parts = _on_disk(aliases, kinds)
        _add_the_gone(parts, aliases, origins)
        if len(parts) > 1:
            break
    folder = alias.removeprefix("dir:")
    is_gone = alias.startswith("dir:") and not os.path.isdir(folder)
    is_whole = len(parts) < 2 or not any(alias in part for part in parts)
    if is_gone and is_whole and not paths.is_same(folder, db.projects.root_of(project)):
        below = {each for each in aliases if paths.is_within(each.removeprefix("dir:"), folder)}
        return [aliases - below, below]
    return parts


def holds(part: Part, aliases: set[str], folder: str) -> bool:
    """Whether the nearest of a project's folders above this one is in the part."""
    folders = [alias for alias in aliases if alias.startswith("dir:")]
    above = [alias for alias in folders if paths.is_within(folder, alias.removeprefix("dir:"))]
    return max(above, key=len, default="") in part


def _on_disk(aliases: set[str], kinds: tuple[str, ...]) -> list[Part]:
    parts: dict[str, Part] = {}
    for alias in sorted(aliases):
        folder = alias.removeprefix("dir:")
        if folder == alias or not os.path.isdir(folder):
            continue
        place = locate(folder)
        key = paths.key(next(iter(place.aliases_of(*kinds)), place.root))
        own = set(map(alias_key, [alias, *own_aliases(place)]))
        parts.setdefault(key, set()).update(each for each in aliases if alias_key(each) in own)
    return list(parts.values())


def _add_the_gone(parts: list[Part], aliases: set[str], origins: dict[str, str]) -> None:
    """They go with those that were in their project before a merge."""
    former: dict[str, Part] = {}
    for part in parts:
        for alias in sorted(part & origins.keys()):
            former.setdefault(origins[alias], part)
    for alias in sorted(aliases.difference(*parts) & origins.keys()):
        if origins[alias] not in former:
            former[origins[alias]] = set()
            parts.append(former[origins[alias]])
        former[origins[alias]].add(alias)
