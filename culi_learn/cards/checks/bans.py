"""Which of the commands that a card seems to refuse it really bans, and whether outright."""

import re

from culi_learn.cards.checks.naming import Names, is_a_command
from culi_learn.cards.checks.pattern import patterns_of
from culi_learn.cards.checks.shapes import Reading
from culi_learn.language import command_words
from culi_learn.language import rule_phrases as say
from culi_learn.language.stance import clauses
from culi_learn.store.card import Card
from culi_learn.store.check import Check

_WORD = r"[\w./-]+"
_ITEM = rf"(?:{say.SPAN}|\b(?:{'|'.join(sorted(command_words.PROGRAMS))})\b)"
_COMMA_IN_A_LIST = rf"({_ITEM}), (?=(?:{_ITEM},? ){{0,5}}n?or {_ITEM})"
_BEFORE_AN_ORDER = r"(?:please|you|we|(?:always )?(?:use|run|prefer)(?: \S+){1,3})?"
_FILLER = command_words.BEFORE_A_COMMAND | {"or", "nor", "and", "command", "commands", "force-push"}


def banned(card: Card, names: Names) -> Reading | None:
    prose = re.sub(_COMMA_IN_A_LIST, r"\1 or ", names.prose)  # a comma would end the clause
    candidates = patterns_of(Card(names.quoted(prose)))
    if not candidates:
        return None
    sides = [
        (names.spelled(asked).lower(), names.spelled(refused).lower())
        for asked, refused in clauses(prose)
    ]
    asks_for_a_program = any(_names_a_program(asked) for asked, _ in sides)

    patterns = []
    is_whole = True
    is_an_order = True  # unlike "The build does not use npm"
    for pattern in candidates:
        asked, refused = _clause_of(pattern, sides)
        rest = _left_over(refused, candidates)
        if not _is_a_command(pattern, card.text, asks_for_a_program):
            continue
        if pattern in command_words.EVERYDAY and rest and not re.search(say.PERMISSION, rest):
            continue  # "Never commit secrets"
        patterns.append(pattern)
        is_for_one_purpose = re.search(r"\b(?:for|to|in|on)\b", _without_harmless(asked))
        if rest or is_for_one_purpose:
            is_whole = False
        if not re.fullmatch(_BEFORE_AN_ORDER, asked):
            is_an_order = False
    if not patterns:
        return None
    has_leading_words = any(_limits_what_follows(asked) for asked, _ in sides)
    after_opening = re.sub(rf"(?i)^{say.OPENING}(?:{say.NEVER})?", "", prose)
    has_lead_in = re.match(r"[^:§]{1,60}: ", after_opening)
    is_about_one_task = "without" in prose.lower()  # "Start it without sudo"
    if has_leading_words or has_lead_in or is_about_one_task:
        is_whole = False
    return Reading(Check(pattern=patterns), is_whole=is_whole, is_exact=is_an_order)


def _clause_of(pattern: str, sides: list[tuple[str, str]]) -> tuple[str, str]:
    """The one that holds most of the pattern's words."""
    words = pattern.lower().split()
    return max(sides, key=lambda side: sum(word in side[1] for word in words))


def _left_over(refused: str, patterns: list[str]) -> str:
    """What a clause says beside the commands."""
    spoken_for = {*_FILLER, *re.findall(_WORD, " ".join(patterns).lower())}
    clause = re.split(r" (?:because|since) ", refused)[0]
    words = re.findall(_WORD, _without_harmless(clause), re.ASCII)
    return " ".join(word for word in words if word not in spoken_for)


def _without_harmless(clause: str) -> str:
    return re.sub(say.HARMLESS_END + "$", "", " " + clause.strip()).strip()


def _limits_what_follows(clause: str) -> bool:
    return re.match(say.LEADING_CONDITION, _without_harmless(clause)) is not None


def _names_a_program(clause: str) -> bool:
    words = set(re.findall(_WORD, clause)) - command_words.ALSO_PROSE - {"go", "just", "find"}
    return not command_words.PROGRAMS_IN_CODE.isdisjoint(words)


def _is_a_command(pattern: str, text: str, asks_for_a_program: bool) -> bool:
    """And not a name in code, or a word of prose that is also some program's name."""
    program, *rest = pattern.split()
    if re.search(rf"(?i)\b(?:run|running|execute) `?{re.escape(program)}\b", text):
        return not rest or f"`{program} " in text or _goes_on_as_a_command(rest[0])
    if f"`{program}" in text:
        return is_a_command(pattern) or (asks_for_a_program and pattern.islower())
    if rest:
        return _goes_on_as_a_command(rest[0])
    return program in command_words.PROGRAMS or asks_for_a_program


def _goes_on_as_a_command(word: str) -> bool:
    return word.startswith("-") or word in command_words.SUBCOMMANDS
