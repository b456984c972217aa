"""pi. What its hook and its reader must agree on is here."""

import os

TITLE = "pi"
ALIASES = ()
PROGRAMS = ()  # other programs are called `pi` too
SHELL_MARKS = ("PI_CODING_AGENT", "PI_SESSION_ID")
SETTINGS_FILE = "settings.json"

# What pi puts before the person's words, for `/skill:name` and for `pi @file`.
_ATTACHMENTS = (('<skill name="', "\n</skill>"), ('<file name="', "</file>"))


def config_folder() -> str:
    moved = os.environ.get("PI_CODING_AGENT_DIR")
    if moved:
        return os.path.abspath(os.path.expanduser(moved))
    return os.path.join(os.path.expanduser("~"), ".pi", "agent")


def without_attachments(prompt: str) -> str:
    """They are not escaped, so only the last closing tag is surely pi's."""
    for opening, closing in _ATTACHMENTS:
        if prompt.startswith(opening) and closing in prompt:
            return prompt.rpartition(closing)[2].strip()
    return prompt


def tool_path(given: str) -> str:
    """The file that pi's tools take a path for."""
    path = given.removeprefix("@")
    if path.startswith("file://"):
        from urllib.parse import unquote, urlsplit  # slow, and rarely needed

        try:
            return unquote(urlsplit(path).path)
        except ValueError:
            return path
    return path
