"""The text of a card that a person wrote."""

from __future__ import annotations

from binascii import crc32

from culi_learn.language.sentence_ends import FULL_STOPS, OPEN_MARKS, OPEN_WORDS
from culi_learn.redaction.redact import redact
from culi_learn.system.errors import UsageError
from culi_learn.system.markers import DICTATION
from culi_learn.system.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

MAX_CARD_CHARS = 400
_MAX_READ_CHARS = 20 * MAX_CARD_CHARS  # redaction and joining lines may shorten it a lot
_PREFIX_CHARS = len("remember:")
_NAME_WORDS = 2  # a line this short is a name, not a new request
_FENCE = "```"


def card_text(written: str) -> str:
    text = one_line(redact(written[:_MAX_READ_CHARS]))
    if not any(character.isalnum() for character in text):
        raise UsageError("The card has no words. Say what the agent should do.")
    if len(text) > MAX_CARD_CHARS:
        raise UsageError(
            f"A card holds at most {MAX_CARD_CHARS} characters. Shorten it, or make it two."
        )
    return text


def dictated(prompt: str) -> str:
    """The words after a leading `remember:`, up to a line that begins something new."""
    if not prompt[:_PREFIX_CHARS].lower().startswith(DICTATION):
        return ""
    # Redacted before its lines are joined, since a line's end can mark a secret.
    lines = iter(redact(prompt[_PREFIX_CHARS:_MAX_READ_CHARS]).strip().splitlines())
    card = next(lines, "").strip()
    after_blank_line = False
    for line in lines:
        if not line.strip():
            after_blank_line = True
            continue
        if not _goes_on(card, line, after_blank_line):
            break
        opens_code_block = line.lstrip().startswith(_FENCE) and line.count(_FENCE) == 1
        if opens_code_block:
            line = _code_block_as_one_line(lines)
        card += " " + line.strip()
        after_blank_line = False
    return card


def _code_block_as_one_line(lines: Iterator[str]) -> str:
    """Takes the lines up to and including the closing fence."""
    code = []
    for line in lines:
        if _FENCE in line:
            break
        if line.strip():
            code.append(line.strip())
    return "`" + "; ".join(code) + "`"


def _goes_on(card: str, line: str, after_blank_line: bool) -> bool:
    """When in doubt it does: half a rule is a wrong rule, and a long one is only long."""
    has_open_backtick = card.count("`") % 2 == 1
    if has_open_backtick or card.endswith(OPEN_MARKS):
        return True
    has_full_stop = card.endswith(FULL_STOPS)
    ends_open = card.rpartition(" ")[2].casefold() in OPEN_WORDS
    if after_blank_line:
        is_code = line.lstrip().startswith("`")
        return (is_code and not has_full_stop) or (ends_open and len(line.split()) <= _NAME_WORDS)
    may_start_a_sentence = line[0].isalpha() and not line[0].islower()
    if not may_start_a_sentence:
        return True
    if has_full_stop or card.endswith("`"):
        return False
    return ends_open or not _reads_as_a_sentence(line)


def _reads_as_a_sentence(line: str) -> bool:
    first_word, *rest = line.split()
    first_word = first_word.rstrip(",")
    is_plain_word = first_word.isalpha() and first_word.istitle()  # unlike README.md or API
    return is_plain_word and len(rest) >= _NAME_WORDS


def remembered_id(text: str, where: str) -> str:
    """The id that a hook can show before the database has the card."""
    checksum = crc32(f"{where} {text}".encode(errors="replace"))
    return "c" + f"{checksum:08x}"[:6]
