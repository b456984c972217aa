"""Replace secrets in text with a marker.

A secret is known by its format, by its place or by its looks. Redact a text before cutting it:
half a secret may have none of the three.
"""

import re
from binascii import crc32
from collections.abc import Callable
from functools import lru_cache, partial

from culi_learn.redaction.credential_words import PASSWORD_STEMS, names_credential
from culi_learn.redaction.looks import looks_secret
from culi_learn.redaction.nearby import secret_words
from culi_learn.redaction.patterns import (
    FORMATS,
    MENTIONS,
    NAME,
    NAME_OPENINGS,
    PLACEHOLDER,
    PLACES,
)

__all__ = ["MARKER", "Redactor", "looks_secret", "redact"]

MARKER = "[REDACTED]"
OnSecret = Callable[[str], None]

_MOST_KNOWN = 32
_MOST_PASSES = 4
_NOT_PASSWORDS = ("string", "required", "optional", "hidden", "missing", "invalid", "password")
# Where a word begins, also straight after a short flag or an escape: `-pword`, `\nword`.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=-[A-Za-z])|(?<=\\[nt])|(?<=%3[AD]))\S"
_DISTINCTIVE_CHARS = 8  # a shorter secret may be the start of an ordinary word


class _Rule:
    def __init__(self, hints: str, pattern: str, *, in_doubt: bool) -> None:
        self.hints = hints.split("|")
        self.pattern = pattern  # compiled at its first use, since most texts need few rules
        self.in_doubt = in_doubt  # the value must itself look like a secret


_RULES = [_Rule(hints, pattern, in_doubt=False) for hints, pattern in FORMATS + PLACES]
_RULES += [_Rule(hints, pattern, in_doubt=True) for hints, pattern in MENTIONS]


def redact(text: str, on_secret: OnSecret | None = None) -> str:
    """`on_secret` is told of each secret that was known only by what stood around it."""
    # A marker is shorter than most secrets, so it can bring another within reach of a rule.
    for _ in range(_MOST_PASSES):
        redacted = _without_secret_words(_without_patterns(text, on_secret), on_secret)
        if redacted == text:
            break
        text = redacted
    return text


def _without_patterns(text: str, on_secret: OnSecret | None) -> str:
    lowered = text.lower()
    for rule in _RULES:
        for hint in rule.hints:
            if hint in lowered:
                text = _applied(rule, text, on_secret)
                break
    return text


def _applied(rule: _Rule, text: str, on_secret: OnSecret | None) -> str:
    replacement = partial(_replacement, rule.in_doubt, on_secret)
    if not rule.pattern.startswith(NAME):
        return re.sub(rule.pattern, replacement, text)
    pieces = []
    position = 0
    for start in _where_names_may_open(text):
        if start < position:
            continue
        match = re.compile(rule.pattern).match(text, start)
        if match:
            pieces += [text[position:start], replacement(match)]
            position = match.end()
    return "".join([*pieces, text[position:]])


@lru_cache(maxsize=1)  # several rules ask about one text
def _where_names_may_open(text: str) -> list[int]:
    # A pattern that ignores case takes these for plain letters, and `lower` makes two of "İ".
    lowered = text.replace("İ", "i").replace("ı", "i").replace("ſ", "s").lower()
    starts = set()
    for opening in NAME_OPENINGS:
        start = lowered.find(opening)
        while start >= 0:
            starts.add(start)
            start = lowered.find(opening, start + 1)
    return sorted(starts)


def _replacement(in_doubt: bool, on_secret: OnSecret | None, match: re.Match[str]) -> str:
    if match.lastgroup is None:
        return MARKER
    written = match["secret"]
    start = match.start("secret") - match.start()
    if written[0] in "\"'":
        value = written[1:-1]
        start += 1
    else:
        value = written.rstrip(".,;:)\\")
    if not value or re.match(PLACEHOLDER, value):
        return match[0]
    if in_doubt and not (looks_secret(value) or _is_assigned_password(match, value)):
        return match[0]
    if on_secret:
        on_secret(value)
    return match[0][:start] + MARKER + match[0][start + len(value) :]


def _is_assigned_password(match: re.Match[str], value: str) -> bool:
    """`"password": "swordfish"` and `password: plum-otter` count without any digit."""
    lead = match[0][: match.start("secret") - match.start()].lower()
    is_password = lead.startswith(("pass", *PASSWORD_STEMS))
    if not is_password and not re.match(r"secret|api.?key", lead):
        return False
    if not re.search(r"[:=：]| is ", lead) or not (value.isascii() or lead.isascii()):
        return False
    ends_the_line = match.string[match.end() : match.end() + 1] in ("", "\n", "\r")
    is_a_setting = ends_the_line and is_password and " is " not in lead and "\n" not in lead
    is_set_to_a_word = is_a_setting and value.lower() not in _NOT_PASSWORDS
    if len(value) >= 6 and (value.isdigit() or is_set_to_a_word):
        return True
    is_quoted = match["secret"][0] in "\"'"
    return is_quoted or "-" in value.strip("-") or len(value) >= 24


def _without_secret_words(text: str, on_secret: OnSecret | None) -> str:
    spans = []
    for start, end, by_context in secret_words(text):
        spans.append((start, end))
        if on_secret and by_context:
            on_secret(text[start:end])
    return _without_spans(text, spans)


def _without_spans(text: str, spans: list[tuple[int, int]]) -> str:
    kept = []
    position = 0
    for start, end in sorted(spans):
        if start >= position:
            kept.append(text[position:start])
        position = max(position, end)
    return MARKER.join([*kept, text[position:]])


class Redactor:
    """Redacts, and remembers each named secret so that a later bare mention goes too.

    `known` can be stored: it holds only lengths and checksums.
    """

    def __init__(self, known: list[list[int]] | None = None) -> None:
        if known is None:
            known = []
        self._known = known

    def __call__(self, text: str) -> str:
        # Known ones go first, since a rule might take only a part of one. But a password such
        # as "secret" waits, since the rules look for that word.
        spans = self._known_spans(text)
        early = [(start, end) for start, end in spans if not names_credential(text[start:end])]
        redacted = redact(_without_spans(text, early), self._remember_if_distinctive)
        if redacted == text and not spans:
            return text
        return _without_spans(redacted, self._known_spans(redacted))

    def remember(self, secret: str) -> None:
        mark = [len(secret), _checksum(secret)]
        if mark not in self._known and secret not in MARKER:
            self._known[:] = [*self._known, mark][-_MOST_KNOWN:]

    def _remember_if_distinctive(self, secret: str) -> None:
        if looks_secret(secret):
            self.remember(secret)

    def _known_spans(self, text: str) -> list[tuple[int, int]]:
        if not self._known:
            return []
        marks = {(length, checksum) for length, checksum in self._known}
        lengths = sorted({length for length, _ in marks}, reverse=True)
        spans = []
        for word in re.finditer(_WORD_START, text):
            start = word.start()
            for length in lengths:
                end = start + length
                following = text[end : end + 1]
                if length < _DISTINCTIVE_CHARS and following.isascii() and following.isalnum():
                    continue
                if (length, _checksum(text[start:end])) in marks:
                    spans.append((start, end))
                    break
        return spans


def _checksum(text: str) -> int:
    return crc32(text.encode(errors="replace"))
