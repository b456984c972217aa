"""The words of a text in any script. Hooks use this, so `re` is not imported up front."""

from culi_learn.language.stop_words import FILLER

_ASCII_PUNCTUATION = "".join(chr(code) for code in range(128) if not chr(code).isalnum())
_PUNCTUATION_TO_SPACES = str.maketrans(_ASCII_PUNCTUATION, " " * len(_ASCII_PUNCTUATION))


def words(text: str) -> list[str]:
    """Lower-case words in order. An unspaced run yields its overlapping character pairs."""
    text = text.casefold()
    if text.isascii():
        return text.translate(_PUNCTUATION_TO_SPACES).split()
    found: list[str] = []
    for kind, run in _runs(text):
        if kind == "unspaced" and len(run) > 1:
            found += [run[at : at + 2] for at in range(len(run) - 1)]
        elif kind != "break":
            found.append(run)
    return found


def _runs(text: str) -> list[tuple[str, str]]:
    """Each with its kind. A vowel sign or an accent is no letter, but belongs to the one before."""
    from unicodedata import category

    runs = []
    current = "break"
    start = 0
    for at, character in enumerate(text):
        kind = _kind_of(character)
        if kind == "break" and current == "spaced" and category(character) in ("Mn", "Mc"):
            continue
        if kind != current:
            runs.append((current, text[start:at]))
            current = kind
            start = at
    runs.append((current, text[start:]))
    return runs


def _kind_of(character: str) -> str:
    """Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces; Korean joins particles."""
    if character >= "\u0e00" and (
        character <= "\u0eff"
        or "\u1000" <= character <= "\u1049"
        or "\u1780" <= character <= "\u17d3"
        or "\u3040" <= character <= "\u30ff"
        or "\u3400" <= character <= "\u9fff"
        or "\uac00" <= character <= "\ud7af"
    ):
        return "unspaced"
    if character.isalnum():
        return "spaced"
    return "break"


def terms(text: str) -> list[str]:
    """The words that carry meaning, with English plurals folded."""
    found = []
    for word in words(text):
        if word in FILLER:
            continue
        if len(word) > 3 and word[-1] == "s" and word[-2] != "s":
            word = word[:-1]
        found.append(word)
    return found


def sentences(text: str) -> list[str]:
    import re

    pieces = re.split(r"(?<=[.!?।؟۔])\s+|(?<=[。！？])|\n", text)
    return [piece.strip() for piece in pieces if piece.strip()]
