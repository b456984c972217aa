"""Bring together wordings that have little in common but a rare subject, and their side on it."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from itertools import chain
from typing import NamedTuple

from culi_learn.language.instruction_words import LEAD_INS, REMOVALS, ROUTINE, TASK_OPENINGS
from culi_learn.language.instructions import stems
from culi_learn.language.stance import stance
from culi_learn.language.stop_words import IN_ANY_REQUEST, IN_ANY_RULE
from culi_learn.language.words import words
from culi_learn.reports.scan.wordings import Saying, consent

_RARE_SHARE = 0.03  # of the person's sentences
_RARE_COUNT = 20  # in a short history, a rule's own wordings are a large share
_RULES_FOR_A_SUBJECT = 20  # bounds the work on a sentence, however long the history
_MOST_RIVALS = 1
_LONGEST_TOPIC = 5  # a sentence with more terms has more than one subject

Group = list[Saying]


class _Position(NamedTuple):
    is_ban: bool
    terms: frozenset[str]  # what it asks for, or what it bans
    rivals: frozenset[str]  # the "npm" of "pnpm, not npm"


class Subjects:
    def __init__(self, sayings: list[Saying]) -> None:
        self._sayings = sayings
        counts = Counter(chain.from_iterable(saying.reading.topic for saying in sayings))
        most = max(_RARE_COUNT, _RARE_SHARE * len(sayings))
        self._rare = {term for term, count in counts.items() if count <= most} - _unspecific()

    def joined(self, groups: list[Group]) -> list[Group]:
        """A group goes into an earlier one, so the plainest wording stays first."""
        kept = []
        rules: dict[str, list[Group]] = defaultdict(list)
        for group in groups:
            rule = self._rule_for(group[0], rules, _is_same_rule)
            if rule:
                rule += group
            else:
                kept.append(group)
                self._file(group, rules)
        return kept

    def add_reminders(self, groups: list[Group], is_clear: Callable[[Group], bool]) -> None:
        """Once a rule is clear, a mere "pnpm please" gives it again."""
        rules: dict[str, list[Group]] = defaultdict(list)
        for group in filter(is_clear, groups):
            self._file(group, rules)
        grouped = {saying.sentence for saying in chain.from_iterable(groups)}
        for saying in self._sayings:
            if rules.keys().isdisjoint(saying.reading.topic):
                continue
            if saying.sentence in grouped or saying.reading.is_question:
                continue
            rule = self._rule_for(saying, rules, _is_reminder)
            if rule:
                rule.append(saying)

    def _subjects(self, saying: Saying) -> list[str]:
        if len(saying.reading.topic) > _LONGEST_TOPIC or consent(saying):
            return []
        return [term for term in saying.reading.topic if term in self._rare]

    def _file(self, group: Group, rules: dict[str, list[Group]]) -> None:
        for subject in self._subjects(group[0]):
            if len(rules[subject]) < _RULES_FOR_A_SUBJECT:
                rules[subject].append(group)

    def _rule_for(
        self,
        saying: Saying,
        rules: dict[str, list[Group]],
        fits: Callable[[Saying, Saying], bool],
    ) -> Group | None:
        for subject in self._subjects(saying):
            for rule in rules.get(subject, []):
                if _take_one_side(rule[0], saying, subject) and fits(rule[0], saying):
                    return rule
        return None


def _take_one_side(rule: Saying, other: Saying, subject: str) -> bool:
    ours = _position(rule)
    theirs = _position(other)
    if ours.is_ban != theirs.is_ban or subject not in ours.terms & theirs.terms:
        return False
    # What refuses a whole phrase is about that, and not about the word that it has left over.
    if max(len(ours.rivals), len(theirs.rivals)) > _MOST_RIVALS:
        return False
    if ours.terms & theirs.rivals or theirs.terms & ours.rivals:
        return False
    # "Don't delete the comments" is the opposite of "don't add comments".
    return ours.terms & _removals() == theirs.terms & _removals()


def _is_same_rule(rule: Saying, other: Saying) -> bool:
    """If each adds something of its own to one shared word, they are two rules."""
    ours = _position(rule).terms
    theirs = _position(other).terms
    own = (ours ^ theirs) - _everyday()
    return len(own) <= len(ours & theirs)


def _is_reminder(rule: Saying, other: Saying) -> bool:
    """It names nothing that the rule does not, or any task on the subject would count."""
    if other.found.window.opening or _is_task(other.sentence):
        return False
    ours = _position(rule).terms
    theirs = _position(other).terms
    return theirs <= ours and len(ours - theirs - _everyday()) <= 1


def _is_task(sentence: str) -> bool:
    verb = next((word for word in words(sentence) if word not in LEAD_INS), "")
    return verb in TASK_OPENINGS


def _position(saying: Saying) -> _Position:
    return _position_of(saying.sentence, saying.reading.topic, saying.reading.is_negative)


@cache
def _position_of(sentence: str, topic: tuple[str, ...], is_negative: bool) -> _Position:
    sides = stance(sentence)
    wanted = frozenset(stems(list(sides.wanted)))
    refused = frozenset(stems(list(sides.refused))).intersection(topic)
    if is_negative and wanted & _removals():  # "remove the banner, never add it"
        return _Position(True, (wanted | refused).intersection(topic) - _removals(), frozenset())
    wanted = wanted.intersection(topic)
    if wanted - _unspecific() or not (is_negative or sides.refused):
        return _Position(False, wanted, refused - wanted)
    return _Position(True, wanted | refused, frozenset())


@cache
def _everyday() -> frozenset[str]:
    return frozenset(stems(list(IN_ANY_RULE)))


@cache
def _unspecific() -> frozenset[str]:
    return _everyday().union(_removals(), stems(list(IN_ANY_REQUEST | ROUTINE)))


@cache
def _removals() -> frozenset[str]:
    return frozenset(stems(list(REMOVALS)))
