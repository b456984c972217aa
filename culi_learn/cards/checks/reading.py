"""Read a check off a card's text, with no model. No check is better than a wrong one."""

import re
from dataclasses import replace

from culi_learn.cards.checks import bans, shapes
from culi_learn.cards.checks.naming import Names, source_files
from culi_learn.cards.checks.shapes import Reading
from culi_learn.language import rule_phrases as say
from culi_learn.store.card import Card
from culi_learn.store.check import Check

_NOTHING = Reading(Check(), is_whole=False, is_exact=False)
_SENTENCE_END = r"[.;!](?:\s+|$)| [-–—]+ |—|,? and (?=never|do not|don't|always)|[()]"
_EMPHASIS = r"(?<![\w*/])(\*\*|__)(?=\w)([^*]+?)\1(?![\w*/])"
# "`dist/` is generated. Never edit it." is one thought.
_AFTER_GENERATED = r"(?i)(\b(?:is|are) (?:auto-?)?generated[^.;—]{0,40}?)(?:[.;] | ?— ?| - )"
_LEAD_IN = r"[^:,]{1,60}: |" + say.LEADING_CONDITION + r"[^,]{1,80}, "


def read(card: Card) -> Reading:
    names = Names(re.sub(_EMPHASIS, r"\2", _without_its_paths(card)), _own_files(card))
    found = []
    for sentence in re.split(_SENTENCE_END, re.sub(_AFTER_GENERATED, r"\1, ", names.prose)):
        reading = _of_sentence(sentence.strip(), names)
        if reading:
            found.append(reading)
    ban = bans.banned(card, names)
    if ban and not any(_is_narrower(reading.check, ban.check) for reading in found):
        found.append(ban)
    if not found:
        return _NOTHING

    reading = _joined(found)
    has_exception = re.search(say.EXCEPTION, re.sub(say.UNTOUCHABLE, "", names.prose), re.I)
    is_for_some_paths = card.is_limited_to_paths and reading.check.pattern
    if has_exception or is_for_some_paths:
        reading = replace(reading, is_whole=False)
    if card.scope == "dir":
        reading = replace(reading, check=_also_from(card.qualifier, reading.check))
    return reading


def _of_sentence(sentence: str, names: Names) -> Reading | None:
    for reading in shapes.readings(sentence, names):
        return reading
    lead_in = re.match(_LEAD_IN, sentence, re.IGNORECASE)
    if lead_in:
        for reading in shapes.readings(sentence[lead_in.end() :], names):
            return replace(reading, is_whole=False)
    return None


def _without_its_paths(card: Card) -> str:
    """An imported rule begins with them."""
    if card.is_limited_to_paths:
        return re.sub(r"^In (?:\S+, )*\S*[*./]\S*: ", "", card.text)
    return card.text


def _own_files(card: Card) -> tuple[str, ...]:
    if card.is_limited_to_paths:
        return card.triggers.paths
    if card.scope == "language":
        return source_files(card.qualifier)
    return ()


def _is_narrower(check: Check, ban: Check) -> bool:
    """Whether a shape has read the very words in which a ban was seen."""
    said = (*check.pattern, *check.unless_ran, *check.contains)
    return any(entry.startswith(pattern) for entry in said for pattern in ban.pattern)


def _joined(found: list[Reading]) -> Reading:
    """One check has one set of narrowers, so the first outright rule decides which others fit."""
    first = max(found, key=lambda reading: reading.is_whole)
    fitting = [
        reading
        for reading in found
        if reading.is_whole == first.is_whole and _narrowers(reading) == _narrowers(first)
    ]
    check = Check(
        pattern=dict.fromkeys(entry for reading in fitting for entry in reading.check.pattern),
        path=dict.fromkeys(entry for reading in fitting for entry in reading.check.path),
        **_narrowers(first),
    )
    return Reading(check, first.is_whole, all(reading.is_exact for reading in fitting))


def _narrowers(reading: Reading) -> dict[str, list[str]]:
    fields = reading.check.as_json()
    return {key: entries for key, entries in fields.items() if key not in ("pattern", "path")}


def _also_from(folder: str, check: Check) -> Check:
    """A folder's rule may give a path from that folder, or from the project's top."""
    fields = check.as_json()
    for key in ("path", "unless_changed"):
        for glob in list(fields.get(key, ())):
            if "/" in glob.rstrip("/") and not glob.startswith((folder + "/", "**")):
                fields[key].append(f"{folder}/{glob}")
    return Check(**fields)
