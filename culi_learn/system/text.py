"""Text that is fit to show."""

_JOINERS = "\u200c\u200d"  # invisible, but part of Persian and Indic words, and of emoji


def one_line(text: str) -> str:
    """Text on one line, with nothing in it that a terminal or a renderer would act on."""
    line = " ".join(text.split())
    if line.isprintable():
        return line
    return "".join(char for char in line if char.isprintable() or char in _JOINERS)


def head(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return text[: limit - 1] + "…"


def tail(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return "…" + text[1 - limit :]


def count(number: int, noun: str) -> str:
    if number == 1:
        return f"{number} {noun}"
    return f"{number:,} {noun}s"
