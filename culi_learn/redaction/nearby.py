"""Find the words of a text that look like secrets, and spare paths, addresses and ids."""

import re
from collections.abc import Iterator
from functools import lru_cache

from culi_learn.redaction.credential_words import names_credential, names_password
from culi_learn.redaction.looks import (
    could_be_key,
    could_be_password,
    is_encoded,
    is_generated,
    looks_random,
)

# ASCII alone, so that a word ends where text in an unspaced script begins.
_WORD = r"https?://[!#-&*-;=?-Z_a-z~]+|[A-Za-z0-9!@#$%^&*?_+/\\.~-]{8,}+(?:==?(?![\w\"'$(\[{=]))?"
_RUN = r"(?<![!-~])(?=[!-~]{0,63}\d)[!-~]{12,64}+(?![!-~])"
# Providers name requests and messages like this, and a receipt is useless without the name.
_PROVIDER_ID = r"(?:req|msg|resp|toolu|call|chatcmpl|org|proj|wrkspc|acct)[_-]"
_ID_LEAD = r"(?:sha\d*|md5|sum|hash|digest|commit|session|thread|(?<![a-z])(?:uu)?id)\W{1,4}$"
_REACH_CHARS = 200
_WORDS_BEFORE = 12
_WORDS_AFTER = 6
_LONGEST_CACHED = 200

# An account's name, which a password often follows.
_ACCOUNT_LEAD = r"\b(?:root|admin|sa|user(?:name)?\W{1,3}\w+)(?:[\s/:,\"']{1,4}|\s-\w\s| pass )$"

# A start, an end, and whether only the words around show it to be a secret.
Found = tuple[int, int, bool]


def secret_words(text: str) -> Iterator[Found]:
    """Spans may overlap, and come in no order."""
    for match in re.finditer(_RUN, text):
        if is_generated(match[0]):
            yield match.start(), match.end(), False
    for match in re.finditer(_WORD, text):
        word = match[0]
        if word.isalpha() and word[1:].islower():
            continue
        for start, end in _suspects(word):
            found = _judged(text, match.start() + start, match.start() + end)
            if found:
                yield found


def _suspects(word: str) -> list[tuple[int, int]]:
    """The spans of a word that are secrets by their looks, or would be among the right words."""
    if len(word) > _LONGEST_CACHED:
        return _find_suspects(word)
    return _cached_suspects(word)


def _find_suspects(word: str) -> list[tuple[int, int]]:
    spans = []
    for start, end in _candidates(word):
        part = word[start:end]
        is_suspect = could_be_key(part) or looks_random(part) or could_be_password(part)
        if is_suspect and not re.match(_PROVIDER_ID, part):
            spans.append((start, end))
    return spans


# A session repeats its names and paths endlessly, and nearly all of them are harmless.
_cached_suspects = lru_cache(maxsize=8192)(_find_suspects)


def _candidates(word: str) -> Iterator[tuple[int, int]]:
    """The spans of a word that are neither paths nor markup."""
    if word.startswith(("http://", "https://")):
        # Only a long part of a path or a query can be a key.
        for part in re.finditer(r"(?<=[/=])[\w+-]{20,}+(?![.])", word):
            if not re.fullmatch(r"[0-9a-f-]+", part[0]) or word[part.start() - 1] == "=":
                yield part.span()
        return
    for start, line in _lines(word):
        inner = line.rstrip(".?")
        if inner.startswith("**"):
            start += len(inner) - len(inner.lstrip("*"))
            inner = inner.lstrip("*")
        elif inner.startswith(("-p", "-P")) and inner[2:3].isalnum():  # a value joined to its flag
            start += 2
            inner = inner[2:]
        inner = inner.removesuffix("**")
        is_path = "/" in inner or "\\" in inner
        if not is_path or is_encoded(inner):
            yield start, start + len(inner)


def _lines(word: str) -> Iterator[tuple[int, str]]:
    """In a string literal, `\\n` ends a word. Other backslashes belong to paths and patterns."""
    if "\\" not in word:
        yield 0, word
        return
    for line in re.finditer(r"(?:[^\\]|\\(?![nrt]))++(?:\\[nrt])?|\\[nrt]", word):
        yield line.start(), re.sub(r"\\[nrt]?$", "", line[0])


def _judged(text: str, start: int, end: int) -> Found | None:
    word = text[start:end]
    is_hex = could_be_key(word)
    if is_hex and re.search(_ID_LEAD, text[max(0, start - 20) : start].lower()):
        return None
    if looks_random(word):
        return start, end, False
    if is_hex and names_credential(_around(text, start, end, 4, 4)):
        return start, end, True
    if could_be_password(word):
        around = _around(text, start, end, _WORDS_BEFORE, _WORDS_AFTER)
        if names_password(around) or re.search(_ACCOUNT_LEAD, text[max(0, start - 40) : start]):
            return start, end, True
    return None


def _around(text: str, start: int, end: int, words_before: int, words_after: int) -> str:
    """The words just before, and those just after on the same line. Paths say nothing."""
    before = text[max(0, start - _REACH_CHARS) : start].split()[-words_before:]
    after = text[end : end + _REACH_CHARS].partition("\n")[0].split()[:words_after]
    return " ".join(word for word in [*before, *after] if word.count("/") < 2)
