"""The words by which a card is found. Hooks use this."""

from culi_learn.language.stop_words import IN_ANY_REQUEST
from culi_learn.language.words import terms

_ENDINGS = ("ation", "ion", "ing", "ment", "ate", "ie", "ed", "e", "y")
_SHORTEST_ROOT = 4


def telling_terms(text: str) -> list[str]:
    """Each once, and without those that any request may hold."""
    return [term for term in dict.fromkeys(terms(text)) if _is_telling(term)]


def _is_telling(term: str) -> bool:
    """Pairs of hiragana are grammar, and a lone letter or a short number is noise."""
    if term in IN_ANY_REQUEST or len(term) <= 1:
        return False
    is_short_number = term.isdigit() and len(term) <= 2
    is_hiragana = min(term) >= "ぁ" and max(term) <= "ゖ"
    return not (is_short_number or is_hiragana)


def roots(text: str) -> list[str]:
    """Each once: what "migrate", "migrating" and "migrations" share.

    A real stemmer would take longer to load than all of a hook's work.
    """
    return list(dict.fromkeys(map(_root, terms(text))))


def _root(term: str) -> str:
    for ending in _ENDINGS:
        if term.endswith(ending) and len(term) - len(ending) >= _SHORTEST_ROOT:
            root = term.removesuffix(ending)
            if ending in ("ing", "ed"):
                return _root(root)
            return _undoubled(root)
    return _undoubled(term)


def _undoubled(root: str) -> str:
    """As in "committed"."""
    if len(root) > 3 and root[-1] == root[-2] and root.isascii() and root.isalpha():
        return root[:-1]
    return root


def apart(name: str) -> str:
    """`invoiceTotal` as `invoice Total`."""
    spaced = ""
    for char in name:
        if char.isupper() and spaced[-1:].islower():
            spaced += " "
        spaced += char
    return spaced
