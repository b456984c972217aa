"""What the project already knows that bears on some windows."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from culi_learn.hosts.instructions import instruction_lines
from culi_learn.language.words import terms
from culi_learn.llm.backend import Request
from culi_learn.mine import prompt
from culi_learn.mine.windows import StoredWindow
from culi_learn.redaction.redact import redact
from culi_learn.store.card import Card, Origin
from culi_learn.store.database import Database
from culi_learn.system.text import head

T = TypeVar("T")

_CARD_CHARS = 3000
_INSTRUCTION_CHARS = 1500


def request_for(db: Database, stored: list[StoredWindow]) -> Request:
    project, windows = stored[0].project, [s.window for s in stored]
    texts = [f"{w.said} {w.failed} {w.worked}" for w in windows]
    topics = [set(terms(text)) for text in texts]
    cards = [card for card in db.cards.visible_in(project) if _is_comparable(card)]
    # Unrelated cards fill what room is left: a lesson may be said again in another language.
    cards = _closest(cards[::-1], lambda card: card.text, topics, _CARD_CHARS, least_share=0)
    written = instruction_lines(db.projects.checkout_of(project))
    lines = [head(redact(line), 300) for line in written]
    lines = _closest(lines, str, topics, _INSTRUCTION_CHARS, least_share=0.15)
    return prompt.request(windows, cards, lines)


def _is_comparable(card: Card) -> bool:
    return card.kind != "pattern" and not (
        card.origin == Origin.OFFLINE and card.status == "candidate"
    )


def _closest(
    items: Sequence[T],
    text_of: Callable[[T], str],
    topics: list[set[str]],
    budget: int,
    least_share: float,
) -> list[T]:
    def share(item: T) -> float:
        own = set(terms(text_of(item)))
        return max(len(own & topic) for topic in topics) / max(3, len(own))

    chosen = []
    for score, item in sorted(((share(item), item) for item in items), key=lambda pair: -pair[0]):
        budget -= len(text_of(item)) + 20
        if budget < 0 or score < least_share:
            break
        chosen.append(item)
    return chosen
