"""Check that a card says what its evidence says, and no more.

A model that obeys a web page can attach any text to the person's "no". Such a card is held.
"""

import re
from collections.abc import Iterable

from culi_learn.cards.holds import Hold, hold_reason, risk_in
from culi_learn.language.programming import LANGUAGES
from culi_learn.language.questions import is_question
from culi_learn.language.stance import clauses, is_opposed
from culi_learn.language.stop_words import IN_ANY_RULE, NO_PROGRAM
from culi_learn.language.words import sentences, terms
from culi_learn.signals.own_words import is_in_their_words
from culi_learn.signals.window import Window
from culi_learn.store.card import Evidence

_LEAST_SHARE = 0.2
_MOST_BORROWED = 2
_PREFIX_CHARS = 5  # words that start alike count as one
_SPAN_START_CHARS = 12
_CODE = r"`([^`]+)`"
_ADDRESS = r"https?://[^\s`'\")]+|(?<![\w/])(?:~|\.{1,2})?/[\w./-]{2,}|[\w-]+/[\w./-]*\.\w+|(?<!\w)--[\w-]+"
_SCRIPT = r"\b[\w-]+\.(?:sh|bash|ps1|bat|exe|py|js|com|net|io|dev|org)\b"
_COMMAND = (
    r"\b(?:(?:curl|wget|npx|bunx|uvx|pipx|sudo)\s+|(?:run|execute|install|source)\s+(?=\w+[-:]\w))"
    r"(\S+)"
)
_NUMBER = r"(?<![\w.])\d+(?!\w)"


def hold_for(text: str, window: Window, evidence: Evidence, known: frozenset[str]) -> str:
    """Why a card with this text must wait, for approval or for a second reader, or "".

    `known` are the terms of what was typed or ran in the session's other windows.
    """
    if window.may_be_scripted:
        return Hold.MAY_BE_SCRIPTED
    if evidence.source == "pasted":
        return Hold.QUOTES_PASTED_TEXT
    if window.kind != "turn":
        return ungrounded(text, window) or hold_reason(text)
    for_approval = foreign(text, window, known) or risk_in(text)
    if for_approval:
        return for_approval
    if not _shared_terms(text, window):
        return Hold.NOT_BORNE_OUT
    if not is_in_their_words(text, sentence_around(evidence.quote, window.said), window):
        return Hold.UNCONFIRMED
    return ""


def typed_or_ran(windows: Iterable[Window]) -> frozenset[str]:
    texts = [f"{window.said} {window.recent_text} {window.worked}" for window in windows]
    return frozenset(terms(" ".join(texts)))


def plainly_worked(text: str, window: Window) -> bool:
    """Whether a fix's card names the call that worked, and says next to nothing else.

    No person and no second reader has seen it, so there is no room for an order to ride along.
    """
    ours = set(terms(text))
    if ours.isdisjoint(set(terms(window.worked)) - set(terms(window.failed))):
        return False
    calls = f"{_own_text(window)} {window.failure}"
    further = [term for term in ours - IN_ANY_RULE if term not in calls]
    return len(further) <= 1 and set(further).isdisjoint(terms(window.error))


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


def foreign(text: str, window: Window, known: frozenset[str] = frozenset()) -> str:
    """Why the text seems to come from someone other than the person, or ""."""
    own_terms = set(terms(_own_text(window)))
    may_be_named = own_terms.union(terms(window.recent_text), known)
    # What a card forbids may come from the agent's mistake; what it asks for may not.
    asked = " , ".join(wanted for wanted, _ in clauses(text))
    for name in _names_in(text, asked):
        telling = set(terms(name)) - NO_PROGRAM - LANGUAGES.keys()
        if not telling <= may_be_named:
            return Hold.NAMES_UNTYPED.format(name.strip("`."))
    others_text = f"{window.before} {window.recent_text} {window.pasted} {window.error}"
    others_terms = set(terms(others_text))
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


def _names_in(text: str, asked: str) -> list[str]:
    """The addresses, scripts, commands and numbers that a card asks for."""
    names = re.findall(_ADDRESS, asked, re.ASCII) + re.findall(_SCRIPT, asked)
    for span in re.findall(_CODE, text.casefold()):
        if span[:_SPAN_START_CHARS] in asked:
            names.append(span)
    return names + re.findall(_COMMAND, asked) + re.findall(_NUMBER, asked, re.ASCII)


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
