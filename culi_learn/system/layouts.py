"""What the path of a removed worktree tells of its repository.

Tools keep worktrees in three kinds of place:

    inside the repository    app/.worktrees/2, app/.tool/worktrees/x
    beside it                app-worktrees/fix, app.worktrees/fix
    in a pool, by its name   ~/.tool/worktrees/app/fix, tool/workspaces/app/lisbon
"""

import os

from culi_learn.system.place import is_users_home

_WORKTREES = ("worktrees", "worktree", "trees", "wt")
_WORKSPACES = "workspaces"
# People keep unrelated repositories in a `workspaces` below these. A tool has a folder of its own.
_OWN_FOLDERS = ("code", "desktop", "dev", "documents", "git", "projects", "repos", "src", "work")


class Layout:
    def __init__(self, checkout: str = "", main: str = "", pool: str = "", name: str = "") -> None:
        self.checkout = checkout  # the worktree's top
        self.main = main  # the repository's own folder
        self.pool = pool  # a folder that holds only worktrees of one repository
        self.name = name  # the repository's, if its folder is not known


def layout_of(folder: str) -> Layout:
    separator = os.sep
    if "\\" in folder:
        separator = "\\"
    parts = folder.split(separator)
    for index in range(1, len(parts) - 1):
        layout = _at(parts, index, separator)
        if layout:
            return layout
    return Layout()


def is_a_home(folder: str) -> bool:
    """Also on another machine. So is the top of a disk, and what lies between."""
    parts = folder.replace("\\", "/").lower().split("/")[1:]
    if parts in ([], [""], ["root"]) or (parts[0] in ("home", "users") and len(parts) <= 2):
        return True
    return is_users_home(folder)


def _at(parts: list[str], index: int, separator: str) -> Layout | None:
    """If the part at `index` is a folder of worktrees."""
    part = parts[index]
    checkout = separator.join(parts[: index + 2])
    owner = _owner_in(part)
    if owner:
        return Layout(checkout, main=separator.join([*parts[:index], owner]))
    kind = part.lower().lstrip(".")
    if kind not in (*_WORKTREES, _WORKSPACES):
        return None
    above = parts[:index]
    if above[-1].startswith("."):
        above = above[:-1]
    is_hidden = part.startswith(".") or len(above) < index
    holder = separator.join(above)
    has_room_for_a_name = index + 2 < len(parts)
    # A holder that is still there is no repository, or the folder would have been found in it.
    is_a_pool = is_a_home(holder) or (has_room_for_a_name and os.path.isdir(holder))
    if is_hidden and not is_a_pool:
        return Layout(checkout, main=holder)
    if not has_room_for_a_name or (kind == "trees" and not is_hidden):
        return None
    name = parts[index + 1]
    checkout = separator.join(parts[: index + 3])
    if name.startswith("."):
        return None
    if _is_an_id(name):
        return Layout(checkout, name=parts[index + 2])
    is_the_persons = is_a_home(holder) or parts[index - 1].lower() in _OWN_FOLDERS
    if kind == _WORKSPACES and not is_hidden and is_the_persons:
        return Layout(checkout, name=name)
    return Layout(checkout, pool=separator.join(parts[: index + 2]), name=name)


def _owner_in(part: str) -> str:
    """The `app` of `app-worktrees`."""
    if part.startswith("."):
        return ""
    for ending in ("worktrees", "wt"):
        for joint in ("__", "-", "_", "."):
            if part.lower().endswith(joint + ending):
                return part[: -len(joint + ending)]
    return ""


def _is_an_id(name: str) -> bool:
    is_hexadecimal = not name.strip("0123456789abcdef-")
    return is_hexadecimal and len(name) >= 4 and not name.isalpha()
