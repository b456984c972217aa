"""The small programs that pip and uv write to start a package's command."""

import os
import re
from pathlib import Path

# The second form is for a path that is long or has spaces.
_INTERPRETER = re.compile(rb"""#!(?:/bin/sh\n'''exec' ["']([^"'\n]+)["'] |(/\S+))""")
_BASE_FOLDER = re.compile(r"^home *= *(.+?)\s*$", re.MULTILINE)


def has_its_python(launcher: str) -> bool:
    """False only if it is surely gone, as after an upgrade of Python. This starts nothing."""
    file = Path(launcher).resolve()
    try:
        with file.open("rb") as opened:
            named = _INTERPRETER.match(opened.read(4096))
        if named:
            return os.path.exists(named[1] or named[2])
        # An `.exe` starts its environment's Python, which starts the one that it was made from.
        config = (file.parent.parent / "pyvenv.cfg").read_text("utf-8", errors="replace")
    except OSError:
        return True
    base = _BASE_FOLDER.search(config)
    return base is None or os.path.isdir(base[1])
