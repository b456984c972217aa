"""Gemini CLI."""

import os

TITLE = "Gemini CLI"
ALIASES = ()
PROGRAMS = ("gemini",)
SHELL_MARKS = ("GEMINI_CLI",)
# It puts the cards from the session's start before a scripted prompt, and only there.
CONTEXT_OPENER = "<hook_context>"


def config_folder() -> str:
    return os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini")
