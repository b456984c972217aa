"""The entries of triggers and checks, in the form in which they are matched.

Each function raises UsageError for an entry that could match nothing, or that holds a secret.
"""

import re
from collections.abc import Sequence

from culi_learn.cards.checks.action import Site
from culi_learn.language.telling import roots
from culi_learn.redaction.redact import redact
from culi_learn.system.errors import UsageError
from culi_learn.system.paths import is_full
from culi_learn.system.shell import commands

_MOST_CHARS = 300


def as_literal(written: str) -> str:
    if not written.strip():
        raise UsageError("It is empty. Give it a value, or leave it out.")
    if len(written) > _MOST_CHARS or not written.replace("\t", " ").isprintable():
        raise UsageError(f"Give one line of at most {_MOST_CHARS} characters.")
    if redact(written) != written:
        raise UsageError("That looks like a secret, and is not stored. Give only its start.")
    return written


def as_pattern(written: str) -> str:
    found = commands(as_literal(written))
    if not found or re.search(r"[*|;&$'\"\\^]", written):
        raise UsageError(
            f"{written!r} is not a pattern. Give a command's first words, with no quotes or "
            'wildcards inside, as in "git push --force".'
        )
    return " ".join(found[0])


def as_glob(written: str, checkouts: Sequence[str] = ()) -> str:
    """A full path is taken if it lies in one of the project's `checkouts`."""
    advice = 'Give a glob from the project\'s top, as in "src/**/*.py".'
    glob = as_literal(written).strip().replace("\\", "/")
    if glob.startswith("~/") or is_full(glob):
        inside = Site("", checkouts, "").in_project(glob, "")
        if inside is None:
            raise UsageError(f"{glob} lies outside the card's project. {advice}")
        glob = inside
        if "/" not in glob:  # a bare name would match at any depth
            glob = f"./{glob}"
    names = [name for name in glob.split("/") if name not in ("", ".")]
    if not names or ".." in names or glob.startswith("!"):
        raise UsageError(f"{glob!r} names no file in the project. {advice}")
    return glob


def as_branch(written: str) -> str:
    if len(as_literal(written).split()) > 1:
        raise UsageError(f"{written!r} is no branch. Repeat --on-branch for each name or glob.")
    return written.strip().removeprefix("refs/heads/")


def as_check_entry(key: str, written: str, checkouts: Sequence[str] = ()) -> str:
    if key in ("pattern", "unless_ran"):
        return as_pattern(written)
    if key in ("path", "unless_changed"):
        return as_glob(written, checkouts)
    if key == "on_branch":
        return as_branch(written)
    return as_literal(written)


def as_word(written: str) -> str:
    word = " ".join(as_literal(written).split())
    found = roots(word)
    is_one_letter = len(found) == 1 and len(found[0]) == 1 and found[0].isascii()  # as of "C++"
    if is_one_letter:
        raise UsageError(
            f"{written!r} would match as the letter {found[0]}. Give a word or a path."
        )
    if not found:
        raise UsageError(f"{written!r} is in too many requests to mark a moment. Give another.")
    return word
