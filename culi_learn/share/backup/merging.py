"""Merge two homes' cards. Either home gets the same result, and merging it again changes nothing.

The versions of one card form a *family*: they share a birth, or say the same.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from culi_learn.cards.similar import Similar
from culi_learn.language.stance import is_near_duplicate
from culi_learn.privacy.forget import GAP
from culi_learn.share.backup.contents import SavedCard, SavedQuote
from culi_learn.store.card import Card
from culi_learn.store.lineage import FIELDS, Part
from culi_learn.store.triggers import PlacedBy
from culi_learn.system.digest import digest

_FIELDS: dict[Part, tuple[str, ...]] = FIELDS | {
    "standing": (*FIELDS["standing"], "is_duplicate"),
    "check": ("check",),
}


class _Version(NamedTuple):
    is_ours: bool
    card: SavedCard


_Family = list[_Version]


@dataclass(frozen=True)
class Merged:
    cards: list[SavedCard]  # oldest first
    new_ids: dict[str, str]  # of our cards


def merge(ours: list[SavedCard], theirs: list[SavedCard]) -> Merged:
    versions = [_Version(True, card) for card in ours] + [_Version(False, card) for card in theirs]
    families = _by_birth(versions)
    while len(joined := _twins_joined(families)) < len(families):
        families = joined
    families.sort(key=_first_birth)

    ids: dict[bool, dict[str, str]] = {True: {}, False: {}}
    taken: set[str] = set()
    for family in families:
        born_at, card_id = _first_birth(family)
        while card_id in taken:  # ids are short, and the same words at the same path give the same
            card_id = "c" + digest(card_id, born_at)[:9]
        taken.add(card_id)
        for is_ours, card in family:
            ids[is_ours][card.id] = card_id
    cards = []
    for family in families:
        cards.append(_combined([_renamed(card, ids[is_ours]) for is_ours, card in family]))
    return Merged(cards, ids[True])


def _first_birth(family: _Family) -> tuple[float, str]:
    return min(min(version.card.births) for version in family)


def _by_birth(versions: list[_Version]) -> list[_Family]:
    families: dict[int, _Family] = {}
    numbers: dict[tuple[float, str], int] = {}
    for number, version in enumerate(versions):
        family = []
        for known in sorted({numbers[birth] for birth in version.card.births if birth in numbers}):
            family += families.pop(known)
        family.append(version)
        families[number] = family
        for member in family:
            numbers.update(dict.fromkeys(member.card.births, number))
    return list(families.values())


def _twins_joined(families: list[_Family]) -> list[_Family]:
    """Each family takes in at most one, since that may change what it says."""
    result: list[_Family] = []
    single: dict[str, SavedCard] = {}  # by position in the result
    similar = Similar()
    for family in sorted(families, key=_first_birth):
        card = _combined([version.card for version in family])
        if card.status == "retired":
            result.append(family)
            continue
        for position in similar.possible_twins(card.text):
            earlier = result[int(position)]
            is_a_twin = position in single and _say_the_same(single[position], card)
            if is_a_twin and not _were_kept_apart(earlier, family):
                result[int(position)] = earlier + family
                del single[position]
                break
        else:
            position = str(len(result))
            single[position] = card
            similar.add(Card(card.text, id=position))
            result.append(family)
    return result


def _say_the_same(one: SavedCard, other: SavedCard) -> bool:
    return _reach(one) == _reach(other) and is_near_duplicate(one.text, other.text)


def _reach(card: SavedCard) -> tuple[object, ...]:
    paths = set()
    if card.placed_by == PlacedBy.PERSON:
        paths = set(card.triggers.paths)
    return card.scope, card.project, card.qualifier, paths, card.kind == "pattern", card.failed


def _were_kept_apart(one: _Family, other: _Family) -> bool:
    """Twins that one home already had side by side are for `culi tidy` and the person."""
    for first in one:
        for second in other:
            if first.is_ours == second.is_ours and _say_the_same(first.card, second.card):
                return True
    return False


def _renamed(card: SavedCard, ids: dict[str, str]) -> SavedCard:
    evidence = []
    for item in card.evidence:
        if not item.copied_from or item.copied_from in ids:  # else its source was forgotten
            evidence.append(replace(item, copied_from=ids.get(item.copied_from, "")))
    return replace(
        card,
        id=ids[card.id],
        overrides=ids.get(card.overrides, card.overrides),
        replaced_by=ids.get(card.replaced_by, card.replaced_by),
        evidence=evidence,
    )


def _combined(versions: list[SavedCard]) -> SavedCard:
    values: dict[str, Any] = {}
    times = {}
    for part, names in _FIELDS.items():
        latest = max(versions, key=lambda card: _precedence(card, part))
        for name in names:
            values[name] = getattr(latest, name)
        if part in latest.times:
            times[part] = latest.times[part]
    if values["overrides"] == versions[0].id:
        values["overrides"] = ""
    births = set()
    for card in versions:
        births.update(card.births)
    # Confidence rises with a renewal, and only falls after it.
    freshest = max(versions, key=lambda card: (card.renewed_at, -card.confidence))
    return replace(
        freshest,
        **values,
        created_at=min(card.created_at for card in versions),
        changed_at=max(card.changed_at for card in versions),
        said_at=max(card.said_at for card in versions),
        evidence=_all_evidence(versions),
        births=sorted(births),
        times=times,
    )


def _precedence(card: SavedCard, part: Part) -> tuple[float, int, bytes]:
    """The later change. In a tie the fuller wording, and then the values themselves decide."""
    length = 0
    if part == "wording":
        length = len(card.text)
    # A project has another id in each home.
    values = [getattr(card, name) for name in _FIELDS[part] if name != "project"]
    return card.times.get(part, 0), length, msgspec.json.encode(values, order="sorted")


def _all_evidence(versions: list[SavedCard]) -> list[SavedQuote]:
    """A turn counts once. If words were forgotten from its quote, they stay out."""
    items = [item for card in versions for item in card.evidence]
    items.sort(key=lambda item: (item.quote.count(GAP), len(item.hashes), item), reverse=True)
    kept = []
    seen: set[object] = set()
    for item in items:
        names: set[object] = set(item.hashes) or {(item.session, item.at, item.quote)}
        if seen.isdisjoint(names):
            kept.append(item)
        seen |= names
    return sorted(kept)
