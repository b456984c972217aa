"""Editing a line at the terminal."""

import sys

from culi_learn.system.text import one_line


def ask_text(label: str, present: str) -> str:
    """A line that the user edits in place. Windows has no readline, so there it is typed anew."""
    if sys.platform == "win32":
        return input(f"{label} [{present}]: ") or present
    import readline

    readline.set_startup_hook(lambda: readline.insert_text(one_line(present)))
    try:
        return input(f"{label}: ")
    except EOFError:
        return present
    finally:
        readline.set_startup_hook()
