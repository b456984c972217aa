"""The fixes that worked before for a call that has just failed."""

import os

from culi_learn.cards.selection import Selection
from culi_learn.language.failures import classify
from culi_learn.system.home import is_within
from culi_learn.system.shell import Command, commands, first_word

_MOST_CARDS = 2
_MOST_PROGRAMS = 50
_MAX_CHARS = 20_000
_OF_THE_PROGRAM = ("command not found", "module not found")  # whatever its arguments were


def fixes_for(selection: Selection, call: str, output: str, *, is_path: bool) -> dict[str, str]:
    """`call` is a shell line, or the path that a file tool was given."""
    start = output[:_MAX_CHARS]
    end = output[_MAX_CHARS:][-_MAX_CHARS:]
    failure = classify(f"{start}\n{end}")
    failures = [failure]
    if failure == "exit code":
        failures.append("unknown")  # the same, of a tool that is no shell

    call = call[:_MAX_CHARS]
    ran = [[os.path.basename(call)]]
    if not is_path:
        ran = commands(call)
    # The program's name narrows the cards cheaply, before any of them is parsed.
    programs = list(dict.fromkeys(words[0] for words in ran))[:_MOST_PROGRAMS]

    found: dict[str, str] = {}
    for card, text, failed, worked in selection.cards.fixes(failures, programs):
        if is_path:
            applies = _is_same_file(selection, call, failed)
        else:
            is_same_mistake = _repeats_mistake(ran, failed, worked, failure)
            applies = is_same_mistake and _runs_the_same_file(selection, call, failed)
        if applies:
            found[card] = text
        if len(found) == _MOST_CARDS:
            break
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


def _repeats_mistake(ran: list[Command], failed: str, worked: str, failure: str) -> bool:
    """Whether the call holds what was wrong with the one that failed."""
    failed_steps = commands(failed)
    worked_steps = commands(worked)
    if not failed_steps:
        return False
    fix_changed_a_step = worked_steps and worked_steps != failed_steps
    if fix_changed_a_step and all(step in ran for step in worked_steps):
        return False  # the call already is the fix

    wrong_step = _wrong_step(failed_steps, worked_steps)
    wrong_arguments = set(wrong_step[1:]).difference(*worked_steps)
    if wrong_arguments and failure not in _OF_THE_PROGRAM:
        program = wrong_step[0]
        return any(step[0] == program and wrong_arguments.issubset(step) for step in ran)

    if wrong_step[1:2] == ["-m"]:
        length = 3  # python -m module
    elif failure in _OF_THE_PROGRAM:
        length = 1
    else:
        length = 2  # the program and its subcommand
    return any(step[:length] == wrong_step[:length] for step in ran)


def _wrong_step(failed_steps: list[Command], worked_steps: list[Command]) -> Command:
    """The first that the fix did away with, or else the last."""
    for step in failed_steps:
        if step not in worked_steps:
            return step
    return failed_steps[-1]
