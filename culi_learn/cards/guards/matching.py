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
    return next((p for p in patterns if any(_matches(p.split(), words) for words in ran)), None)


def _matches(pattern: Command, words: Command) -> bool:
    """The same program and first arguments, and each of the pattern's flags anywhere."""
    if words[0] != pattern[0]:
        return False
    wanted = _arguments(pattern)
    flags = (word for word in pattern if word.startswith("-"))
    return _arguments(words)[: len(wanted)] == wanted and all(_has(words, flag) for flag in flags)


def _arguments(words: Command) -> Command:
    pairs = pairwise(words)
    return [word for last, word in pairs if not word.startswith("-") and last not in _TAKE_A_VALUE]


def _has(words: Command, flag: str) -> bool:
    if flag.startswith("--"):
        return any(flag in (word, word.partition("=")[0]) for word in words)
    letters = {c for word in words if word[:1] == "-" and word[1:].isalpha() for c in word[1:]}
    return flag in words or letters.issuperset(flag[1:])
