"""Group the sentences that give one instruction in different words."""

import math
from collections import Counter, defaultdict
from itertools import chain
from typing import NamedTuple

from culi_learn.language.instruction_words import REMOVALS
from culi_learn.language.instructions import ASK_FIRST, NEED_NOT_ASK, Reading
from culi_learn.language.stance import stance
from culi_learn.reports.scan.found import Found

_GROUPS_FOR_A_TERM = 20  # bounds the work on a sentence, however long the history
_SHARE_OF_THE_SHORTER = 0.5
_SHARE_OF_THE_LONGER = 0.25
_SHARE_FOR_AN_ECHO = 0.6
_PRIOR_SENTENCES = 200  # in a short history a rule's own words would count as common


class Saying(NamedTuple):
    sentence: str
    reading: Reading
    found: Found


def same_instructions(sayings: list[Saying]) -> list[list[Saying]]:
    """The first of each group is its plainest wording, and each of the rest resembles that one."""
    weights = _rarity(sayings)
    groups: list[list[Saying]] = []
    groups_with: dict[str, list[int]] = defaultdict(list)
    group_of: dict[str, int | None] = {}
    for saying in sorted(sayings, key=_plainest_first):
        if saying.sentence not in group_of:
            near = _sharing_terms(saying, groups_with)
            firsts = {number: groups[number][0] for number in near}
            group_of[saying.sentence] = _closest(saying, firsts, weights)
        number = group_of[saying.sentence]
        if number is not None:
            groups[number].append(saying)
        elif saying.reading.force:
            group_of[saying.sentence] = len(groups)
            for term in saying.reading.topic:
                groups_with[term].append(len(groups))
            groups.append([saying])
    return groups


def _plainest_first(saying: Saying) -> tuple[int, bool, int]:
    """One word is too little for other wordings to be known by."""
    size = len(saying.reading.topic)
    return -saying.reading.force, size == 1, size


def _rarity(sayings: list[Saying]) -> dict[str, float]:
    counts = Counter(chain.from_iterable(saying.reading.topic for saying in sayings))
    total = len(sayings) + _PRIOR_SENTENCES
    return {term: math.log(total / (count + 2)) for term, count in counts.items()}


def _sharing_terms(saying: Saying, groups_with: dict[str, list[int]]) -> list[int]:
    shared: dict[int, int] = defaultdict(int)
    for term in saying.reading.topic:
        if term in groups_with:
            for number in groups_with[term][-_GROUPS_FOR_A_TERM:]:
                shared[number] += 1
    if saying.reading.force:
        return list(shared)
    return [number for number, terms in shared.items() if terms > 1]


def _closest(saying: Saying, firsts: dict[int, Saying], weights: dict[str, float]) -> int | None:
    closest = None
    best = 0.0
    for number, first in firsts.items():
        likeness = _likeness(first.reading, saying.reading, weights)
        if likeness > best and _agrees(first, saying):
            closest = number
            best = likeness
    return closest


def _likeness(first: Reading, other: Reading, weights: dict[str, float]) -> float:
    """Zero if they are about different things."""
    shared = [term for term in first.topic if term in other.topic]
    is_one_word_rule = min(len(first.topic), len(other.topic)) == 1
    if len(shared) < 2 and not is_one_word_rule:
        return 0
    common = sum(weights[term] for term in shared)
    of_first = common / sum(weights[term] for term in first.topic)
    of_other = common / sum(weights[term] for term in other.topic)
    # What is not worded as an order must hold most of the rule, or any task on its topic would do.
    if not other.force and of_first < _SHARE_FOR_AN_ECHO:
        return 0
    if max(of_first, of_other) < _SHARE_OF_THE_SHORTER:
        return 0
    if min(of_first, of_other) < _SHARE_OF_THE_LONGER:
        return 0
    return of_first + of_other


def consent(saying: Saying) -> str:
    """What it says of asking first, if anything."""
    if saying.reading.topic[0] in (ASK_FIRST, NEED_NOT_ASK):
        return saying.reading.topic[0]
    return ""


def _agrees(first: Saying, other: Saying) -> bool:
    ours = stance(first.sentence)
    theirs = stance(other.sentence)
    if consent(first) and consent(other):
        return consent(first) == consent(other)
    if NEED_NOT_ASK in (consent(first), consent(other)):
        return False
    # "Don't delete the comments" is the opposite of "don't add comments".
    if REMOVALS.isdisjoint(ours.refused) != REMOVALS.isdisjoint(theirs.refused):
        return other.reading.is_question and not REMOVALS.isdisjoint(theirs.wanted)
    is_ban = first.reading.is_negative and (not ours.wanted or bool(consent(first)))
    if consent(other):
        return is_ban
    if other.reading.is_question:  # "why did you push to main?" complains that a ban was broken
        return is_ban
    if is_ban:
        return other.reading.is_negative and not set(ours.refused) <= set(theirs.wanted)
    if other.reading.is_negative and not theirs.wanted:
        return first.reading.is_negative and set(ours.wanted).isdisjoint(theirs.refused)
    refuses_theirs = set(ours.refused) & set(theirs.wanted) - set(ours.wanted)
    refuses_ours = set(theirs.refused) & set(ours.wanted) - set(theirs.wanted)
    return not (refuses_theirs or refuses_ours)
