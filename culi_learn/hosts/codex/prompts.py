"""The person's words in a prompt that an editor or the desktop app has put together."""

import re
from typing import NamedTuple

LONG_MARKER = "## My request for Codex:"
_REQUEST = re.compile(r"## My request for Codex:|^## My request:", re.MULTILINE)
_SECTION = re.compile(r"^# (?=[^\n]{1,80}:[ \t]*$)", re.MULTILINE)
_COMMENT_HEADING = re.compile(r"^## (?=[\w ]{0,30}Comment \d+)", re.MULTILINE)
_COMMENT_LABEL = re.compile(r"^Comment:", re.MULTILINE)


class Prompt(NamedTuple):
    request: str
    comments: str  # on a diff or a page


def parts_of(raw: str) -> Prompt:
    """Selections, open tabs and attached files stand before the request, and are left out."""
    markers = list(_REQUEST.finditer(raw))
    has_sections = _SECTION.match(raw.lstrip()) is not None
    if markers and (has_sections or LONG_MARKER in raw):
        last = markers[-1]
        return Prompt(raw[last.end() :], _comments(raw[: last.start()]))
    if has_sections and (comments := _comments(raw)):
        return Prompt("", comments)
    return Prompt(raw, "")


def _comments(context: str) -> str:
    found = []
    for section in _SECTION.split(context):
        title = section.partition(":")[0]
        if title.startswith("Context from my IDE"):
            break  # a selection could imitate any section that follows
        if not title.endswith(" comments"):
            continue
        for comment in _COMMENT_HEADING.split(section)[1:]:
            _, *labelled = _COMMENT_LABEL.split(comment)
            if labelled and comment.startswith("User Comment"):  # the rest are a reviewing model's
                found.append(labelled[-1].strip())
    return "\n".join(found)
