"""Cursor: the editor, and its command line."""

import os

TITLE = "Cursor"
ALIASES = ()
PROGRAMS = ("cursor", "cursor-agent")
SHELL_MARKS = ("CURSOR_AGENT",)
HOOKS_FILE = "hooks.json"
TRANSCRIPTS = "agent-transcripts"  # in the folder of each workspace
SUBAGENTS = "subagents"


def config_folder() -> str:
    return os.path.join(os.path.expanduser("~"), ".cursor")


def slug_words(path: str) -> list[str]:
    """A workspace's folder is named after its path, with dashes for all but letters and digits."""
    return "".join(char if char.isascii() and char.isalnum() else " " for char in path).split()
