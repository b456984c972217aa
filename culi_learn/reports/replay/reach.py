"""Where in a past session a card would have held."""

from collections.abc import Iterable

from culi_learn.cards.checks.firing import Bounds
from culi_learn.language.programming import languages_in, languages_of
from culi_learn.reports.replay.actions import PastAction
from culi_learn.reports.replay.finding import Recorded
from culi_learn.store.card import Card
from culi_learn.system.globs import matches_name


class Reach:
    """Follows one session. `narrower` are the active cards that override another."""

    def __init__(self, session: Recorded, narrower: Iterable[Card]) -> None:
        self._languages = languages_in(session.place.root)
        self._branch = ""
        self._overriding: dict[str, list[Card]] = {}
        for card in narrower:
            if is_for(card, session.project):
                self._overriding.setdefault(card.overrides, []).append(card)

    def move_on(self, past: PastAction) -> None:
        """A language counts from when the agent touches such a file."""
        self._branch = past.branch
        if past.action.paths:
            self._languages |= languages_of(past.action.paths)

    def bounds_of(self, card: Card) -> Bounds | None:
        """None if the card does not hold now. It must be for the session's project."""
        if not self._is_in_scope(card):
            return None
        but_not = []
        for narrower in self._overriding.get(card.id, ()):
            if narrower.scope == "dir":
                but_not.append(f"./{narrower.qualifier}")
            elif narrower.is_limited_to_paths:
                but_not += narrower.triggers.paths
            elif self._is_in_scope(narrower):
                return None
        return Bounds(card.folder, but_not)

    def _is_in_scope(self, card: Card) -> bool:
        if card.scope == "language":
            return card.qualifier in self._languages
        if card.scope == "branch":
            return bool(self._branch) and matches_name(card.qualifier, self._branch)
        return True


def is_for(card: Card, project: str) -> bool:
    return card.project in ("", project)
