"""What a text asks for and what it refuses, so that "use yarn" never merges with its opposite."""

import re
from functools import lru_cache

from culi_learn.language.words import sentences, terms, words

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
# What follows one of these says where or when a rule holds. A bare "for dates" is only its purpose.
_LIMIT = (
    r"\b(?:only|just|except|unless|when|whenever|where|if|while|during|before|after|until|on|under"
    r"|inside|within|outside|in(?! this)|for(?= the)|^for)\b"
)
_LIMIT_OR_PURPOSE = _LIMIT + r"|\bfor\b"
_REMEMBERED_TEXTS = 65_536  # with more cards than this, each search would read them all anew
_ENGLISH = frozenset("the use with for not and always never of this run".split())
_LEAST_SHARE_OF_TERMS = 0.66  # that the shorter of two near duplicates has


class Stance(tuple[tuple[str, ...], tuple[str, ...]]):
    """The terms that a text asks for and those that it refuses, each in order and once.

    Hooks use this, and `NamedTuple` would import `typing`.
    """

    @property
    def wanted(self) -> tuple[str, ...]:
        return self[0]

    @property
    def refused(self) -> tuple[str, ...]:
        return self[1]

    @property
    def terms(self) -> tuple[str, ...]:
        return self.wanted + self.refused

    @property
    def banned(self) -> set[str]:
        """What it refuses, without the subject that it names on both sides."""
        return set(self.refused) - set(self.wanted)


def clauses(text: str) -> list[tuple[str, str]]:
    """Each clause in lower case, as what it asks for and what it refuses."""
    result = []
    for clause in re.split(_CLAUSE_BREAK, text.casefold().replace("’", "'")):
        negator = _first_negator(clause)
        if negator:
            result.append((clause[: negator.start()], clause[negator.end() :]))
        elif re.search(_LATE_NEGATOR, clause):
            result.append(("", re.sub(_LATE_NEGATOR, " ", clause)))
        else:
            result.append((clause, ""))
    return result


def _first_negator(clause: str) -> re.Match[str] | None:
    for negator in re.finditer(_NEGATOR, clause):
        # The `no` of a flag such as --no-verify negates nothing.
        if not clause.endswith("-", 0, negator.start()):
            return negator
    return None


@lru_cache(maxsize=_REMEMBERED_TEXTS)
def stance(text: str) -> Stance:
    wanted = []
    refused = []
    for asks_for, refuses in clauses(text):
        wanted += terms(asks_for)
        refused += terms(refuses)
    return Stance((tuple(dict.fromkeys(wanted)), tuple(dict.fromkeys(refused))))


def is_near_duplicate(one: str, other: str) -> bool:
    """The same terms on the same sides. In English, one text may add a few."""
    if _symbols(one) != _symbols(other):
        return False
    if {_direction(one), _direction(other)} == {"from", "to"}:
        return False
    ours = stance(one)
    theirs = stance(other)
    if ours == theirs:
        return bool(ours.terms) or words(one) == words(other)
    short, long = sorted((ours, theirs), key=lambda sides: len(sides.terms))
    if bool(short.refused) != bool(long.refused):
        return False
    if len(short.terms) < _LEAST_SHARE_OF_TERMS * len(long.terms):
        return False
    if not _is_subsequence(short.wanted, long.wanted):
        return False
    if not _is_subsequence(short.refused, long.refused):
        return False
    # In another language the added word could be a negation that is not listed here.
    return _is_english(one) and _is_english(other) and _conditions(one) == _conditions(other)


def is_opposed(one: str, other: str) -> bool:
    """Whether one text refuses just what the other asks for. Enough to forbid a merge."""
    return refuses_all_of(one, other) or refuses_all_of(other, one)


def contradicts(one: str, other: str) -> bool:
    """Whether the two plainly cannot both hold. Enough to retire a card with no model's word."""
    ours = stance(one)
    theirs = stance(other)
    refuses_what_it_wants = set(ours.refused) == set(theirs.wanted)
    wants_what_it_refuses = set(ours.wanted) == set(theirs.refused)
    if ours.terms and refuses_what_it_wants and wants_what_it_refuses:
        return True
    if _bans_its_tool(one, other) or _bans_its_tool(other, one):
        return True
    return _overturns(one, other) or _overturns(other, one)


def may_contradict(one: str, other: str) -> bool:
    """Whether they clash unless one is an exception to the other. Enough to ask the person."""
    if _refuses_a_part_of(one, other) or _refuses_a_part_of(other, one):
        return True
    ours = stance(one)
    theirs = stance(other)
    replace_the_same_thing = bool(ours.banned) and ours.banned == theirs.banned
    only_ours = set(ours.wanted) - set(theirs.wanted)
    only_theirs = set(theirs.wanted) - set(ours.wanted)
    return replace_the_same_thing and bool(only_ours) and bool(only_theirs)


def refuses_all_of(one: str, other: str) -> bool:
    """Whether `one` refuses more of what `other` asks for than it shares with it."""
    ours = stance(one)
    theirs = stance(other)
    only_refused = set(ours.refused) - set(ours.wanted)
    clash = only_refused & (set(theirs.wanted) - set(theirs.refused))
    both_refuse = only_refused & set(theirs.refused)
    if both_refuse or not clash:
        return False
    both_want = set(ours.wanted) & set(theirs.wanted)
    return len(clash) > len(both_want)


def _bans_its_tool(ban: str, rule: str) -> bool:
    """ "Don't use yarn", with no condition, against "Use yarn ..."."""
    tool = tool_banned(ban)
    if not tool or tool not in tools_used(rule):
        return False
    return _limits(ban, _LIMIT) == _limits(rule, _LIMIT)


def tool_banned(text: str) -> str:
    """The "yarn" of "Don't use yarn" or "Use pnpm, not yarn", if it says no more than that."""
    sides = stance(text)
    if len(sides.refused) != 1 or len(sides.wanted) > 1 or "use" not in words(text):
        return ""
    return sides.refused[0]


@lru_cache(maxsize=_REMEMBERED_TEXTS)
def tools_used(text: str) -> tuple[str, ...]:
    """The "yarn" of "Use yarn ..."."""
    if "use " not in text.casefold():
        return ()
    found = []
    for asks_for, _ in clauses(text):
        found += terms(asks_for.partition("use ")[2])[:1]
    return tuple(found)


def _overturns(change: str, rule: str) -> bool:
    """Whether `change` refuses all that `rule` asks for, and puts at most one thing in its place.

    "Use dayjs, not date-fns" does so to "Use date-fns, not moment".
    """
    ours = stance(change)
    theirs = stance(rule)
    if not ours.banned or ours.banned != set(theirs.wanted) - set(ours.wanted):
        return False
    has_a_second_rule = len(sentences(rule)) > 1 or ";" in rule
    if has_a_second_rule or not ours.banned.isdisjoint(theirs.refused):
        return False
    if _symbols(change) != _symbols(rule):
        return False
    if _limits(change, _LIMIT_OR_PURPOSE) != _limits(rule, _LIMIT_OR_PURPOSE):
        return False
    return _is_one_name(set(ours.wanted) - set(theirs.wanted), change)


def _is_one_name(added: set[str], text: str) -> bool:
    """A second new word may narrow the rule, as in "Indent YAML with spaces, not tabs"."""
    return any(added <= set(terms(name)) for name in text.split())


def _limits(text: str, opener: str) -> list[list[str]]:
    """The terms of each phrase that says where, when or what for."""
    found: list[list[str]] = []
    for clause in clauses(text):
        for side in clause:
            _, *phrases = re.split(opener, side.strip())
            found += map(terms, phrases)
    return sorted(found)


def _refuses_a_part_of(one: str, other: str) -> bool:
    """Whether `other` asks for any one thing that `one` refuses, under whatever condition."""
    asked_for = set(stance(other).wanted) - set(stance(other).refused)
    banned = stance(one).banned
    if banned.isdisjoint(asked_for):
        return False
    for _, refuses in clauses(one):
        things = re.split(_LIMIT_OR_PURPOSE, refuses)[0]
        for thing in re.split(r"\b(?:or|nor|and|any ?more)\b", things):
            named = banned.intersection(terms(thing))
            if named and named <= asked_for:
                return True
    return False


def _is_english(text: str) -> bool:
    return text.isascii() and not _ENGLISH.isdisjoint(words(text))


@lru_cache(maxsize=_REMEMBERED_TEXTS)
def _symbols(text: str) -> frozenset[str]:
    """What `terms` would blur: -d against -D, and C against C++."""
    return frozenset(re.findall(r"(?<![\w-])-[A-Za-z]+\b|(?<=\w)[+#]+", text))


@lru_cache(maxsize=_REMEMBERED_TEXTS)
def _direction(text: str) -> str:
    return " ".join(sorted({"from", "to"}.intersection(words(text))))


def _conditions(text: str) -> set[str]:
    """Words that make a rule say less ("on Fridays") or more ("or binaries")."""
    return set(re.findall(_CONDITION, text.lower()))


def _is_subsequence(short: tuple[str, ...], long: tuple[str, ...]) -> bool:
    remaining = iter(long)
    return all(term in remaining for term in short)
