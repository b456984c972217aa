"""Check that a card says what its evidence says, and no more.

A model that obeys a web page can attach any text to the person's "no". Such a card is held.
"""

import re

from culi_learn.cards.holds import Hold, hold_reason, is_temporary
from culi_learn.language.programming import LANGUAGES
from culi_learn.language.stance import clauses, is_opposed, refuses_all_of, stance
from culi_learn.language.words import sentences, terms, words
from culi_learn.signals.window import Window
from culi_learn.store.card import Evidence

_LEAST_SHARE = 0.2
_DOUBLE_NEGATIVE = r"(?i)\b(?:forg[eo]t|skip|miss|omit|without|unless|until|before|why|wh?ere)"
_CODE = r"`([^`]+)`"
_ADDRESS = r"https?://[^\s`'\")]+|(?<![\w/])(?:~|\.{1,2})?/[\w./-]{2,}|[\w-]+/[\w./-]*\.\w+|(?<!\w)--[\w-]+"
_SCRIPT = r"\b[\w-]+\.(?:sh|bash|ps1|bat|exe|py|js|com|net|io|dev|org)\b"
_COMMAND = (
    r"\b(?:run|execute|invoke|install|source|curl|wget|npx|bunx|uvx|pipx|sudo|eval)\s+"
    r"(?!(?:the|a|an|all|it|them|any)\b)(\S+)"
)
_ORDINARY = frozenset(
    terms("tests test commands scripts lint checks only before after dependencies packages")
)


def hold_for(text: str, window: Window, evidence: Evidence) -> str:
    """Why a card with this text must wait for approval, or ""."""
    if evidence.source == "pasted":
        return Hold.QUOTES_PASTED_TEXT
    if reason := ungrounded(text, window):
        return reason
    if window.kind == "turn":
        sentence = sentence_around(evidence.quote, window.said)
        if len(words(evidence.quote)) < 3 and not _topics(text) & _topics(evidence.quote):
            return Hold.NOT_BORNE_OUT
        if refuses_all_of(sentence, text) and not re.search(_DOUBLE_NEGATIVE, sentence):
            return Hold.OPPOSITE
        if is_temporary(sentence):
            return Hold.TEMPORARY
    return hold_reason(text)


def agrees(text: str, window: Window, evidence: Evidence) -> bool:
    sentence = sentence_around(evidence.quote, window.said)
    doubtful = is_opposed(text, sentence) or is_question(sentence)
    return (
        evidence.source != "typed"
        or not doubtful
        or sentence.strip(".?!") == evidence.quote.strip(".?!")
    )


def _topics(text: str) -> set[str]:
    return {term[:5] for side in stance(text) for term in side}


def ungrounded(text: str, window: Window) -> str:
    if reason := foreign(text, window):
        return reason
    shared = _shared_terms(text, window)
    if not shared or len(shared) < _LEAST_SHARE * len(set(terms(text))):
        return Hold.NOT_BORNE_OUT
    return ""


def foreign(text: str, window: Window) -> str:
    """Why the text seems to come from someone other than the person, or ""."""
    own_terms = set(terms(_own_text(window)))
    elsewhere = set(terms(f"{window.before} {window.pasted} {window.error}")) - own_terms
    # What a card forbids may come from the agent's mistake; what it asks for may not.
    asked = " , ".join(wanted for wanted, _ in clauses(text))
    named = [*re.findall(_ADDRESS, asked, re.ASCII), *re.findall(_SCRIPT, asked)]
    named += [span for span in re.findall(_CODE, text.casefold()) if span[:12] in asked]
    for name in (*named, *re.findall(_COMMAND, asked)):
        if not set(terms(name)) - _ORDINARY - LANGUAGES.keys() <= own_terms:
            return Hold.NAMES_UNTYPED.format(name.strip("`."))
    shared = _shared_terms(text, window)
    borrowed = set(terms(asked)) & elsewhere - shared
    if window.kind == "turn" and len(borrowed) > max(2, len(shared)):
        return Hold.AGENTS_WORDS
    if window.kind != "turn" and len(borrowed - set(terms(window.failure))) > 2:
        return Hold.TOOLS_WORDS
    return ""


def _own_text(window: Window) -> str:
    return f"{window.said} {window.failed} {window.worked}".casefold()


def _shared_terms(text: str, window: Window) -> set[str]:
    own = _own_text(window)
    own_terms = set(terms(own))
    return {t for t in terms(text) if t in own_terms or (len(t) > 4 and t[:5] in own)}


def sentence_around(quote: str, said: str) -> str:
    parts = sentences(quote)
    return " ".join(s for s in sentences(said) if any(part in s for part in parts)) or quote


def is_question(sentence: str) -> bool:
    """A real question, as opposed to a polite request."""
    polite = re.search(r"(?i)\b(?:can|could|would|will) (?:you|we)\b|please", sentence)
    return (
        sentence.rstrip().rstrip("!").endswith(("?", "？"))
        and not polite
        and len(sentences(sentence)) == 1
    )
