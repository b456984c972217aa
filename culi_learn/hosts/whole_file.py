"""The edit of a tool that is about to write a whole file."""

import os
import stat

from culi_learn.system.edit import Edit

_MAX_BYTES = 2_000_000


def overwriting(folder: str, path: str, new_text: str) -> Edit:
    """With what the disk holds now as the text that it replaces."""
    try:
        old_text = _text_of(os.path.join(folder, os.path.expanduser(path)))
    except (FileNotFoundError, NotADirectoryError):
        return Edit(path, new_text, is_new_file=True)
    except (OSError, ValueError):
        return Edit(path, new_text)
    return Edit(path, new_text, old_text)


def _text_of(file: str) -> str:
    if not stat.S_ISREG(os.stat(file).st_mode):
        return ""  # opening a pipe would wait for its writer
    with open(file, "rb") as opened:
        return opened.read(_MAX_BYTES).decode(errors="replace")
