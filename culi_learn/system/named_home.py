"""The home that a hook's `--home` means on this machine. The line may come from another one."""

import os

from culi_learn.system import quick_json
from culi_learn.system.home import usual_root

INSTALLED = "installed.json"  # in the home: file -> host, since a profile can be anywhere


def home_meant_by(named: str) -> str | None:
    """The usual home stands in for another machine's, if `culi install` has run with it."""
    if not named:
        return usual_root()
    root = os.path.expanduser(named)
    if named.startswith("~"):
        # Its folder proves nothing: a hook makes that, also before the person has installed.
        is_here = os.path.exists(os.path.join(root, INSTALLED))
    else:
        is_here = os.path.basename(root) != "culi-learn" or os.path.isdir(root)
    if is_here:
        return root
    usual = usual_root()
    if usual and quick_json.read(os.path.join(usual, INSTALLED)):
        return usual
    return root
