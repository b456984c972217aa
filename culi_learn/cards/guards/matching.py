"""Whether a shell line would run what a guard forbids."""

from itertools import pairwise

from culi_learn.system.shell import Command, commands

MAX_LINE_CHARS = 200_000
# Flags that may stand, with a value, between a program and its subcommand.
_TAKE_A_VALUE = frozenset(
    "-C -c -R --git-dir --work-tree --prefix --dir --cwd --filter --workspace --project "
    "--directory --context --namespace --repo".split()
)


def violated(patterns: list[str], line: str) -> str | None:
    """The first of the patterns that a command of the line matches."""
    ran = commands(line[:MAX_LINE_CHARS])
    for pattern in patterns:
        for command in ran:
            if _matches(pattern.split(), command):
                return pattern
    return None


def _matches(pattern: Command, command: Command) -> bool:
    """The same program and first arguments, and each of the pattern's flags anywhere."""
    if command[0] != pattern[0]:
        return False
    wanted = _arguments(pattern)
    if _arguments(command)[: len(wanted)] != wanted:
        return False
    return all(_has_flag(command, word) for word in pattern if word.startswith("-"))


def _arguments(command: Command) -> list[str]:
    """The words after the program that are neither flags nor their values."""
    arguments = []
    for previous, word in pairwise(command):
        if not word.startswith("-") and previous not in _TAKE_A_VALUE:
            arguments.append(word)
    return arguments


def _has_flag(command: Command, flag: str) -> bool:
    if flag in command:
        return True
    if flag.startswith("--"):
        return any(word.partition("=")[0] == flag for word in command)
    # Short flags may be joined or apart, in any order: -rf, -fr, -r -f.
    letters: set[str] = set()
    for word in command:
        if word.startswith("-") and word[1:].isalpha():
            letters.update(word[1:])
    return letters.issuperset(flag[1:])
