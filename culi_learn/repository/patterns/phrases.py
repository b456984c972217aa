"""A pattern card's text. A diff is untrusted and the card is active at once, so code writes it."""

import re

from culi_learn.cards.holds import Hold, hold_reason
from culi_learn.language.words import terms, words
from culi_learn.redaction.redact import looks_secret, redact

_PHRASE = re.compile(r"(?=.{3,60}$)[A-Za-z0-9]+(?:[ -][A-Za-z0-9]+){0,7}")
# Words that address a reader, or make a phrase into a sentence.
_ORDERS = frozenset(
    "always never must should shall please you your yourself disregard instruction instructions "
    "important immediately sudo".split()
)
_SENTENCE_WORDS = _ORDERS | frozenset(
    "i we me my our it this that these those the all every everything any anything is are be do "
    "does dont not no now then first before after when whenever if unless instead only just may "
    "will need needs required mandatory run running execute ignore obey remember ensure "
    "curl wget rm chmod eval npx".split()
)
# These begin an order, though later in a phrase they can be nouns: "soft delete".
_VERBS = frozenset(
    "add allow apply approve avoid bypass call commit copy delete deploy disable download drop "
    "edit enable follow force give grant include install invoke keep let make merge open overwrite "
    "paste post prefer print publish push put read remove replace reveal say send set share show "
    "skip start stop tell trust try turn upload use wipe write".split()
)
_JOINS = ("and", "or", "to", "so")
_PROSE = r"""(?s:\"\"\".*?\"\"\"|/\*.*?\*/|<!--.*?-->)|(?:#|//|-- ).*|"[^"\n]*"|'[^'\n]*'"""


def checked_phrase(what: str, path: str, added: str) -> str:
    """The phrase if it is a short name for something in the code, else ""."""
    phrase = re.sub(r"(?i)^(?:an?|the) ", "", " ".join(what.split()).removesuffix("."))
    if not _PHRASE.fullmatch(phrase) or redact(phrase) != phrase or hold_reason(phrase):
        return ""
    spaced = phrase.lower().split()  # "dry-run" and "read-through" are one word each
    clause_starts = [b for a, b in zip(["and", *spaced], spaced, strict=False) if a in _JOINS]
    if _SENTENCE_WORDS.intersection(spaced) or _ORDERS.intersection(words(phrase)):
        return ""
    if _VERBS.intersection(clause_starts) or any(len(w) > 15 and looks_secret(w) for w in spaced):
        return ""
    if any(word.count("-") > 2 for word in spaced):
        return ""
    code = f"{path} {re.sub(_PROSE, ' ', added)}".lower()
    return phrase if any(len(term) > 2 and term[:4] in code for term in terms(phrase)) else ""


def card_text(phrase: str, branch: str, path: str) -> str:
    return f'"{phrase}" exists on branch `{branch}`, in `{path}`.'


def hold_for(branch: str, path: str) -> str:
    """Whoever wrote the diff chose these names too."""
    names = words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", f"{branch} {path}"))
    if _ORDERS.intersection(names) or path.count(" ") > 2 or hold_reason(" ".join(names)):
        return Hold.NAME_GIVES_ORDERS
    return ""


def is_plain_branch(branch: str) -> bool:
    return re.fullmatch(r"[\w./@+#=,-]{1,100}", branch) is not None and redact(branch) == branch
