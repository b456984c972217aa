"""Whether there is a terminal, and editing a line at it."""

import sys
from typing import TextIO

from culi_learn.system.text import one_line


def is_terminal(stream: TextIO) -> bool:
    if sys.platform == "win32" and stream.isatty():  # as the null device is too
        from culi_learn.system.windows_api import is_console

        return is_console(stream.fileno())
    return stream.isatty()


def ask_text(label: str, present: str) -> str:
    """A line that the user edits in place, or types anew where Python cannot offer that."""
    try:
        return _edited(label, present)
    except EOFError:
        return present


def _edited(label: str, present: str) -> str:
    if sys.platform == "win32":
        return _typed_anew(label, present)
    else:  # noqa: RET505 (mypy passes over a branch for another system)
        import readline

        if "libedit" in (readline.__doc__ or ""):  # as on macOS; it drops the inserted text
            readline.add_history(one_line(present))  # so the up arrow brings it
            return _typed_anew(label, present)
        readline.set_startup_hook(lambda: readline.insert_text(one_line(present)))
        try:
            return input(f"{label}: ")
        finally:
            readline.set_startup_hook()


def _typed_anew(label: str, present: str) -> str:
    if present:
        label += f" [{one_line(present)}]"
    return input(f"{label}: ") or present
