"""The text of a card that a person wrote."""

from binascii import crc32
from itertools import takewhile

from culi_learn.redaction.redact import redact
from culi_learn.system.errors import UsageError
from culi_learn.system.markers import DICTATION
from culi_learn.system.text import one_line

MAX_CARD_CHARS = 400
_SENTENCE_ENDS = (".", "!", "?", "。", "！", "？")
# No sentence ends in one of these, so even a capital or a blank line after it starts no new one.
_OPEN_ENDINGS = frozenset(
    "a an the and or but not never always of to with without via using use run prefer than in into "
    "for from by as is are mit und oder nicht statt avec et con y com".split()
)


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
    lines = iter(prompt[9 : 20 * MAX_CARD_CHARS].strip().splitlines())
    card = next(lines, "").strip()
    after_break = False
    for line in lines:
        if not line.strip():
            after_break = True
            continue
        if not _goes_on(card, line, after_break):
            break
        if line.lstrip().startswith("```") and line.count("```") == 1:
            code = takewhile(lambda inner: "```" not in inner, lines)
            line = "`" + "; ".join(filter(None, map(str.strip, code))) + "`"
        card += " " + line.strip()
        after_break = False
    return card


def _goes_on(card: str, line: str, after_break: bool) -> bool:
    """When in doubt it does: half a rule is a wrong rule, and a long one is only long."""
    if _is_unfinished(card):
        return True
    if after_break:
        return line.lstrip().startswith("```") and not card.endswith(_SENTENCE_ENDS)
    first_word = line.split()[0].rstrip(",")
    if line[0].isalpha() and not line[0].islower():
        is_plain_word = first_word.isalpha() and first_word.istitle()
        return not (is_plain_word or card.endswith(_SENTENCE_ENDS))
    return True


def _is_unfinished(card: str) -> bool:
    if card.endswith((":", "：", ",", "，", "、", "\\")) or card.count("`") % 2:
        return True
    return card.rpartition(" ")[2].casefold() in _OPEN_ENDINGS


def remembered_id(text: str, where: str) -> str:
    """The id that a hook can show before the database has the card."""
    return f"c{crc32(f'{where} {text}'.encode(errors='replace')):08x}"[:7]
