"""The top folders from which a past session's paths are counted."""

import re

from culi_learn.system.paths import inside
from culi_learn.system.place import Place

# A host removes such a worktree when its session ends, and git then knows nothing of it.
_PASSING_WORKTREE = r".*?[\\/]\.\w+[\\/]worktrees[\\/][^\\/]+"


def checkouts_of(place: Place, folder: str) -> list[str]:
    """`place` is the session's project, and `folder` where the agent stood."""
    checkouts = [place.root, *place.aliases_of("dir")]
    worktree = re.match(_PASSING_WORKTREE, folder)
    if worktree and inside(worktree[0], place.root):
        checkouts.append(worktree[0])
    return checkouts
