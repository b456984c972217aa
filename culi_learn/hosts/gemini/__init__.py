"""Gemini CLI."""

import os

TITLE = "Gemini CLI"
ALIASES = ()
SHELL_MARKS = ("GEMINI_CLI",)


def config_folder() -> str:
    return os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini")
