"""Read off a card which command it forbids. The user sees the result before it takes effect."""

import re

from culi_learn.language import command_words
from culi_learn.language.stance import clauses
from culi_learn.store.card import Card
from culi_learn.system import executables
from culi_learn.system.patterns import violated
from culi_learn.system.shell import commands, without_launchers

_MOST_WORDS = 4
_CODE_SPAN = r"`([^`]+)`"


def patterns_of(card: Card) -> list[str]:
    if card.failed and card.worked:
        return _of_fix(card.failed, card.worked)
    return _of_text(card.text)


def _of_fix(failed: str, worked: str) -> list[str]:
    """The shortest start of the failed command that spares the one that worked."""
    worked_steps = commands(worked)
    failed_steps = commands(failed)
    # The launcher is to blame only if the fix kept all that it ran.
    for step in without_launchers(failed_steps) + failed_steps:
        if step in worked_steps:
            continue
        for length in range(1, min(len(step), _MOST_WORDS) + 1):
            pattern = " ".join(step[:length])
            if not violated([pattern], worked):
                return [pattern]
    return []


def _of_text(text: str) -> list[str]:
    """The commands that the text refuses, bar any whose pattern would stop one that it asks for."""
    # Punctuation inside a command would be taken for the end of a clause, so §0, §1 and so on
    # stand in for the code spans.
    text = text.replace("§", "")
    spans = re.findall(_CODE_SPAN, text)
    prose = re.sub(_CODE_SPAN, lambda span: f" §{spans.index(span[1])} ", text)

    asked_for = []
    forbidden = []
    for asked, refused in clauses(prose):
        for number in re.findall(r"§(\d+)", asked):
            asked_for.append(spans[int(number)])
        for phrase in re.split(command_words.BETWEEN_COMMANDS, refused):
            pattern = _named_by(phrase, spans)
            if pattern:
                forbidden.append(pattern)
    if "git push --force" in forbidden:
        forbidden.append("git push -f")

    patterns = []
    for pattern in dict.fromkeys(forbidden):
        if not any(violated([pattern], line) for line in asked_for):
            patterns.append(pattern)
    return patterns


def _named_by(phrase: str, spans: list[str]) -> str:
    """The command that a phrase begins with, or "" if it begins with none."""
    words = re.findall(r"§\d+|[a-z0-9_./-]+", phrase)
    while words and words[0] in command_words.BEFORE_A_COMMAND:
        del words[0]
    if words and words[0].startswith("§"):
        return _named_by_code(spans[int(words[0][1:])])
    return _named_by_prose(words)


def _named_by_code(span: str) -> str:
    steps = commands(span)
    if not steps:
        return ""
    program = steps[0][0]
    if not re.fullmatch(r"[\w-]+", program):  # such as the name of a file
        return ""
    return " ".join(steps[0])


def _named_by_prose(words: list[str]) -> str:
    command = []
    for word in words:
        if word in command_words.AFTER_A_COMMAND:
            break
        command.append(word)
    if not command:
        return ""

    for spelling in command_words.FORCE_PUSH:
        if command[: len(spelling)] == spelling:
            return "git push --force"
    if command[0] in command_words.GIT_VERBS:
        names_a_target = not command_words.BEFORE_A_TARGET.isdisjoint(words)
        has_only_flags = all(word.startswith("-") for word in command[1:])
        if has_only_flags and not names_a_target:
            return " ".join(["git", *command])
        return ""
    if _is_program(command[0]):
        return " ".join(command[:_MOST_WORDS])
    return ""


def _is_program(word: str) -> bool:
    if word in command_words.PROGRAMS:
        return True
    return word not in command_words.ALSO_PROSE and bool(executables.find(word))
