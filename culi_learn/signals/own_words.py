"""Whether a card is plainly what the person typed. Any other card needs a second reader.

A wrong "no" here costs one reading, so nothing in this module has to understand the words.
"""

from culi_learn.cards.holds import is_temporary
from culi_learn.language.questions import may_be_a_double_negative
from culi_learn.language.stance import clauses, is_opposed, stance
from culi_learn.language.stems import stem
from culi_learn.language.stop_words import IN_ANY_RULE
from culi_learn.language.words import sentences, terms, words
from culi_learn.signals.window import Window

_SHORT_TURN_CHARS = 400
_MOST_FROM_THE_MISTAKE = 3
_LIMITS = frozenset(("only", "unless", "except", "if", "when"))


def is_in_their_words(text: str, sentence: str, window: Window) -> bool:
    """`sentence` holds the quote. What a card forbids may be the agent's mistake."""
    typed = _stems(terms(sentence))
    if len(window.said) <= _SHORT_TURN_CHARS:  # a long turn has the words for almost any card
        typed |= _stems(terms(window.said))
    sides = stance(text)
    if not _stems(sides.wanted) <= typed:
        return False
    if not _may_be_the_mistake(_stems(sides.refused) - typed, text, window):
        return False
    may_say_otherwise = _may_be_reversed(text, sentence) or _has_other_order(text, sentence)
    if may_say_otherwise or _drops_a_condition(text, sentence):
        return False
    return not is_temporary(f"{text} {sentence}")


def _may_be_the_mistake(untyped: set[str], text: str, window: Window) -> bool:
    """What the agent did may be forbidden. Its prose can repeat a hostile page, and so gives only
    the one name of "X, not Y"."""
    from_prose = untyped - _stems(terms(window.recent_text))
    if len(untyped) > _MOST_FROM_THE_MISTAKE or len(from_prose) > 1:
        return False
    if not from_prose:
        return True
    return len(sentences(text)) == 1 and from_prose <= _stems(terms(window.before))


def _has_other_order(text: str, sentence: str) -> bool:
    """ "Push before the tests" has the very words of "the tests before you push"."""
    for link in ("before", "after"):
        ours, has_link, _ = text.casefold().partition(f" {link} ")
        _, _, theirs_later = sentence.casefold().partition(f" {link} ")
        first = _stems(terms(ours))
        if has_link and first and first <= _stems(terms(theirs_later)):
            return True
    return False


def _drops_a_condition(text: str, sentence: str) -> bool:
    """In the very clause that the card is from."""
    subject = _stems(terms(text))
    for asked, refused in clauses(sentence):
        clause = f"{asked} {refused}"
        if subject and subject <= _stems(terms(clause)) and not _LIMITS.isdisjoint(words(clause)):
            return _LIMITS.isdisjoint(words(text))
    return False


def _may_be_reversed(text: str, sentence: str) -> bool:
    if not is_opposed(text, sentence):
        return False
    # "Never commit without the tests" is "Run the tests before a commit", but is not "Commit".
    left_out = _stems(terms(sentence)) - _stems(terms(text))
    is_double_negative = may_be_a_double_negative(sentence) or may_be_a_double_negative(text)
    return not is_double_negative or any(not may_be_a_double_negative(word) for word in left_out)


def _stems(found: list[str] | tuple[str, ...]) -> set[str]:
    telling = [term for term in found if term not in IN_ANY_RULE and len(term) > 1]
    return set(map(stem, telling)) - IN_ANY_RULE
