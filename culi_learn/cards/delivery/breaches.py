"""The checks in force that one tool call could break."""

from __future__ import annotations

from culi_learn.cards.checks.firing import Deeds, breach
from culi_learn.store.index import Brief, Tables
from culi_learn.system.paths import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from culi_learn.cards.checks.action import Action
    from culi_learn.cards.delivery.selection import Selection
    from culi_learn.store.check import Check


class Breach:
    """`entry` is the pattern or the path on which the check fired."""

    def __init__(self, card: Brief, check: Check, strength: str, entry: str) -> None:
        self.card = card
        self.check = check
        self.strength = strength
        self.entry = entry

    @property
    def in_words(self) -> str:
        from culi_learn.cards.checks.wording import in_words

        return in_words(self.check, only=self.entry)


def breaches(selection: Selection, action: Action, deeds: Deeds) -> list[Breach]:
    words = [word for step in action.steps for word in step.words]
    said = " ".join([*words, *(fold(write.path) for write in action.writes)])
    found = []
    for needles, number, strength, body in selection.rows(Tables.CHECKS):
        if not any(needle in said for needle in needles):
            continue
        check = _check(body)
        if not breach(check, action, deeds):  # before the card is read, since few get past this
            continue
        card = selection.index.card(number)
        bounds = selection.bounds_of(card)
        is_in_language = card.scope != "language" or selection.meets_language(
            card.qualifier, action
        )
        if bounds and is_in_language and (entry := breach(check, action, deeds, bounds)):
            found.append(Breach(card, check, strength, entry))
    return found


def checks_with_excuses(selection: Selection) -> list[Check]:
    return [_check(body) for body in selection.rows(Tables.EXCUSES)]


def _check(body: dict[str, list[str]]) -> Check:
    from culi_learn.store.check import Check  # most calls meet no check

    return Check(**body)
