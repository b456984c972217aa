"""What either home ignores, both do. A folder goes on to the next home as the first one had it."""

import json
import os

from culi_learn.privacy.ignore_list import IgnoreList, is_listable, is_whole
from culi_learn.share.backup.matching import ELSEWHERE
from culi_learn.store.aliases import portable
from culi_learn.system import paths
from culi_learn.system.home import plain_name
from culi_learn.system.place import locate

# An alias that matches nothing. It keeps the folder and the checkouts that a backup named, for an
# entry that is listed here under another name.
_CAME_AS = "came-as:"


def add_to(ours: IgnoreList, theirs: dict[str, list[str]]) -> list[str]:
    """Returns the folders that are new."""
    added = []
    for written, aliases in theirs.items():
        names = set(portable(aliases))
        checkouts = sorted(alias for alias in aliases if alias.startswith("dir:"))
        folder = _folder_here(ours, written, aliases)
        if not _is_a_stand_in(folder):
            names.update(checkouts)
        elif _is_a_stand_in(written) and names <= set().union(*ours.identities.values()):
            continue
        if folder != written:
            names.add(_CAME_AS + json.dumps([written, *checkouts]))
        if folder not in ours.identities:
            added.append(folder)
        ours.identities.setdefault(folder, set()).update(names)
    return added


def to_save(ours: IgnoreList) -> dict[str, list[str]]:
    saved: dict[str, set[str]] = {}
    for folder, identity in ours.identities.items():
        origins = {alias for alias in identity if alias.startswith(_CAME_AS)}
        names = identity - origins
        if not (origins and _is_a_stand_in(folder)):
            saved.setdefault(folder, set()).update(names)
        for origin in sorted(origins):
            written, *checkouts = json.loads(origin.removeprefix(_CAME_AS))
            saved.setdefault(written, set()).update(portable(list(names)), checkouts)
    return {folder: sorted(names) for folder, names in saved.items()}


def _folder_here(ours: IgnoreList, written: str, aliases: list[str]) -> str:
    """The list names folders, so one that is taken here, or cannot be written, gets a stand-in."""
    if is_whole(written):
        folder = paths.real(written)
        listed = ours.spellings_of(folder)
        if listed:
            return listed[0]
        can_be_listed = is_listable(folder) and folder == folder.strip()
        if can_be_listed and not _holds_another(folder, aliases):
            return folder
    return paths.at_top(ELSEWHERE, "ignored", plain_name(written).strip("-")[-200:] or "folder")


def _is_a_stand_in(folder: str) -> bool:
    return paths.is_same(paths.parent(folder), paths.at_top(ELSEWHERE, "ignored"))


def _holds_another(folder: str, aliases: list[str]) -> bool:
    """Whether remotes prove that the repository there is not the ignored one."""
    if not (paths.is_local(folder) and os.path.exists(os.path.join(folder, ".git"))):
        return False
    here = {alias.removeprefix("upstream:") for alias in locate(folder).aliases}
    has_a_remote = any(alias.startswith(("remote:", "clone:")) for alias in (*aliases, *here))
    ignored = set(portable(aliases))
    return has_a_remote and bool(ignored) and ignored.isdisjoint(here)
