"""What a tool call runs and writes."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from culi_learn.system.edit import Edit
from culi_learn.system.shell import Grammar
from culi_learn.transcripts.cutting import MAX_TARGET_CHARS

_MOST_SAVED = 16


class ShellLine(Struct, frozen=True):
    text: str
    folder: str = ""  # if the call names one; it may be relative to the session's
    grammar: str = Grammar.POSIX


class Work(Struct, frozen=True):
    """A script can hold several of each."""

    lines: tuple[ShellLine, ...] = ()
    edits: tuple[Edit, ...] = ()


class Undecoded(Struct, frozen=True):
    """A call's arguments. A scan never asks what they hold, so it does not pay for that."""

    decode: Callable[[Any, str], Work]  # takes them and the call's output, and must not raise
    arguments: Any


NO_WORK = Work()


def saved_work(work: Work, redact: Callable[[str], str]) -> dict[str, Any]:
    """For a cursor, which never holds written text."""

    def kept(text: str) -> str:
        return redact(text)[:MAX_TARGET_CHARS]

    lines = work.lines[-_MOST_SAVED:]
    return {
        "lines": [[kept(line.text), kept(line.folder), line.grammar] for line in lines],
        "paths": [kept(edit.path) for edit in work.edits[-_MOST_SAVED:]],
    }


def restored_work(saved: dict[str, Any]) -> Work:
    lines = tuple(ShellLine(*fields) for fields in saved["lines"])
    return Work(lines, tuple(map(Edit, saved["paths"])))
