"""The few cards that bear on one prompt. Most prompts get none."""

from __future__ import annotations

from culi_learn.cards.selection import Selection
from culi_learn.language.stop_words import IN_ANY_REQUEST
from culi_learn.language.words import terms

MOST_CARDS = 3
_PROMPT_CHARS = 4000
_MOST_TERMS = 60
_CANDIDATES = 40
_LEAST_COSINE = 0.24
_RARE_IN_CARDS = 3
_WORDS_IN_A_SHORT_PROMPT = 3
_TERMS_IN_A_SHORT_CARD = 2
_FIRST_UNSPACED = "\u0e00"  # Thai; Japanese, Chinese and Korean come later


def matching(selection: Selection, prompt: str, had: dict[str, int]) -> dict[str, str]:
    wanted = _telling_terms(prompt[:_PROMPT_CHARS])[:_MOST_TERMS]
    if not wanted:
        return {}
    ranked = selection.cards.ranked_by(wanted, _CANDIDATES + len(had))
    candidates = [card for card in ranked if card not in had][:_CANDIDATES]
    if not candidates:
        return {}

    texts = selection.not_in_files(selection.cards.worth_telling(candidates))
    found: dict[str, str] = {}
    for card in candidates:
        if card in texts and _bears_on(selection, texts[card], wanted):
            found[card] = texts[card]
        if len(found) == MOST_CARDS:
            break
    return found


def _telling_terms(text: str) -> list[str]:
    return [term for term in dict.fromkeys(terms(text)) if _is_telling(term)]


def _is_telling(term: str) -> bool:
    """Pairs of hiragana are grammar, and a lone letter or a short number is noise."""
    if term in IN_ANY_REQUEST or len(term) <= 1:
        return False
    is_short_number = term.isdigit() and len(term) <= 2
    is_hiragana = min(term) >= "ぁ" and max(term) <= "ゖ"
    return not (is_short_number or is_hiragana)


def _bears_on(selection: Selection, text: str, wanted: list[str]) -> bool:
    own = _telling_terms(text)
    shared = [term for term in own if term in wanted]
    if len(shared) == 1:
        # One term is enough only if it is rare, and is much of the prompt or of the card.
        is_short_prompt = _count_words(wanted) <= _WORDS_IN_A_SHORT_PROMPT
        is_short_card = len(own) <= _TERMS_IN_A_SHORT_CARD
        if not (is_short_prompt or is_short_card):
            return False
        return selection.lookup.count_cards_with(shared[0]) <= _RARE_IN_CARDS

    shares_most_of_card = len(shared) > len(own) / 2
    is_similar: bool = len(shared) > _LEAST_COSINE * (len(own) * len(wanted)) ** 0.5
    return shares_most_of_card or is_similar


def _count_words(found: list[str]) -> float:
    """Overlapping character pairs make about two terms of each word."""
    pairs = [term for term in found if term > _FIRST_UNSPACED]
    return len(found) - len(pairs) / 2
