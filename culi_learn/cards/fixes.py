"""The fixes that worked before for a call that has just failed."""

import os

from culi_learn.cards.selection import Selection
from culi_learn.language.failures import classify
from culi_learn.system.home import is_within
from culi_learn.system.shell import commands, first_word

_MOST_CARDS = 2
_MAX_CHARS = 20_000
_OF_THE_PROGRAM = ("command not found", "module not found")  # whatever its arguments were


def fixes_for(selection: Selection, call: str, output: str, *, is_path: bool) -> dict[str, str]:
    """`call` is a shell line, or the path that a file tool was given."""
    failure = classify(output[:_MAX_CHARS] + "\n" + output[_MAX_CHARS:][-_MAX_CHARS:])
    call = call[:_MAX_CHARS]
    ran = [[os.path.basename(call)]] if is_path else commands(call)
    # The program's name narrows the cards cheaply, before any of them is parsed.
    names = list(dict.fromkeys(words[0] for words in ran))[:50]
    failures = [failure]
    if failure == "exit code":
        failures.append("unknown")  # the same, of a tool that is no shell
    rows = selection.cards.fixes(failures, names)
    found: dict[str, str] = {}
    for card, text, failed, worked in rows:
        if is_path:
            applies = _is_same_file(selection, call, failed)
        else:
            applies = _repeats(ran, failed, worked, failure)
            applies = applies and _runs_the_same_file(selection, call, failed)
        if applies and len(found) < _MOST_CARDS:
            found[card] = text
    return found


def _is_same_file(selection: Selection, path: str, other: str) -> bool:
    """The same place in the project, in whichever of its worktrees and clones."""
    checkouts = selection.checkouts()
    return _within_project(path, checkouts) == _within_project(other, checkouts)


def _within_project(path: str, checkouts: list[str]) -> str:
    path = os.path.normpath(path)
    holders = [checkout for checkout in checkouts if is_within(path, checkout)]
    if not holders:
        return path
    return os.path.relpath(path, max(holders, key=len))


def _runs_the_same_file(selection: Selection, call: str, failed: str) -> bool:
    """A program that failed under a path is not the one of that name in another folder."""
    program = first_word(failed)
    if "/" not in program or "=" in program:
        return True
    return any(_is_same_file(selection, word.strip("\"'();"), program) for word in call.split())


def _repeats(ran: list[list[str]], failed: str, worked: str, failure: str) -> bool:
    """Whether the call holds what was wrong with the one that failed."""
    before, after = commands(failed), commands(worked)
    if not before or (after != before and after and all(step in ran for step in after)):
        return False
    step = next((step for step in before if step not in after), before[-1])
    kept = {word for words in after for word in words}
    dropped = {word for word in step[1:] if word not in kept}
    lead = 3 if step[1:2] == ["-m"] else 1 if failure in _OF_THE_PROGRAM else 2
    if failure in _OF_THE_PROGRAM or not dropped:
        return any(words[:lead] == step[:lead] for words in ran)
    return any(words[0] == step[0] and dropped <= set(words) for words in ran)
