"""Tell a question from an order."""

import re

from culi_learn.language.words import sentences

_POLITE_REQUEST = r"(?i)\b(?:can|could|would|will) (?:you|we)\b|please"
_DOUBLE_NEGATIVE = r"(?i)\b(?:forget|without|unless|until)"


def is_question(sentence: str) -> bool:
    """A real question, as opposed to a polite request."""
    if not sentence.rstrip().rstrip("!").endswith(("?", "？")):
        return False
    return not re.search(_POLITE_REQUEST, sentence) and len(sentences(sentence)) == 1


def may_be_a_double_negative(sentence: str) -> bool:
    """ "Don't forget the tests" asks for what it seems to refuse."""
    return re.search(_DOUBLE_NEGATIVE, sentence) is not None
