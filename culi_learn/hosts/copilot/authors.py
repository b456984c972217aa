"""Who writes a session's prompts. No event says so, and a resumed session may change hands."""

import re
from enum import StrEnum
from pathlib import Path

_CLIENT = re.compile(rb"^client_name: *[\"']?([^\"'\r\n]+)", re.MULTILINE)
_START_BYTES = 2**16
_NOBODY_THERE = "running in non-interactive mode and have no way to communicate with the user"


class Author(StrEnum):
    UNDECIDED = "undecided"  # until the system message comes, which follows the first prompt
    PERSON = "person"
    SCRIPT = "script"
    UNSURE = "unsure"  # another program drives it: an editor, or a script


def author_by_client(transcript: str) -> Author:
    """As far as the client that made the session tells. Its name is in a file beside the events."""
    file = Path(transcript).with_name("workspace.yaml")
    try:
        if not file.is_file():
            return Author.UNDECIDED
        with file.open("rb") as opened:
            client = _CLIENT.search(opened.read(_START_BYTES))
    except OSError:
        return Author.UNDECIDED
    if client is None or client[1] == b"github/cli":
        return Author.UNDECIDED
    if client[1] == b"sdk":
        return Author.SCRIPT
    return Author.UNSURE


def author_by_system_message(text: str, so_far: Author) -> Author:
    if _NOBODY_THERE in text:
        return Author.SCRIPT
    if so_far == Author.UNDECIDED:
        return Author.PERSON
    return so_far
