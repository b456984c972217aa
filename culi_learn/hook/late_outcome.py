"""How a typed command ended, if its hook could not wait for that. It names ids, and no words."""

import os

from culi_learn.hosts.moment import Moment
from culi_learn.system import quick_json
from culi_learn.system.home import Home, Note, plain_name, remove, write_atomic


def outcome_file(home: Home, moment: Moment) -> str:
    return home.note(Note.OUTCOME, plain_name(moment.session_id[:100]))


def leave(file: str, command: str, *, has_failed: bool) -> None:
    """Beside those that have not been told yet."""
    write_atomic(file, quick_json.dumps(quick_json.read(file) | {command: has_failed}))


def take(home: Home, moment: Moment) -> str:
    """Lines for the user, once."""
    file = outcome_file(home, moment)
    if not os.access(file, os.W_OK):
        return ""
    lines = []
    for command, has_failed in quick_json.read(file).items():
        if has_failed:
            lines.append(f"culi: `{command}` failed. Run it in a terminal to see why.")
        else:
            lines.append(f"culi: `{command}` is done.")
    remove(file)
    return "\n".join(lines)
