"""A checkout's team cards as they hold for this person: the files, and their own say over them."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from culi_learn.cards.holds import Hold, risk_in
from culi_learn.cards.similar import Similar
from culi_learn.language.stance import contradicts, is_near_duplicate, stance
from culi_learn.share.sources import Skipped
from culi_learn.share.team import reading
from culi_learn.share.team.content import Content
from culi_learn.share.team.reading import CardFile
from culi_learn.store.card import Card, Origin
from culi_learn.store.teams import Choice, Standing
from culi_learn.system.digest import digest
from culi_learn.system.place import Place


@dataclass(frozen=True)
class TeamCard:
    card: Card  # its id is the choice's, unless one of the person's own cards has that
    files: list[CardFile]  # several, if several people have shared the same rule
    written: Content
    content: Content  # with the person's edits
    choice: Choice
    overtaken: list[str]  # the fields of their edits that someone else has changed since

    @property
    def is_guard_off_for_one(self) -> bool:
        """Like a rejection, turning off another's guard is for the person alone."""
        is_off = bool(self.written.guard) and not self.content.guard
        return is_off and not self.choice.is_mine and self.content.text == self.written.text

    @property
    def paths(self) -> list[Path]:
        return [file.path for file in self.files]


class Shadow(NamedTuple):
    """Where the card `over` holds, the agent does not get the card `under`."""

    over: str
    under: str


@dataclass
class Roster:
    project: str
    top: str
    cards: list[TeamCard] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    twins: list[Shadow] = field(default_factory=list)  # the team's, over an own that says the same
    outvoted: list[Shadow] = field(default_factory=list)  # the team's, over an own contrary one
    contradicted: list[Shadow] = field(default_factory=list)  # an own card, over the team's

    @property
    def shadows(self) -> list[Shadow]:
        return self.twins + self.outvoted + self.contradicted

    def saying(self, text: str) -> list[Card]:
        return [found.card for found in self.cards if says_the_same(found.card.text, text)]

    def with_id(self, card_id: str) -> TeamCard | None:
        return next((found for found in self.cards if found.card.id == card_id), None)


def read(top: str, place: Place, standing: Standing, *, review_first: bool) -> Roster:
    files, skipped = reading.read_all(top, place)
    roster = Roster(standing.project, top, skipped=skipped)
    own = _OwnCards(standing)
    taken: set[str] = set()
    for same in _grouped(files, standing):
        key = same[0].id
        if key in taken:  # a copy of another file
            key = same[0].spare_id
        taken.add(key)
        choice = standing.choices.get(key) or Choice(standing.project, key)
        found = _with_edits(same, choice, own)
        found = replace(found, card=_with_status(found, own, review_first))
        roster.cards.append(found)
        if found.card.status == "active":
            own.add_shadows(found.card, roster)
    return roster


def approval_of(text: str) -> str:
    return digest(text)


def says_the_same(one: str, other: str) -> bool:
    """Neither adds a word of weight, so either can stand for the other."""
    return stance(one) == stance(other) and is_near_duplicate(one, other)


def _grouped(files: list[CardFile], standing: Standing) -> list[list[CardFile]]:
    """The files of each card. First comes the one that the person knows it by."""
    groups: dict[tuple[str, str], list[CardFile]] = {}
    for file in files:
        groups.setdefault((file.content.text, file.content.scope), []).append(file)
    for same in groups.values():
        same.sort(key=lambda file: file.id not in standing.choices)
    return list(groups.values())


def _with_edits(files: list[CardFile], choice: Choice, own: "_OwnCards") -> TeamCard:
    written = max(files, key=lambda file: bool(file.content.guard)).content
    content = written
    overtaken = []
    for name, (before, after) in choice.edits.items():
        if getattr(written, name) == before:
            content = replace(content, **{name: after})
        elif getattr(written, name) != after:
            overtaken.append(name)
    card_id = choice.card
    if own.has_id(card_id):  # no file may take the place of an own card, or of its guard
        card_id = files[0].spare_id
    card = content.as_card(card_id, choice.project)
    return TeamCard(card, files, written, content, choice, overtaken)


def _with_status(found: TeamCard, own: "_OwnCards", review_first: bool) -> Card:
    card = found.card
    if found.choice.is_rejected:
        return replace(card, status="rejected")
    if found.choice.approved == approval_of(card.text):
        return card
    if own.has_rejected(card.text):
        return replace(card, status="rejected")
    hold = risk_in(card.text)
    if not hold and all(file.is_candidate for file in found.files):
        hold = Hold.PROPOSED_TO_TEAM
    if not hold and review_first:
        hold = Hold.REVIEW_FIRST
    if hold:
        return replace(card, status="candidate", hold=hold)
    return card


class _OwnCards:
    def __init__(self, standing: Standing) -> None:
        self._guarded = standing.guarded
        self._by_id = {card.id: card for card in standing.cards if not card.is_shared}
        self._active = Similar(card for card in self._by_id.values() if card.status == "active")
        self._rejected = Similar(card for card in self._by_id.values() if card.status == "rejected")
        self._overriding: dict[str, list[str]] = {}
        for card in self._by_id.values():
            if card.overrides and card.status == "active":
                self._overriding.setdefault(card.overrides, []).append(card.id)

    def has_id(self, card_id: str) -> bool:
        return card_id in self._by_id

    def has_rejected(self, text: str) -> bool:
        rejected = [self._by_id[card_id] for card_id in self._rejected.possible_twins(text)]
        # Rejecting a promotion refuses only its scope.
        rejected = [card for card in rejected if card.origin != Origin.PROMOTION]
        return any(says_the_same(text, card.text) for card in rejected)

    def add_shadows(self, theirs: Card, roster: Roster) -> None:
        overriding = self._overriding.get(theirs.id, [])
        for card_id in dict.fromkeys([*overriding, *self._active.to(theirs.text)]):
            card = self._by_id[card_id]
            can_be_hidden = card.id not in self._guarded
            if says_the_same(card.text, theirs.text):
                if can_be_hidden:
                    roster.twins.append(Shadow(theirs.id, card.id))
            elif card.id in overriding or contradicts(card.text, theirs.text):
                if can_be_hidden and _gives_way(card, theirs):
                    roster.outvoted.append(Shadow(theirs.id, card.id))
                elif not card.is_for_other_paths_than(theirs):
                    roster.contradicted.append(Shadow(card.id, theirs.id))


def _gives_way(own: Card, theirs: Card) -> bool:
    """The narrower card is the exception. Of equals, what the person said wins."""
    if own.overrides == theirs.id or theirs.is_wider_than(own):
        return False
    return own.is_wider_than(theirs) or not own.project or own.origin == Origin.IMPORT
