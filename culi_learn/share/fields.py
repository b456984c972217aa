"""The values of a file's front matter. A bad one raises ValueError, with the cause and the fix."""

import re
from typing import Any

from culi_learn.redaction.redact import redact
from culi_learn.system.text import one_line

_MOST_ENTRIES = 50
_MAX_ENTRY_CHARS = 200
_COMMA_OUTSIDE_BRACES = r",(?![^{}]*\})"


def text_of(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key, "")
    if not isinstance(value, str):
        raise ValueError(f"its `{key}` must be text. Put quotes around it")
    return value.strip()


def flag(fields: dict[str, Any], key: str) -> bool:
    value = str(fields.get(key.lower(), "")).strip().lower()
    if value in ("true", "yes", "on"):
        return True
    if value in ("false", "no", "off", "", "null"):
        return False
    raise ValueError(f"its `{key}` must be true or false")


def text_list(fields: dict[str, Any], key: str) -> list[str]:
    """A list, or one text with commas."""
    items = fields.get(key, "")
    if isinstance(items, str):
        items = items.split(",")
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise ValueError(f"its `{key}` must be a list of texts, with no space after a colon")
    return [item.strip() for item in items if item.strip()]


def trigger_list(fields: dict[str, Any], key: str) -> tuple[str, ...]:
    if fields.get(key) in ("null", "~"):
        return ()
    return _checked(text_list(fields, key), key)


def glob_list(fields: dict[str, Any], key: str) -> tuple[str, ...]:
    """A list, or texts with commas, of which those in `*.{ts,tsx}` part nothing."""
    items = fields.get(key.lower(), "")
    if isinstance(items, str):
        items = [re.sub(r"^\[([^\[\]]*[*,][^\[\]]*)\]$", r"\1", items.strip())]
    globs = []
    for item in text_list({key: items}, key):
        for piece in re.split(_COMMA_OUTSIDE_BRACES, item):
            glob = re.sub(r", +", ",", piece.strip(" \"'“”‘’"))
            globs.append(re.sub(r"\\(?![\[\]])", "/", glob))  # as typed on Windows
    for glob in globs:
        if re.match(r"~/|\.\./|[A-Za-z]:/", glob):
            raise ValueError(f"its `{key}` has `{glob}`. Give paths from the project's top")
    return _checked([glob for glob in globs if glob not in ("", "null", "~")], key)


def _checked(entries: list[str], key: str) -> tuple[str, ...]:
    if len(entries) > _MOST_ENTRIES or any(len(entry) > _MAX_ENTRY_CHARS for entry in entries):
        raise ValueError(
            f"its `{key}` may have {_MOST_ENTRIES} entries of {_MAX_ENTRY_CHARS} characters at most"
        )
    return tuple(dict.fromkeys(one_line(redact(entry)) for entry in entries))
