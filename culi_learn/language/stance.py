"""What a text asks for and what it refuses, so that "use yarn" never merges with its opposite."""

import re
from functools import lru_cache

from culi_learn.language.words import terms, words

_CLAUSE_BREAK = r"[,;:.!?](?:\s+|$)|[，；。！？、()—]| - |\s(?:but|sondern|mais|pero)\s"
_NEGATOR = (
    r"\b(?:(?:do|does|should|must|can|is|are)(?:n'?t| not)|can'?t|cannot|not|never|no longer|no"
    r"|avoid|stop|instead of|rather than|over|without|statt|anstatt|nie|niemals|kein\w*|ne|pas"
    r"|jamais|au lieu de|nunca|não|non|en vez de|en lugar de|не|никогда|вместо|không|đừng|jangan)\b"
    r"|不要|不用|不是|不能|不得|禁止|别|勿"
)
# These follow what they negate.
_LATE_NEGATOR = r"\bnicht\b|ないで|ません|ない|ではなく|じゃなく|말고|대신|지 ?마|않|금지"
_CONDITION = (
    r"\b(and|or|only|except|unless|when|if|while|during|before|after|until|on|under|in(?! this))\b"
)
_ENGLISH = frozenset("the use with for not and always never of this run".split())


def clauses(text: str) -> list[tuple[str, str]]:
    """Each clause in lower case, as what it asks for and what it refuses."""
    result = []
    for clause in re.split(_CLAUSE_BREAK, text.casefold().replace("’", "'")):
        # The `no` of a flag such as --no-verify negates nothing.
        found = (m for m in re.finditer(_NEGATOR, clause) if clause[: m.start()][-1:] != "-")
        if negator := next(found, None):
            result.append((clause[: negator.start()], clause[negator.end() :]))
        elif re.search(_LATE_NEGATOR, clause):
            result.append(("", re.sub(_LATE_NEGATOR, " ", clause)))
        else:
            result.append((clause, ""))
    return result


@lru_cache(maxsize=8192)
def stance(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The wanted terms and the refused terms, each in order."""
    wanted, refused = (" ".join(side) for side in zip(*clauses(text), strict=True))
    return tuple(dict.fromkeys(terms(wanted))), tuple(dict.fromkeys(terms(refused)))


def is_near_duplicate(one: str, other: str) -> bool:
    """The same terms on the same sides. In English, one text may add a few."""
    ours, theirs = stance(one), stance(other)
    if _symbols(one) != _symbols(other) or {_direction(one), _direction(other)} == {"from", "to"}:
        return False
    if ours == theirs:
        return any(ours) or words(one) == words(other)
    short, long = sorted((ours, theirs), key=lambda sides: len(sides[0] + sides[1]))
    if bool(short[1]) != bool(long[1]) or len(short[0] + short[1]) < 0.66 * len(long[0] + long[1]):
        return False
    # In another language the added word could be a negation that is not listed here.
    english = all(text.isascii() and _ENGLISH & set(words(text)) for text in (one, other))
    narrowed = _conditions(one) != _conditions(other)
    return english and not narrowed and all(map(_is_subsequence, short, long))


def is_opposed(one: str, other: str) -> bool:
    """Whether one text refuses just what the other asks for. Enough to forbid a merge."""
    return refuses_all_of(one, other) or refuses_all_of(other, one)


def contradicts(one: str, other: str) -> bool:
    """Whether the two plainly cannot both hold. Enough to retire a card with no model's word."""
    ours, theirs = stance(one), stance(other)
    if any(ours) and set(ours[0]) == set(theirs[1]) and set(ours[1]) == set(theirs[0]):
        return True
    return _bans_its_tool(one, other) or _bans_its_tool(other, one)


def refuses_all_of(one: str, other: str) -> bool:
    (wanted, refused), (other_wanted, other_refused) = stance(one), stance(other)
    clash = (set(refused) - set(wanted)) & (set(other_wanted) - set(other_refused))
    if not clash or set(refused) & set(other_refused) - set(wanted):
        return False
    return len(clash) > len(set(wanted) & set(other_wanted)) or (not other_refused and not wanted)


def _bans_its_tool(ban: str, rule: str) -> bool:
    """ "Don't use yarn", with no condition, against "Use yarn ..."."""
    wanted, refused = stance(ban)
    if len(refused) != 1 or len(wanted) > 1 or "use" not in words(ban):
        return False
    return any(terms(asked.partition("use ")[2])[:1] == [refused[0]] for asked, _ in clauses(rule))


@lru_cache(maxsize=8192)
def _symbols(text: str) -> frozenset[str]:
    """What `terms` would blur: -d against -D, and C against C++."""
    return frozenset(re.findall(r"(?<![\w-])-[A-Za-z]+\b|(?<=\w)[+#]+", text))


@lru_cache(maxsize=8192)
def _direction(text: str) -> str:
    return " ".join(sorted({"from", "to"}.intersection(words(text))))


def _conditions(text: str) -> set[str]:
    """Words that make a rule say less ("on Fridays") or more ("or binaries")."""
    return set(re.findall(_CONDITION, text.lower()))


def _is_subsequence(short: tuple[str, ...], long: tuple[str, ...]) -> bool:
    remaining = iter(long)
    return all(term in remaining for term in short)
