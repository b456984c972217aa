"""Which cards a model sees together: a whole project if it fits, or else related ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from culi_learn.language.telling import roots, telling_terms
from culi_learn.store.card import Card

_MOST_CARDS = 60
_LEAST_NEIGHBOURS = 3
_MOST_HOLDERS = 40  # a key that more cards have says little, and would cost time
_ENDING_CHARS = 4  # "heroicons" and "icons" share no word, but their ending


@dataclass
class Batch:
    new: list[Card] = field(default_factory=list)  # those for whose sake it is sent
    cards: dict[str, Card] = field(default_factory=dict)  # these and their neighbours, by id


def batches(cards: list[Card], compared: set[str]) -> Iterator[Batch]:
    by_project: dict[str, list[Card]] = defaultdict(list)
    for card in cards:
        by_project[card.project].append(card)
    everywhere = by_project.pop("", [])
    for own in by_project.values():
        yield from _batches_of(own, own + everywhere, compared)
    yield from _batches_of(everywhere, cards, compared)


def _batches_of(own: list[Card], peers: list[Card], compared: set[str]) -> Iterator[Batch]:
    new = [card for card in reversed(own) if card.id not in compared]
    if not new or len(peers) < 2:
        return
    if len(peers) <= _MOST_CARDS:
        yield Batch(new, {card.id: card for card in peers})
        return

    neighbours = _Neighbours(peers)
    each = max(_LEAST_NEIGHBOURS, _MOST_CARDS // len(new) - 1)
    batch = Batch()
    for card in new:
        group = {other.id: other for other in (card, *neighbours.of(card, each))}
        if len(batch.cards.keys() | group.keys()) > _MOST_CARDS:
            yield batch
            batch = Batch()
        batch.new.append(card)
        batch.cards |= group
    for card in reversed(peers):  # a rival may share no key at all, so no room is left unused
        if len(batch.cards) == _MOST_CARDS:
            break
        batch.cards[card.id] = card
    yield batch


class _Neighbours:
    def __init__(self, cards: list[Card]) -> None:
        self._cards = {card.id: card for card in cards}
        self._holders: dict[str, list[str]] = defaultdict(list)
        for card in cards:
            for key in _keys(card):
                self._holders[key].append(card.id)

    def of(self, card: Card, most: int) -> list[Card]:
        """Those that share the most with it, where a rare key counts for more."""
        scores: Counter[str] = Counter()
        for key in _keys(card):
            holders = self._holders[key]
            if len(holders) <= _MOST_HOLDERS:
                scores.update(dict.fromkeys(holders, _MOST_HOLDERS // len(holders)))
        del scores[card.id]
        return [self._cards[card_id] for card_id, _ in scores.most_common(most)]


def _keys(card: Card) -> list[str]:
    terms = telling_terms(" ".join([card.text, *card.triggers.words]))
    endings = [f"-{term[-_ENDING_CHARS:]}" for term in terms if len(term) >= _ENDING_CHARS]
    keys = [*roots(" ".join(terms)), *endings, *card.triggers.commands, *card.triggers.paths]
    return list(dict.fromkeys(keys))
