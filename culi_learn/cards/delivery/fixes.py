"""The fixes that worked before for a call that has just failed."""

from culi_learn.cards.delivery.picks import Pick
from culi_learn.cards.delivery.selection import Selection
from culi_learn.language.failures import classify
from culi_learn.store.index import Tables
from culi_learn.system import paths
from culi_learn.system.place import last_name
from culi_learn.system.shell import Command, Grammar, commands, invocations, without_launchers

_MOST_CARDS = 2
_MOST_PROGRAMS = 50
_MAX_CHARS = 20_000
_OF_THE_PROGRAM = ("command not found", "module not found")  # whatever its arguments were


def fixes_for(
    selection: Selection, call: str, output: str, *, is_path: bool, grammar: str = Grammar.POSIX
) -> list[Pick]:
    """`call` is a shell line, or the path that a file tool was given."""
    start = output[:_MAX_CHARS]
    end = output[_MAX_CHARS:][-_MAX_CHARS:]
    failure = classify(f"{start}\n{end}")
    known = selection.rows(Tables.FIXES, failure)
    if failure == "exit code":
        known += selection.rows(Tables.FIXES, "unknown")  # the same, of a tool that is no shell

    call = call[:_MAX_CHARS]
    ran = [[last_name(call)]]
    if not is_path:
        ran = commands(call, grammar)
    # The program's name narrows the cards cheaply, before any of them is parsed.
    programs = list(dict.fromkeys(words[0] for words in ran))[:_MOST_PROGRAMS]

    found = []
    for number, failed, worked in known:
        if not any(program.lower() in failed.lower() for program in programs):
            continue
        if is_path:
            applies = _is_same_file(selection, call, failed)
        else:
            is_same_mistake = _repeats_mistake(ran, failed, worked, failure, grammar)
            applies = is_same_mistake and _runs_the_same_file(selection, call, failed, grammar)
        card = selection.index.card(number)
        if applies and selection.applies(card):
            found.append(Pick.of(card, "the failure that it fixes"))
        if len(found) == _MOST_CARDS:
            break
    return found


def _is_same_file(selection: Selection, path: str, other: str) -> bool:
    """The same place in the project, in whichever of its worktrees and clones."""
    checkouts = selection.checkouts()
    return _within_project(path, checkouts) == _within_project(other, checkouts)


def _within_project(path: str, checkouts: list[str]) -> str:
    path = paths.joined("", path)
    return paths.key(paths.from_top(path, checkouts) or path)


def _runs_the_same_file(selection: Selection, call: str, failed: str, grammar: str) -> bool:
    """A program that failed under a path is not the one of that name in another folder."""
    program = "".join(_programs_in(failed, grammar)[:1])
    if last_name(program) == program:
        return True
    named = _programs_in(call, grammar) + [word.strip("\"'();") for word in call.split()]
    return any(_is_same_file(selection, word, program) for word in named)


def _programs_in(line: str, grammar: str) -> list[str]:
    found = invocations(line, grammar=grammar)
    return [command.as_path(command.program) for command in found if command.words]


def _repeats_mistake(
    ran: list[Command], failed: str, worked: str, failure: str, grammar: str
) -> bool:
    """Whether the call holds what was wrong with the one that failed."""
    failed_steps = commands(failed, grammar)
    worked_steps = commands(worked, grammar)
    if not failed_steps:
        return False
    plain_failed = without_launchers(failed_steps)
    plain_worked = without_launchers(worked_steps)
    if plain_failed and plain_failed != plain_worked:  # so the mistake was not in the launcher
        failed_steps = plain_failed
        worked_steps = plain_worked
    fix_changed_a_step = worked_steps and worked_steps != failed_steps
    if fix_changed_a_step and ran != failed_steps and all(step in ran for step in worked_steps):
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
