"""Text that is fit to show."""


def one_line(text: str) -> str:
    """Text on one line, with nothing in it that a terminal or a renderer would act on."""
    line = " ".join(text.split())
    if line.isprintable():
        return line
    return "".join(c for c in line if c.isprintable() or c in "\u200c\u200d")


def head(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def tail(text: str, limit: int) -> str:
    return text if len(text) <= limit else "…" + text[1 - limit :]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
