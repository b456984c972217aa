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
_LINE_CHARS = 300
_FRAMING_CHARS = 20  # what the JSON adds to an item
_LEAST_SHARE_OF_A_LINE = 0.15


def request_for(db: Database, stored: list[StoredWindow]) -> Request:
    project = stored[0].project
    windows = [item.window for item in stored]
    topics = [set(terms(f"{w.said} {w.failed} {w.worked}")) for w in windows]
    return prompt.request(windows, _cards(db, project, topics), _lines(db, project, topics))


def _cards(db: Database, project: str, topics: list[set[str]]) -> list[Card]:
    newest_first = list(filter(_is_comparable, reversed(db.cards.visible_in(project))))
    # Unrelated cards fill what room is left: a lesson may be said again in another language.
    return _closest(newest_first, lambda card: card.text, topics, _CARD_CHARS, least_share=0)


def _is_comparable(card: Card) -> bool:
    is_provisional = card.origin == Origin.OFFLINE and card.status == "candidate"
    return card.kind != "pattern" and not is_provisional


def _lines(db: Database, project: str, topics: list[set[str]]) -> list[str]:
    """Of the project's instruction files."""
    written = instruction_lines(db.projects.checkout_of(project))
    lines = [head(redact(line), _LINE_CHARS) for line in written]
    return _closest(lines, str, topics, _INSTRUCTION_CHARS, _LEAST_SHARE_OF_A_LINE)


def _closest(
    items: Sequence[T],
    text_of: Callable[[T], str],
    topics: list[set[str]],
    budget_chars: int,
    least_share: float,
) -> list[T]:
    scored = [(_share(text_of(item), topics), item) for item in items]
    scored.sort(key=lambda pair: -pair[0])
    chosen = []
    for share, item in scored:
        budget_chars -= len(text_of(item)) + _FRAMING_CHARS
        if budget_chars < 0 or share < least_share:
            break
        chosen.append(item)
    return chosen


def _share(text: str, topics: list[set[str]]) -> float:
    """How much of the text one window's words cover. A very short text counts as three terms."""
    own = set(terms(text))
    most_shared = max(len(own & topic) for topic in topics)
    return most_shared / max(3, len(own))
