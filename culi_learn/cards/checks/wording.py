"""A check in words, for the person and for the agent. Hooks use this."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from culi_learn.store.check import Check

_MOST_EXCUSES = 6
_EXAMPLES = 3


def in_words(check: Check, only: str = "") -> str:
    """It ends the sentence "It stops …". `only` is the one pattern or path to name."""
    patterns = [entry for entry in check.pattern if only in ("", entry)]
    paths = [entry for entry in check.path if only in ("", entry)]
    subjects = []
    if patterns:
        subjects.append(_either(patterns))
    if paths:
        subjects.append(f"writing {_either(paths)}")
    text = ", or ".join(subjects)
    if check.contains:
        text += f" with {_either(check.contains)}"
    if check.lacks:
        text += f" without {_either(check.lacks)}"
    if check.on_branch:
        text += f" on the branch {_either(check.on_branch)}"
    if check.unless_ran:
        text += f", unless {_some_of(check.unless_ran)} has run since the last edit"
    if check.unless_changed:
        text += f", unless {_either(check.unless_changed)} was edited in the session"
    return text


def _some_of(entries: tuple[str, ...]) -> str:
    """The usual ways to lint or to test run to dozens."""
    if len(entries) <= _MOST_EXCUSES:
        return _either(entries)
    named = ", ".join(f"`{entry}`" for entry in entries[:_EXAMPLES])
    return f"{named} or one of {len(entries) - _EXAMPLES} like them"


def _either(entries: Iterable[str]) -> str:
    return " or ".join(f"`{entry}`" for entry in entries)
