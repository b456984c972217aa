"""The words of a text in any script. Hooks use this, so `re` is not imported up front."""

from itertools import groupby

_ASCII_BREAKS = "".join(c if c.isalnum() else " " for c in map(chr, range(128)))
_FILLER = frozenset(
    "a about all also always an and any are as at be been but by can code could do does for from "
    "has have here i if in instead into is it its just let make me must my of on or our please "
    "prefer project repo repository s should so sure than that the their them then there these "
    "they this those to us use used uses using was we were when will with would you your".split()
)


def words(text: str) -> list[str]:
    """Lower-case words in order. An unspaced run yields its overlapping character pairs."""
    text = text.casefold()
    if text.isascii():
        return text.translate(_ASCII_BREAKS).split()
    found: list[str] = []
    for kind, characters in groupby(text, _kind_of):
        run = "".join(characters)
        if kind == "unspaced":
            found += [run[i : i + 2] for i in range(max(1, len(run) - 1))]
        elif kind:
            found.append(run)
    return found


def _kind_of(c: str) -> str:
    """Thai, Japanese and Chinese have no spaces, and Korean words carry particles."""
    if c >= "\u0e00" and (
        c <= "\u0e7f"
        or "\u3040" <= c <= "\u30ff"
        or "\u3400" <= c <= "\u9fff"
        or "\uac00" <= c <= "\ud7af"
    ):
        return "unspaced"
    return "spaced" if c.isalnum() else ""


def terms(text: str) -> list[str]:
    """The words that carry meaning, with English plurals folded."""
    return [
        word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] != "s" else word
        for word in words(text)
        if word not in _FILLER
    ]


def sentences(text: str) -> list[str]:
    import re

    return [s.strip() for s in re.split(r"(?<=[.!?])\s+|(?<=[。！？])|\n", text) if s.strip()]
