"""Find a text's possible twins and rivals without looking at every card.

Of two near duplicates, one has all the terms of the other. Of two cards that contradict, one names
all that the other asks for, or bans the tool that it uses. So these are searches for subsets.
"""

from collections import defaultdict
from collections.abc import Iterable

from culi_learn.language.stance import stance, tool_banned, tools_used
from culi_learn.store.card import Card


class Similar:
    def __init__(self, cards: Iterable[Card] = ()) -> None:
        self._positions: dict[str, int] = {}
        self._terms = _Sets()
        self._wanted = _Sets()
        self._terms_of_bans = _Sets()
        self._users: dict[str, list[str]] = defaultdict(list)  # by tool
        self._banners: dict[str, list[str]] = defaultdict(list)
        for card in cards:
            self.add(card)

    def add(self, card: Card) -> None:
        sides = stance(card.text)
        self._positions.setdefault(card.id, len(self._positions))
        self._terms.add(card.id, set(sides.terms))
        if sides.banned:
            self._terms_of_bans.add(card.id, set(sides.terms))
        if sides.wanted:
            self._wanted.add(card.id, set(sides.wanted))
        for tool in tools_used(card.text):
            self._users[tool].append(card.id)
        if banned := tool_banned(card.text):
            self._banners[banned].append(card.id)

    def possible_twins(self, text: str) -> list[str]:
        terms = set(stance(text).terms)
        found = self._terms.within(terms) | self._terms.around(terms)
        return sorted(found, key=self._positions.__getitem__)

    def to(self, text: str) -> list[str]:
        """Ids, in the order in which they were added. No twin or rival is left out."""
        sides = stance(text)
        found = set(self.possible_twins(text))
        found |= self._terms_of_bans.around(set(sides.wanted))
        if sides.banned:
            found |= self._wanted.within(set(sides.terms))
        found.update(self._users.get(tool_banned(text), ()))
        for tool in tools_used(text):
            found.update(self._banners.get(tool, ()))
        return sorted(found, key=self._positions.__getitem__)


class _Sets:
    """A set of terms for each card. Sorted, each set is a path in a tree."""

    def __init__(self) -> None:
        self._holders: dict[str, set[str]] = defaultdict(set)
        self._children: dict[tuple[int, str], int] = {}  # the root is node 0
        self._ending_at: dict[int, list[str]] = defaultdict(list)

    def add(self, card_id: str, terms: set[str]) -> None:
        node = 0
        for term in sorted(terms):
            self._holders[term].add(card_id)
            node = self._children.setdefault((node, term), len(self._children) + 1)
        self._ending_at[node].append(card_id)

    def within(self, terms: set[str]) -> set[str]:
        """The cards that have no term but these."""
        reached = [0]
        for term in sorted(terms):
            steps = [(node, term) for node in reached]
            reached += [self._children[step] for step in steps if step in self._children]
        found: set[str] = set()
        for node in reached:
            found.update(self._ending_at.get(node, ()))
        return found

    def around(self, terms: set[str]) -> set[str]:
        """The cards that have all of these terms. None, if there is no term."""
        if not terms:
            return set()
        rarest, *others = sorted((self._holders[term] for term in terms), key=len)
        return rarest.intersection(*others)
