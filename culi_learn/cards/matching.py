"""The few cards that bear on one prompt. Most prompts get none."""

from __future__ import annotations

from culi_learn.cards.selection import Selection
from culi_learn.language.words import terms

MOST_CARDS = 3
_PROMPT_CHARS = 4000
_MOST_TERMS = 60
_CANDIDATES = 40
_LEAST_COSINE = 0.24
_RARE_IN_CARDS = 3
# Words that turn up in any request, so that sharing them shows nothing.
_GENERIC = frozenset(
    "add after again already am before branch change check continue create did doing don done "
    "each every exist file fine first fix get go going good got hello help hi how keep know like "
    "look more need never new next no not now ok okay one only other out run same see set show "
    "some something still tell thank thing think too try up update want way what where which who "
    "why work write yes 这个 那个 一个 一下 帮我 请帮 我们 怎么 什么 可以 不要 使用 必须 "
    "세요 주세 해주 하세 니다 합니 어떻 떻게 사용".split()
)


def matching(selection: Selection, prompt: str, had: dict[str, int]) -> dict[str, str]:
    wanted = _telling_terms(prompt[:_PROMPT_CHARS])[:_MOST_TERMS]
    if not wanted:
        return {}
    ranked = selection.cards.ranked_by(wanted, _CANDIDATES + len(had))
    ids = [card for card in ranked if card not in had][:_CANDIDATES]
    if not ids:
        return {}
    texts = selection.not_in_files(selection.cards.worth_telling(ids))
    found: dict[str, str] = {}
    for card in ids:
        if len(found) < MOST_CARDS and card in texts and _bears_on(selection, texts[card], wanted):
            found[card] = texts[card]
    return found


def _telling_terms(text: str) -> list[str]:
    """Pairs of hiragana are grammar, and a lone letter or a short number is noise."""
    return [
        term
        for term in dict.fromkeys(terms(text))
        if term not in _GENERIC
        and len(term) > 1 + term.isdigit()
        and not (min(term) >= "ぁ" and max(term) <= "ゖ")
    ]


def _bears_on(selection: Selection, text: str, wanted: list[str]) -> bool:
    own = _telling_terms(text)
    shared = [term for term in own if term in wanted]
    if len(shared) != 1:
        return len(shared) > min(0.5 * len(own), _LEAST_COSINE * (len(own) * len(wanted)) ** 0.5)
    # Overlapping character pairs make about two terms of each word.
    if sum(0.5 if term > "\u0e00" else 1 for term in wanted) > 3 and len(own) > 2:
        return False
    return selection.lookup.count_cards_with(shared[0]) <= _RARE_IN_CARDS
