"""What a command runs in turn. Hooks use this, for the few lines that need it."""

from culi_learn.system import programs
from culi_learn.system.shell import (
    SHELLS,
    WRAPPERS,
    Command,
    Invocation,
    commands,
    invocations,
    is_assignment,
    is_cmdlet,
    is_of_windows,
    name_of,
    unwrapped,
)

_MOST_WORDS_OF_A_WRAPPER = 12
_FIND_ACTIONS = ("-exec", "-execdir", "-ok")
_BEFORE_A_PACKAGE = ("--with", "--from", "--package", "--filter")
_STANDARD_INPUT = ("-", "/dev/stdin")
# A known wrapper's flags that take a value.
_TAKE_A_VALUE = {
    "caffeinate": "-t -w",
    "doas": "-u",
    "env": "-u -C --unset --chdir",
    "exec": "-a",
    "flock": "-w -E --timeout",
    "ionice": "-c -n",
    "nice": "-n",
    "stdbuf": "-i -o -e",
    "sudo": "-u -g -C -D -h -p --user --group",
    "time": "-f -o",
    "timeout": "-s -k --signal --kill-after",
    "watch": "-n --interval",
    "xargs": "-I -n -P -d -L -s -a",
}
_TAKE_AN_OPERAND = ("timeout", "flock", "script")  # a duration or a file, before the command


def run_by(invocation: Invocation, depth: int) -> list[Invocation]:
    program, *arguments = invocation.words
    own_shell = (*invocation.subshells, object())
    if program not in WRAPPERS:
        return _shell_behind(invocation, depth)
    if program == "find":
        return _run_by_find(invocation, depth)
    if program == "eval":
        return invocations(" ".join(arguments), depth, invocation.subshells)
    if program == "trap":
        return invocations("".join(arguments[:1]), depth, own_shell)
    if program in SHELLS or program in (".", "source", "su"):
        return invocations(_script_of(invocation), depth, own_shell)
    if program == "command" and arguments[:1] in (["-v"], ["-V"]):
        return []  # this only looks a name up
    if program in ("flock", "script") and _inline_script(arguments[:3]):
        return invocations(_inline_script(arguments), depth, own_shell)

    words = _wrapped_words(program, arguments)
    if program in ("watch", "env") and len(words) == 1:  # the command may be one quoted text
        return invocations(words[0], depth, own_shell)
    if program == "sudo" and not words:  # `sudo -s` is a shell
        return invocations(invocation.input or "", depth, own_shell)
    if program == "xargs":
        words += (invocation.input or "").split()
    return unwrapped(invocation.running(words), depth)


def behind(wanted: Command, command: Command) -> Command | None:
    """The words from the wanted program on, if a wrapper that we do not know seems to run it.

    The more that `wanted` says, the less likely it is that the words are there by chance.
    """
    program = wanted[0]
    is_telling = len(wanted) > 1 and program not in programs.ALSO_SUBCOMMANDS
    if len(wanted) == 1 and program in programs.ALSO_SUBCOMMANDS:
        return None
    if command[0] in WRAPPERS or _takes_data(command[0]):
        return None  # what a known wrapper runs is listed as a command of its own
    if _wraps_nothing_on_windows(command[0]):
        return None
    for at in range(1, min(len(command), _MOST_WORDS_OF_A_WRAPPER)):
        word = command[at]
        if _is_the_program(word, program):
            if is_telling or _may_start_at(command, at):
                return [program, *command[at + 1 :]]
            return None
        if word in programs.LAUNCHING_WORDS or word in WRAPPERS:
            continue
        if _takes_data(word) or word in programs.WORDS_BEFORE_DATA:
            return None
    return None


def behind_a_runner(wanted: Command, command: Command) -> list[Command]:
    """The wanted program's commands in an environment, a container or another machine."""
    if _wraps_nothing_on_windows(command[0]):
        return []
    head = command[:_MOST_WORDS_OF_A_WRAPPER]
    for at, word in enumerate(head):
        runner = name_of(word)
        if runner in programs.ENVIRONMENTS:
            return _run_in_environment(wanted[0], command[at:])
        if _takes_data(runner) or word in programs.WORDS_BEFORE_DATA:
            break
    return []


def _run_in_environment(program: str, command: Command) -> list[Command]:
    has_launched = command[0] in programs.LAUNCH_AT_ONCE
    for at in range(1, min(len(command), 2 * _MOST_WORDS_OF_A_WRAPPER)):
        word = command[at]
        if command[at - 1] in _BEFORE_A_PACKAGE:
            continue
        is_own_subcommand = at == 1 and word in programs.ALSO_SUBCOMMANDS  # `pnpm rm`
        if has_launched and name_of(word) == program and not is_own_subcommand:
            return [[program, *command[at + 1 :]]]
        is_a_line = command[0] == "ssh" or command[at - 1] in ("-c", "-lc", "--run")
        if is_a_line and " " in word:
            return [inner for inner in commands(word) if inner[0] == program]
        if word in programs.LAUNCHING_WORDS or word == "-m":
            has_launched = True
        elif word in programs.TAKE_DATA or word in programs.WORDS_BEFORE_DATA:
            break
    return []


def _is_the_program(word: str, program: str) -> bool:
    """And not some file of that name."""
    if word.lower() in (f"{program}.exe", f"{program}.cmd"):
        return True
    return name_of(word) == program and (word == program or "/bin/" in word)


def _takes_data(program: str) -> bool:
    is_python = program.startswith("python")
    return is_python or program in programs.TAKE_DATA or program in programs.ENVIRONMENTS


def _wraps_nothing_on_windows(program: str) -> bool:
    """Its words are data, or it is listed again: under its plain name, or as what it runs."""
    name = program.lower()
    if is_of_windows(name) or name in programs.TAKE_DATA_ON_WINDOWS:
        return True
    return name != program and (is_cmdlet(name) or _takes_data(name) or name in WRAPPERS)


def _may_start_at(command: Command, at: int) -> bool:
    """Whether nothing suggests that this word is a subcommand, a name or a flag's value."""
    is_last = at == len(command) - 1
    previous = command[at - 1]
    if previous == "--":
        return True
    if is_last and command[at] in programs.IDLE_WITHOUT_ARGUMENTS:
        return False
    if previous.startswith("--") and "=" not in previous:
        return False
    if previous.startswith("-") and is_last:
        return False
    return all(_sets_a_wrapper_up(command[before - 1], command[before]) for before in range(1, at))


def _sets_a_wrapper_up(previous: str, word: str) -> bool:
    if word in programs.LAUNCHING_WORDS or word in WRAPPERS or is_assignment(word):
        return True
    return previous.startswith("-") or word.startswith(("-", ".", "/")) or word[:1].isdigit()


def _shell_behind(invocation: Invocation, depth: int) -> list[Invocation]:
    shell = next(name for name in map(name_of, [*invocation.words, "sh"]) if name in SHELLS)
    words = behind([shell, "-c"], invocation.words)
    if words is None:
        return []
    script = _script_of(invocation.running(words))
    return invocations(script, depth, (*invocation.subshells, object()))


def _run_by_find(invocation: Invocation, depth: int) -> list[Invocation]:
    actions: list[list[str]] = []
    is_in_action = False
    for word in invocation.words:
        if word in (";", "+"):
            is_in_action = False
        elif is_in_action:
            actions[-1].append(word)
        elif word in _FIND_ACTIONS:
            actions.append([])
            is_in_action = True
    found = []
    for words in actions:
        inner = Invocation(invocation.subshells)
        inner.words = words
        found += unwrapped(inner, depth)
    return found


def _script_of(shell: Invocation) -> str:
    """What a shell runs, if the line shows it: after `-c`, or else its input."""
    arguments = shell.words[1:]
    if "-n" in arguments[:1]:
        return ""  # it only checks the syntax
    inline = _inline_script(arguments)
    if inline:
        return inline
    for previous, word in zip(shell.words, arguments, strict=False):
        if word == "-s" or word in _STANDARD_INPUT:
            break
        if not word.startswith("-") and not _takes_an_option(previous):
            return ""  # a file is the script, and the input is its data
    return shell.input or ""


def _takes_an_option(flags: str) -> bool:
    """As in `-euo pipefail`."""
    return flags.startswith(("-", "+")) and flags.endswith(("o", "O"))


def _inline_script(arguments: list[str]) -> str:
    """What follows `-c`, or a group of flags such as `-lc`."""
    has_flag = False
    for word in arguments:
        if has_flag and not word.startswith("-"):
            return word
        if word.startswith("-") and word[1:].isalpha() and "c" in word:
            has_flag = True
    return ""


def _wrapped_words(wrapper: str, arguments: list[str]) -> list[str]:
    take_a_value = _TAKE_A_VALUE.get(wrapper, "").split()
    at = 0
    while at < len(arguments) and arguments[at].startswith("-"):
        if arguments[at] in take_a_value:
            at += 1
        at += 1
    if wrapper in _TAKE_AN_OPERAND:
        at += 1
    return arguments[at:]
