"""Tell a secret from a name by its looks alone.

Names are made of words, short or long, with a number here and there. Keys and good passwords are
made of scraps that nobody could say.
"""

import re

_PIECE = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+"
_SHORT_WORDS = frozenset(
    "an as at be by db do go id if in io ip is it js me my no of ok on or os to ts ui up us vs "
    "cfg cmd css csv ctx dns gpt html http https jwt llm pdf pkg png sdk sql src ssh ssl std str "
    "svg tcp tls tmp tsx txt xml".split()
)
_UNSAYABLE = (
    r"[^aeiouy]{6}|[aeiou]{4}|q[^ul]|[jv][^aeiouysgc]|[^aeiouyn]x|[^aeiouybdn]j|z[^aeiouyzl]"
)
# Version and size marks, and the numbered abbreviations that names are full of.
_NUMBERED = r"(?<![a-z])(?:[iI]18n|[lL]10n|[aA]11y|[kK]8s|[xX]86|[xX]509)|[eE]2[eE]|[vV]\d+$"
_SIZES = ("16", "32", "64", "128", "256", "384", "512", "1024", "2048", "4096", "25519")
# What has a password's signs in it for a reason of its own.
_NOTATION = (
    r"[\w.+-]*@(?:[\w-]+\.[\w.-]+|[\^~v]?\d{1,2}|latest|[a-z][a-z-]+\d*|sha256)$"  # address, pin
    r"|[\w.-]*#(?:L\d+[-L\d]*|[a-z][a-z\d-]*|[A-Fa-f\d]{6,8})$|(?:[a-z-]*|PR|GH)#\d+$"  # anchor
    r"|.*\$[A-Z_]{2}|\$[a-z_]+\d*$|.*%[\dA-F]{2}.*%[\dA-F]{2}|.*%20"  # variable, escaped URL
    r"|[0-9a-f]+\^+$|.*#\$"  # a commit's parent, a number's base
    r"|(?=.*[*^%&])[-+*]*"  # arithmetic
    r"(?:(?:[\d.]++|[a-z_][A-Za-z_.]*+\d?)(?:[-+^%&]|\*\*?|$)){1,8}$"
    r"|.*%[-\d.]*[A-Za-z](?![A-Za-z])|.*&&|.*\.\*|.*\*\.|.*[-_.]\*|.*\*[-_]|.*\.[a-z]{1,5}$"
)
_CODE = (
    r"a-z|A-Z|0-9|%[YmdHM].?%|\\[dws][+*{]|\[\d;?\d*m|\$\{?[A-Z_]{3}|REDACTED"
    r"""|\.[a-z]{2,4}$|^(["'`]).*\1[,.;:]?$|=\\?"|:\d+[xXdf]\}|\[\d*:\d*\]"""
)


def looks_secret(value: str) -> bool:
    """Whether a word is more like a password than like prose or a path."""
    return (
        len(value) >= 6
        and any(c.isalpha() for c in value)
        and any(c.isdigit() or c in "!#@" for c in value)
        and not re.search(r"^[/~-]|://|\.[a-z]{1,4}(?::\d+)*$|^u?int\d+$", value)
    )


def looks_random(word: str) -> bool:
    """Whether an ASCII word is a key or a password, wherever it stands."""
    if len(word) < 8:
        return False
    if word.isalnum():
        return _is_scrambled(word)
    if re.search(r"[!@#$%^&*?]", word):
        return _is_password_with_signs(word)
    if is_encoded(word):
        return True
    return any(len(part) >= 16 and _is_scrambled(part) for part in re.split(r"[\W_]", word))


def is_encoded(word: str) -> bool:
    """Whether this is base64, in either alphabet."""
    if len(word) < 16 or word.islower() or word.isupper():
        return False
    if not re.fullmatch(r"(?:[A-Za-z0-9+/]{16,}|[\w-]{16,})={0,2}", word):
        return False
    parts = re.split(r"[-_/+]", word)
    mixed = [part for part in parts if re.search(r"[a-z0-9][A-Z]", part) and len(part) >= 5]
    return 2 * sum(map(len, mixed)) > len(word) and _share_of_words(word) < 0.5


def is_generated(word: str) -> bool:
    """Whether a run of any signs, brackets and quotes among them, came from a password generator.

    Code and patterns are as full of signs, but they repeat themselves and hold words.
    """
    for kind in (r"[A-Z]", r"[^\w./:=,\"'`()-]", r"[a-z]", r"[0-9]"):
        if not re.search(kind, word):
            return False
    if re.search(_CODE, word):
        return False
    pieces = re.findall(_PIECE, word)
    is_varied = len(set(word)) >= 0.75 * min(len(word), 32)
    return is_varied and 3 * len(pieces) >= len(word) and _share_of_words(word) < 0.25


def could_be_key(word: str) -> bool:
    """Hashes and uuids are ids, unless something nearby calls them a key."""
    if len(word) < 16:
        return False
    is_hex = re.fullmatch(r"[0-9a-fA-F]{16,}|[0-9a-fA-F]{8}-[0-9a-fA-F-]{27}", word)
    return is_hex is not None and not word.isdigit()


def could_be_password(word: str) -> bool:
    """Words with a number or a sign, as in `plum-otter-42`. Many names look like this too."""
    if not 8 <= len(word) <= 64 or not re.search(r"[\d@$]", word):
        return False
    return _is_wordy_password(word) and not re.match(_NOTATION, word)


def _is_wordy_password(word: str) -> bool:
    if re.fullmatch(r"[A-Za-z]+[a-z][013457@$][a-z]{2,}\d*!?|\d{2,4}[-_]?[A-Za-z]{6,}!?", word):
        return word[0].isupper() or not re.match(r"[a-z]+\d", word)
    found = re.fullmatch(
        r"[A-Za-z][a-z]{2}[A-Za-z]*+(?:[-_.][A-Za-z]{3,}+){0,4}[-_.]?(\d{2,8})!?", word
    )
    return found is not None and found[1] not in _SIZES


def _is_scrambled(word: str) -> bool:
    if re.fullmatch(r"(?:0x)?[0-9a-fA-F]+", word):
        # Shorter ones are ids or abbreviated commits, and a whole commit has 40 digits.
        return len(word) >= 32 and len(word) != 40 and not word.isdigit()
    word = re.sub(_NUMBERED, "Word", word)
    pieces = re.findall(_PIECE, word)
    numbers = sum(piece.isdigit() for piece in pieces)
    scraps = sum(not piece.isdigit() and not _is_word(piece) for piece in pieces)
    if len(re.findall(r"[a-z][013457](?=[a-z])", word)) >= 2 and len(word) <= 20:
        return True  # digits written for letters
    if word.islower() or word.isupper():
        if len(word) >= 16:
            return numbers >= 2 and scraps >= 2 and _share_of_words(word) < 0.5
        return numbers >= 3 and scraps >= 3
    if numbers == 0:
        return len(word) >= 12 and scraps >= 5 and _share_of_words(word) < 0.45
    if len(word) >= 16:
        return scraps >= 3 and _share_of_words(word) < 0.6
    return scraps >= 2 and scraps + numbers >= 4


def _is_password_with_signs(word: str) -> bool:
    if len(word) > 64 or not re.search(r"[A-Za-z]", word):
        return False
    bare = re.sub(r"[\W_]", "", word)
    joints = len(re.findall(r"[-_.]", word))
    if joints < 2 and len(bare) >= 8 and not bare.islower() and _is_scrambled(bare):
        return not re.search(r"%[YmdHMS].?%|\.[a-z]{2,5}$|\$[A-Z_]{3}", word)
    if not re.search(r"\d", word) or re.match(_NOTATION, word):
        return False
    if re.fullmatch(r"[\w.-]+!+", word):  # or is it the end of a sentence?
        word_and_number = re.fullmatch(
            r"[A-Za-z]{4,}[-_]?\d{3,}!+|[A-Z][a-z]{4,}[A-Za-z]*\d+!+", word
        )
        return word_and_number is not None and len(word) > 8
    if joints >= 2 or re.fullmatch(r"[*^@#&$%]+[\w.-]+[*$]*|[\w.-]+[*%]+", word):
        return False  # a name with a sigil, or a pattern
    return re.search(r"[a-z]{3}|[a-z][A-Z]|[A-Z][a-z]", word) is not None


def _is_word(piece: str) -> bool:
    lowered = piece.lower()
    if lowered in _SHORT_WORDS:
        return True
    vowels = len(re.findall(r"[aeiouy]", lowered))
    return len(piece) >= 3 and 6 * vowels >= len(piece) and not re.search(_UNSAYABLE, lowered)


def _share_of_words(word: str) -> float:
    """Chance makes many short words and few long ones, so short ones count for less."""
    letters = 0
    for piece in re.findall(_PIECE, word):
        if piece.isdigit() or not _is_word(piece):
            continue
        if len(piece) > 3 and not piece.isupper():
            letters += len(piece)
        else:
            letters += len(piece) // 2
    return letters / len(word)
