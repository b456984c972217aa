"""Match cards by words: those of their triggers, and those of their own text."""

from __future__ import annotations

from culi_learn.language.telling import roots, telling_terms
from culi_learn.store.index import Tables, Tier

TYPE_CHECKING = False
if TYPE_CHECKING:
    from culi_learn.cards.delivery.matching import Matches
    from culi_learn.cards.delivery.selection import Selection

_MOST_ROOTS = 150
_MOST_TERMS = 60
_CANDIDATES = 25
_MOST_SCORED = 500
_TRIGGER = 2.0
_TEXT = 1.0
_LEAST_COSINE = 0.24
_RARE_IN_CARDS = 3
_WORDS_IN_A_SHORT_PROMPT = 3
_TERMS_IN_A_SHORT_CARD = 2
_FIRST_UNSPACED = "\u0e00"  # Thai; Japanese, Chinese and Korean come later


def rarity(cards: int) -> float:
    """From 1, for what only one card has, down towards 0."""
    return float(cards**-0.5)


def add_triggers(matches: Matches, text: str, tables: list[str]) -> None:
    """A trigger of several words needs all of them."""
    found = roots(text)[:_MOST_ROOTS]
    unspaced = "".join(root for root in found if root > _FIRST_UNSPACED)
    found += dict.fromkeys(unspaced)  # there one character can be a word
    present = set(found)
    for table in tables:
        for root in dict.fromkeys(found):
            for needed, trigger, numbers in matches.selection.rows(table, root):
                if present.issuperset(needed.split()):
                    matches.add(numbers, _TRIGGER * rarity(len(numbers)), f"the word “{trigger}”")


def add_texts(matches: Matches, text: str, *, only_standing: bool = False) -> None:
    """A card's text has many words by the way, so one shared word is seldom enough."""
    wanted = telling_terms(text)[:_MOST_TERMS]
    holders = {term: matches.selection.rows(Tables.TERMS, term) for term in wanted}
    for number in ranked(holders)[:_CANDIDATES]:
        card = matches.selection.index.card(number)
        if only_standing and card.tier == Tier.NEVER:
            continue
        own = telling_terms(card.text)
        shared = [term for term in own if term in holders]
        if _bears_on(own, shared, holders):
            score = _TEXT * sum(rarity(len(holders[term])) for term in shared)
            matches.add([number], score, f"the words of its text: {', '.join(shared)}")


def related_to(selection: Selection, text: str, limit: int) -> dict[str, str]:
    """The texts by id of the cards that apply here, and that share the most with a text."""
    holders = {term: selection.rows(Tables.TERMS, term) for term in telling_terms(text)}
    cards = map(selection.index.card, ranked(holders)[:limit])
    return {card.id: card.text for card in cards if selection.applies(card)}


def ranked(holders: dict[str, list[int]]) -> list[int]:
    """The cards that hold any of the terms, the best match first."""
    scores: dict[int, float] = {}
    for numbers in sorted(filter(None, holders.values()), key=len):
        worth = rarity(len(numbers))
        if len(scores) > _MOST_SCORED:  # so common a term only ranks what rarer ones have found
            numbers = list(scores.keys() & numbers)
        for number in numbers:
            scores[number] = scores.get(number, 0) + worth
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _bears_on(own: list[str], shared: list[str], holders: dict[str, list[int]]) -> bool:
    if len(shared) == 1:
        # One term is enough only if it is rare, and is much of the prompt or of the card.
        is_short_prompt = _count_words(list(holders)) <= _WORDS_IN_A_SHORT_PROMPT
        is_short_card = len(own) <= _TERMS_IN_A_SHORT_CARD
        return (is_short_prompt or is_short_card) and len(holders[shared[0]]) <= _RARE_IN_CARDS

    shares_most_of_card = len(shared) > len(own) / 2
    is_similar: bool = len(shared) > _LEAST_COSINE * (len(own) * len(holders)) ** 0.5
    return shares_most_of_card or is_similar


def _count_words(found: list[str]) -> float:
    """Overlapping character pairs make about two terms of each word."""
    pairs = [term for term in found if term > _FIRST_UNSPACED]
    return len(found) - len(pairs) / 2
