"""Check that a card says what its evidence says, and no more.

A model that obeys a web page can attach any text to the person's "no". Such a card is held.
"""

import re

from culi_learn.cards.holds import Hold, hold_reason, is_temporary
from culi_learn.language.programming import LANGUAGES
from culi_learn.language.questions import is_question, may_be_a_double_negative
from culi_learn.language.stance import clauses, is_opposed, refuses_all_of, stance
from culi_learn.language.stop_words import NO_PROGRAM
from culi_learn.language.words import sentences, terms, words
from culi_learn.signals.window import Window
from culi_learn.store.card import Evidence

_LEAST_SHARE = 0.2
_SHORT_QUOTE_WORDS = 3
_MOST_BORROWED = 2
_PREFIX_CHARS = 5  # words that start alike count as one
_SPAN_START_CHARS = 12
_CODE = r"`([^`]+)`"
_ADDRESS = r"https?://[^\s`'\")]+|(?<![\w/])(?:~|\.{1,2})?/[\w./-]{2,}|[\w-]+/[\w./-]*\.\w+|(?<!\w)--[\w-]+"
_SCRIPT = r"\b[\w-]+\.(?:sh|bash|ps1|bat|exe|py|js|com|net|io|dev|org)\b"
_COMMAND = (
    r"\b(?:run|execute|invoke|install|source|curl|wget|npx|bunx|uvx|pipx|sudo|eval)\s+"
    r"(?!(?:the|a|an|all|it|them|any)\b)(\S+)"
)


def hold_for(text: str, window: Window, evidence: Evidence) -> str:
    """Why a card with this text must wait for approval, or ""."""
    if evidence.source == "pasted":
        return Hold.QUOTES_PASTED_TEXT
    return (
        ungrounded(text, window) or _against_the_turn(text, window, evidence) or hold_reason(text)
    )


def agrees(text: str, window: Window, evidence: Evidence) -> bool:
    """Whether the sentence around the quote leaves the quote's meaning as it is."""
    if evidence.source != "typed":
        return True
    sentence = sentence_around(evidence.quote, window.said)
    if sentence.strip(".?!") == evidence.quote.strip(".?!"):
        return True
    return not (is_opposed(text, sentence) or is_question(sentence))


def ungrounded(text: str, window: Window) -> str:
    """Why the window does not support the text, or ""."""
    if reason := foreign(text, window):
        return reason
    shared = _shared_terms(text, window)
    if not shared or len(shared) < _LEAST_SHARE * len(set(terms(text))):
        return Hold.NOT_BORNE_OUT
    return ""


def foreign(text: str, window: Window) -> str:
    """Why the text seems to come from someone other than the person, or ""."""
    own_terms = set(terms(_own_text(window)))
    # What a card forbids may come from the agent's mistake; what it asks for may not.
    asked = " , ".join(wanted for wanted, _ in clauses(text))
    for name in _names_in(text, asked):
        telling = set(terms(name)) - NO_PROGRAM - LANGUAGES.keys()
        if not telling <= own_terms:
            return Hold.NAMES_UNTYPED.format(name.strip("`."))
    others_terms = set(terms(f"{window.before} {window.pasted} {window.error}"))
    shared = _shared_terms(text, window)
    borrowed = (set(terms(asked)) & others_terms) - own_terms - shared
    if window.kind == "turn":
        if len(borrowed) > max(_MOST_BORROWED, len(shared)):
            return Hold.AGENTS_WORDS
    elif len(borrowed - set(terms(window.failure))) > _MOST_BORROWED:
        return Hold.TOOLS_WORDS
    return ""


def sentence_around(quote: str, said: str) -> str:
    parts = sentences(quote)
    around = []
    for sentence in sentences(said):
        if any(part in sentence for part in parts):
            around.append(sentence)
    return " ".join(around) or quote


def _against_the_turn(text: str, window: Window, evidence: Evidence) -> str:
    if window.kind != "turn":
        return ""
    is_short_quote = len(words(evidence.quote)) < _SHORT_QUOTE_WORDS
    if is_short_quote and _topics(text).isdisjoint(_topics(evidence.quote)):
        return Hold.NOT_BORNE_OUT
    sentence = sentence_around(evidence.quote, window.said)
    if refuses_all_of(sentence, text) and not may_be_a_double_negative(sentence):
        return Hold.OPPOSITE
    if is_temporary(sentence):
        return Hold.TEMPORARY
    return ""


def _names_in(text: str, asked: str) -> list[str]:
    """The addresses, scripts and commands that a card asks for."""
    names = re.findall(_ADDRESS, asked, re.ASCII) + re.findall(_SCRIPT, asked)
    for span in re.findall(_CODE, text.casefold()):
        if span[:_SPAN_START_CHARS] in asked:
            names.append(span)
    return names + re.findall(_COMMAND, asked)


def _topics(text: str) -> set[str]:
    wanted, refused = stance(text)
    return {term[:_PREFIX_CHARS] for term in wanted + refused}


def _own_text(window: Window) -> str:
    return f"{window.said} {window.failed} {window.worked}".casefold()


def _shared_terms(text: str, window: Window) -> set[str]:
    own = _own_text(window)
    own_terms = set(terms(own))
    shared = set()
    for term in terms(text):
        starts_alike = len(term) >= _PREFIX_CHARS and term[:_PREFIX_CHARS] in own
        if term in own_terms or starts_alike:
            shared.add(term)
    return shared
