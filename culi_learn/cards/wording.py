"""The text of a card that a person wrote."""

from binascii import crc32
from itertools import takewhile

from culi_learn.base.errors import UsageError
from culi_learn.base.markers import DICTATION
from culi_learn.base.redact import redact
from culi_learn.base.text import one_line

MAX_CARD_CHARS = 400


def card_text(written: str) -> str:
    text = one_line(redact(written[: 20 * MAX_CARD_CHARS]))
    if not any(c.isalnum() for c in text):
        raise UsageError("The card has no words. Say what the agent should do.")
    if len(text) > MAX_CARD_CHARS:
        raise UsageError(
            f"A card holds at most {MAX_CARD_CHARS} characters. Shorten it, or make it two."
        )
    return text


def dictated(prompt: str) -> str:
    """The words after a leading `remember:`, up to a line that begins something new."""
    if not prompt[:9].lower().startswith(DICTATION):
        return ""
    first, *rest = prompt[9:].strip().splitlines() or [""]
    more = takewhile(lambda line: line[:1].islower() or line[:1] in ("-", "*", " "), rest)
    return " ".join([first, *more])


def remembered_id(text: str, where: str) -> str:
    """The id that a hook can show before the database has the card."""
    return f"c{crc32(f'{where} {text}'.encode(errors='replace')):08x}"[:7]
