"""The instructions that a person keeps giving."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from culi_learn.language.cues import wording_cue
from culi_learn.reports.scan.figures import Repeat
from culi_learn.reports.scan.found import Found, Terms

_FEWEST_TERMS = 3  # in a sentence that does not sound like a rule
_CUE_WEIGHT = {"standing": 5, "correction": 4, "": 1}


class _Saying(NamedTuple):
    sentence: str
    found: Found


class _Ranked(NamedTuple):
    weight: int
    turns: frozenset[tuple[str, ...]]
    repeat: Repeat


def repeated_instructions(everything: Iterable[Found]) -> list[Repeat]:
    """Sentences typed in two sessions or more, those that sound like rules first."""
    ranked = []
    for key_terms, sayings in _by_terms(everything).items():
        if len(sayings) < 2:
            continue
        sessions = len({saying.found.session for saying in sayings})
        first = sayings[0]
        cue = wording_cue(first.sentence)
        if sessions > 1 and (cue or len(key_terms) >= _FEWEST_TERMS):
            quote = first.found.quote(first.sentence)
            turns = frozenset(saying.found.window.hashes for saying in sayings)
            repeat = Repeat(quote, sessions, times=len(sayings))
            ranked.append(_Ranked(sessions * _CUE_WEIGHT[cue], turns, repeat))
    ranked.sort(key=lambda entry: entry.weight, reverse=True)
    # Sentences that always come together are one instruction.
    best: dict[object, Repeat] = {}
    for entry in ranked:
        best.setdefault(entry.turns, entry.repeat)
    return list(best.values())


def _by_terms(everything: Iterable[Found]) -> dict[Terms, list[_Saying]]:
    groups = defaultdict(list)
    for found in everything:
        for key_terms, sentence in found.instructions:
            groups[key_terms].append(_Saying(sentence, found))
    return groups
