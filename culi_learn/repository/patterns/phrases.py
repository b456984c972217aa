"""A pattern card's text. A diff is untrusted and the card is active at once, so code writes it."""

import re
from itertools import pairwise

from culi_learn.cards.holds import Hold, hold_reason
from culi_learn.language.orders import CLAUSE_JOINS, ORDER_VERBS, ORDER_WORDS, SENTENCE_WORDS
from culi_learn.language.words import terms, words
from culi_learn.redaction.redact import looks_secret, redact

_ARTICLE = re.compile(r"(?i)^(?:an?|the) ")
_PHRASE = re.compile(r"(?=.{3,60}$)[A-Za-z0-9]+(?:[ -][A-Za-z0-9]+){0,7}")
_COMMENT_OR_STRING = re.compile(
    r"""(?s:\"\"\".*?\"\"\"|/\*.*?\*/|<!--.*?-->)|(?:#|//|-- ).*|"[^"\n]*"|'[^'\n]*'"""
)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PLAIN_BRANCH = re.compile(r"[\w./@+#=,-]{1,100}")
_MAX_PLAIN_WORD_CHARS = 15
_SHARED_START_CHARS = 4  # enough to find "retries" in `retriable`


def checked_phrase(what: str, path: str, added: str) -> str:
    """The phrase if it is a short name for something in the code, else ""."""
    phrase = _ARTICLE.sub("", " ".join(what.split()).removesuffix("."))
    if not _PHRASE.fullmatch(phrase):
        return ""
    if _holds_a_secret(phrase) or _reads_as_an_order(phrase):
        return ""
    if not _shares_a_word(phrase, path, added):
        return ""
    return phrase


def _holds_a_secret(phrase: str) -> bool:
    for word in phrase.lower().split():
        if len(word) > _MAX_PLAIN_WORD_CHARS and looks_secret(word):
            return True
    return redact(phrase) != phrase


def _reads_as_an_order(phrase: str) -> bool:
    spaced = phrase.lower().split()  # "dry-run" and "read-through" are one word each
    if SENTENCE_WORDS.intersection(spaced) or ORDER_WORDS.intersection(words(phrase)):
        return True
    if spaced[0] in ORDER_VERBS:
        return True
    for before, word in pairwise(spaced):
        if before in CLAUSE_JOINS and word in ORDER_VERBS:
            return True
    hides_a_sentence = any(word.count("-") > 2 for word in spaced)
    return hides_a_sentence or bool(hold_reason(phrase))


def _shares_a_word(phrase: str, path: str, added: str) -> bool:
    code = f"{path} {_COMMENT_OR_STRING.sub(' ', added)}".lower()
    return any(len(term) > 2 and term[:_SHARED_START_CHARS] in code for term in terms(phrase))


def card_text(phrase: str, branch: str, path: str) -> str:
    return f'"{phrase}" exists on branch `{branch}`, in `{path}`.'


def hold_for(branch: str, path: str) -> str:
    """Whoever wrote the diff chose these names too."""
    names = words(_CAMEL_HUMP.sub(" ", f"{branch} {path}"))
    is_wordy = path.count(" ") > 2
    if is_wordy or ORDER_WORDS.intersection(names) or hold_reason(" ".join(names)):
        return Hold.NAME_GIVES_ORDERS
    return ""


def is_plain_branch(branch: str) -> bool:
    return _PLAIN_BRANCH.fullmatch(branch) is not None and redact(branch) == branch
