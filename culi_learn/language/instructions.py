"""Whether a sentence reads as a standing instruction, and what it is about. It needs no model."""

import re
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from culi_learn.language import instruction_words as wording
from culi_learn.language.stop_words import FILLER
from culi_learn.language.words import words

_LONGEST_PHRASE_WORDS = 4
_LONGEST_ORDER_CHARS = 140  # a longer sentence with no lasting word describes a task
_STEM_CHARS = 5  # endings differ in most languages, and beginnings seldom do
_KOREAN_STEM_CHARS = 2
_CLAUSE_BREAK = r"[,;:，；、()—]| - |\.\."
_MACHINE_START = (
    r"[\[<{#|>$❯⏺⎿/]|[\w.]*(?i:error|warn|warning|info|debug|fatal|hint|exception) ?[:\[]"
    r"|(?:npm )?(?:ERR|WARN|INFO|DEBUG)|npm (?:warn|notice|error)"
)
_MACHINE_MARK = r":\d+[: ]|\t|   |\*\*|\$ARGUMENTS|</"  # as in a time, a table or markup
# Japanese grammar is written in hiragana, and these Chinese characters are grammar too.
_GRAMMAR = "[ぁ-ゖ的了吧请請都要用把在是和我你们]"

# These stand in a topic for all the ways to say so. No word has brackets.
ASK_FIRST = "(ask first)"
NEED_NOT_ASK = "(need not ask)"


class Force(IntEnum):
    NONE = 0
    ORDER = 1  # it may be for one task only
    LASTING = 2


class Reading(NamedTuple):
    force: Force
    is_negative: bool
    is_question: bool
    topic: tuple[str, ...]


def read(sentence: str) -> Reading | None:
    """None for what can neither be an instruction nor repeat one."""
    if sentence.endswith((":", "：")):
        return None
    if re.match(_MACHINE_START, sentence) or re.search(_MACHINE_MARK, sentence):
        return None
    text = sentence.casefold().replace("’", "'").lstrip("-*• ")
    if text.isascii():  # most sentences have no marking word, and are not worth taking apart
        found = words(text)
        if _marking_words().isdisjoint(found):
            return Reading(Force.NONE, False, text.endswith("?"), stems(found))
    clauses = _clauses(text)
    phrases = _known_phrases(clauses)
    if not clauses or _has(text, phrases, wording.PASSING, wording.PASSING_PIECES):
        return None
    is_question = text.rstrip("!.。").endswith(wording.QUESTION_ENDS)
    if _opens(clauses[0], wording.QUESTION_OPENINGS):
        is_question = True
    force = Force.NONE
    if not is_question:
        force = _force(text, clauses, phrases)
    is_negative = _has(text, phrases, wording.NEGATIONS, wording.NEGATION_PIECES)
    reading = Reading(force, is_negative, is_question, _topic(text))
    if not phrases.isdisjoint(wording.POINTING):
        return _beyond_the_task(reading, clauses)
    if all(wording.ASKING_MARKS.isdisjoint(clause) for clause in clauses):
        return reading
    return _with_consent(reading, text)


def _beyond_the_task(reading: Reading, clauses: list[list[str]]) -> Reading | None:
    """In "remove these, I don't want mocks" the second clause can repeat a rule, but set none."""
    rest = " ".join(" ".join(clause) for clause in clauses if wording.POINTING.isdisjoint(clause))
    if not re.search(wording.REFUSAL, rest):
        return None
    return reading._replace(force=Force.NONE, topic=_topic(rest))


def _with_consent(reading: Reading, text: str) -> Reading:
    """ "Ask before you push" and "don't push unless I say so" are the same ban."""
    consent = _consent(text)
    if not consent:
        return reading
    action = _topic(re.sub(f"{wording.ASKING}|{wording.UNASKED}", " ", text))
    if not action:
        return reading
    force = reading.force
    if not reading.is_question and len(text) <= _LONGEST_ORDER_CHARS:
        force = max(force, Force.ORDER)
    return Reading(force, consent == ASK_FIRST, reading.is_question, (consent, *action))


def _consent(text: str) -> str:
    for clause in re.split(_CLAUSE_BREAK, text):
        asking = re.search(wording.ASKING, clause)
        mention = asking or re.search(wording.UNASKED, clause)
        if not mention:
            continue
        is_refused = bool(re.search(wording.REFUSAL, clause[: mention.start()]))
        if bool(asking) != is_refused:
            return ASK_FIRST
        # "I told you to" insists on an order, and gives no leave.
        if not mention[0].endswith("you to"):
            return NEED_NOT_ASK
    return ""


def _clauses(text: str) -> list[list[str]]:
    """The words of each, from the first that counts."""
    clauses = []
    for clause in re.split(_CLAUSE_BREAK, text):
        found = [word.strip('.!?"`¡¿।') for word in clause.split()]
        while found and found[0] in wording.LEAD_INS:
            del found[0]
        if found:
            clauses.append(found)
    return clauses


def _known_phrases(clauses: list[list[str]]) -> set[str]:
    starts = _first_words()
    phrases = set()
    for clause in clauses:
        for at, word in enumerate(clause):
            if word in starts:
                for length in range(1, _LONGEST_PHRASE_WORDS + 1):
                    phrases.add(" ".join(clause[at : at + length]))
    return phrases


@cache
def _first_words() -> frozenset[str]:
    sought = wording.LASTING | wording.ORDERS | wording.NEGATIONS | wording.PASSING
    sought |= wording.POINTING
    return frozenset(phrase.split()[0] for phrase in sought)


def _has(text: str, phrases: set[str], sought: frozenset[str], pieces: frozenset[str]) -> bool:
    if not phrases.isdisjoint(sought):
        return True
    return not text.isascii() and any(piece in text for piece in pieces)


def _opens(clause: list[str], openings: frozenset[str]) -> bool:
    if clause[0] in openings or " ".join(clause[:2]) in openings:
        return True
    return " ".join(clause[:3]) in openings


def _force(text: str, clauses: list[list[str]], phrases: set[str]) -> Force:
    if _has(text, phrases, wording.LASTING, wording.LASTING_PIECES):
        return Force.LASTING
    if any(map(_opens_a_rule, clauses)):
        return Force.LASTING
    if len(text) > _LONGEST_ORDER_CHARS:
        return Force.NONE
    if _has(text, phrases, wording.ORDERS, wording.ORDER_PIECES):
        return Force.ORDER
    for clause in clauses:
        if _opens(clause, wording.BAN_OPENINGS) or _opens(clause, wording.ORDER_OPENINGS):
            return Force.ORDER
    return Force.NONE


def _opens_a_rule(clause: list[str]) -> bool:
    if len(clause) < 2:
        return False
    if _opens(clause, wording.REPORTING) or _opens(clause[1:], wording.REPORTING):
        return False
    return _opens(clause, wording.LASTING_OPENINGS) or clause[1] in wording.LASTING_SECOND_WORDS


def _topic(text: str) -> tuple[str, ...]:
    if not text.isascii():
        for piece in _marking_pieces():
            text = text.replace(piece, " ")
        text = re.sub(_GRAMMAR, " ", text)
        text = re.sub("[가-힣]+", _korean_stem, text)
    return stems(words(text))


def stems(found: list[str]) -> tuple[str, ...]:
    empty = _empty_words()
    telling = [wording.SYNONYMS.get(word, word) for word in found if word not in empty]
    return tuple(sorted({word.removesuffix("s")[:_STEM_CHARS] for word in telling}))


def _korean_stem(word: re.Match[str]) -> str:
    """A lone syllable is mostly a particle."""
    if len(word[0]) < _KOREAN_STEM_CHARS:
        return " "
    return f" {word[0][:_KOREAN_STEM_CHARS]} "


@cache
def _marking_words() -> frozenset[str]:
    """One word of each phrase that bears on a reading: its longest, which is the least common."""
    phrases = wording.LASTING_OPENINGS | wording.LASTING | wording.LASTING_SECOND_WORDS
    phrases |= wording.BAN_OPENINGS | wording.ORDER_OPENINGS | wording.ORDERS
    phrases |= wording.NEGATIONS | wording.PASSING | wording.POINTING | wording.ASKING_MARKS
    return frozenset(max(words(phrase), key=len) for phrase in phrases if phrase.isascii())


@cache
def _marking_pieces() -> list[str]:
    return sorted(wording.LASTING_PIECES | wording.ORDER_PIECES)


@cache
def _empty_words() -> frozenset[str]:
    marking = wording.LASTING_OPENINGS | wording.LASTING | wording.NEGATIONS | wording.LEAD_INS
    marking |= wording.BAN_OPENINGS | wording.ORDER_OPENINGS | wording.ORDERS
    return FILLER.union(wording.EMPTY, words(" ".join(marking)))
