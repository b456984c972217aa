"""The standing instructions that a person keeps giving."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from culi_learn.language.instructions import Force
from culi_learn.reports.scan.figures import Repeat
from culi_learn.reports.scan.found import Found
from culi_learn.reports.scan.subjects import Subjects
from culi_learn.reports.scan.wordings import Saying, same_instructions

_TEMPLATE_CHARS = 100  # nobody types this much twice, letter for letter


def repeated_instructions(everything: Iterable[Found]) -> list[Repeat]:
    """Those given in two sessions or more, in whatever words. The most repeated come first."""
    sayings = _typed(list(everything))
    subjects = Subjects(sayings)
    groups = subjects.joined(same_instructions(sayings))
    subjects.add_reminders(groups, _is_clear)
    standing = [group for group in groups if _is_standing(group)]
    standing.sort(key=_rank, reverse=True)
    # Sentences that always come together are one instruction.
    repeats: dict[frozenset[tuple[str, ...]], Repeat] = {}
    for group in standing:
        turns = frozenset(saying.found.window.hashes for saying in group)
        quote = group[0].found.quote(group[0].sentence)
        repeats.setdefault(turns, Repeat(quote, _sessions(group), times=len(turns)))
    return list(repeats.values())


def _typed(everything: list[Found]) -> list[Saying]:
    """The sentences of all turns but templates."""
    sessions_with = defaultdict(set)
    for found in everything:
        for text, _ in found.sentences:
            sessions_with[text].add(found.session)
    sayings = []
    for found in everything:
        copied = [text for text, _ in found.sentences if len(sessions_with[text]) > 1]
        if len(copied) > 1 and sum(map(_weight_in_chars, copied)) > _TEMPLATE_CHARS:
            continue
        for text, reading in found.sentences:
            if reading and reading.topic:
                sayings.append(Saying(text, reading, found))
    return sayings


def _weight_in_chars(text: str) -> int:
    """A character of Chinese, Japanese or Korean says as much as about three letters."""
    if text.isascii():
        return len(text)
    return len(text) + 2 * sum(character >= "\u3040" for character in text)


def _is_clear(group: list[Saying]) -> bool:
    return group[0].reading.force is Force.LASTING or _is_standing(group)


def _is_standing(group: list[Saying]) -> bool:
    if _sessions(group) < 2:
        return False
    if group[0].reading.force is Force.LASTING:
        return True
    # A bare order counts if it was given twice, and once in answer to what the agent did.
    orders = [saying for saying in group if _is_order(saying)]
    if _sessions(orders) < 2 or all(saying.found.window.opening for saying in orders):
        return False
    is_bare_ban = len(group[0].reading.topic) == 1 and group[0].reading.is_negative
    return not is_bare_ban and not _is_pasted(orders)


def _is_order(saying: Saying) -> bool:
    """Beside an order, a refusal of the same thing is one too, however it is worded."""
    reading = saying.reading
    return bool(reading.force) or (reading.is_negative and not reading.is_question)


def _is_pasted(orders: list[Saying]) -> bool:
    sentence, times = Counter(saying.sentence for saying in orders).most_common(1)[0]
    return times > 1 and _weight_in_chars(sentence) > _TEMPLATE_CHARS


def _sessions(group: list[Saying]) -> int:
    return len({saying.found.session for saying in group})


def _rank(group: list[Saying]) -> tuple[int, Force]:
    return _sessions(group), group[0].reading.force
