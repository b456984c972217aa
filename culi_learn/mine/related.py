"""What the project already knows. A change of mind lands only if the old card is in the request."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import orjson

from culi_learn.cards.lifecycle import is_a_peer
from culi_learn.hosts.instructions import hosts_by_line
from culi_learn.language.telling import roots, telling_terms
from culi_learn.llm.backend import Request
from culi_learn.mine import prompt
from culi_learn.mine.windows import StoredWindow
from culi_learn.redaction.redact import redact
from culi_learn.signals.excerpt import CALL_BYTES, RELATED_BYTES, size_bytes
from culi_learn.signals.window import Window
from culi_learn.store.card import Card, Origin
from culi_learn.store.database import Database
from culi_learn.system.globs import matches_path
from culi_learn.system.patterns import runs
from culi_learn.system.shell import commands
from culi_learn.system.text import head

T = TypeVar("T")

_LINE_CHARS = 300
_LINES_SHARE = 1 / 3  # of the room, if there is not enough for all
_LEAST_PART_CHARS = 4
_OTHER_AGENTS_BYTES = len(prompt.OF_OTHER_AGENTS) + len('"other_agents":[],')


def request_for(db: Database, stored: list[StoredWindow], theirs: Sequence[Card] = ()) -> Request:
    """`theirs` are the team's cards."""
    project = stored[0].project
    windows = [item.window for item in stored]
    topics = [_Topic(window) for window in windows]
    # A smaller call leaves more room.
    room = RELATED_BYTES + max(0, CALL_BYTES - sum(map(size_bytes, windows)))
    cards = _cards(db, project, theirs)
    is_told = _lines(db, project, windows)
    if not all(is_told.values()):
        room -= _OTHER_AGENTS_BYTES

    def card_bytes(card: Card) -> int:
        return _json_bytes(prompt.shown(card))

    def card_score(card: Card) -> float:
        return max(topic.bearing_on(card) for topic in topics)

    def line_score(line: str) -> float:
        return max(topic.share_of(line) for topic in topics)

    room_for_lines = max(int(room * _LINES_SHARE), room - sum(map(card_bytes, cards)))
    lines = _closest(list(is_told), _json_bytes, line_score, room_for_lines)
    cards = _closest(cards, card_bytes, card_score, room - sum(map(_json_bytes, lines)))
    told = [line for line in lines if is_told[line]]
    not_told = [line for line in lines if not is_told[line]]
    return prompt.request(windows, cards, told, not_told)


def _cards(db: Database, project: str, theirs: Sequence[Card]) -> list[Card]:
    """The newest first, then the team's, and the retired ones last."""
    own = filter(_is_comparable, reversed(db.cards.visible_in(project)))
    by_id = {card.id: card for card in (*own, *theirs)}
    return sorted(by_id.values(), key=lambda card: card.status == "retired")


def _is_comparable(card: Card) -> bool:
    is_provisional = card.origin == Origin.OFFLINE and card.status == "candidate"
    return is_a_peer(card) and not is_provisional


def _lines(db: Database, project: str, windows: list[Window]) -> dict[str, bool]:
    """Each line of the project's instruction files, and whether all of these agents are told it.

    A rule in one host's file must still be learned when another host's agent breaks it.
    """
    at_work = {window.host for window in windows if window.host}
    is_told = {}
    for line, hosts in hosts_by_line(db.projects.checkout_of(project)).items():
        is_told[head(redact(line), _LINE_CHARS)] = at_work <= hosts
    return is_told


def _json_bytes(value: object) -> int:
    return len(orjson.dumps(value)) + len(",")


def _closest(
    items: Sequence[T], size_of: Callable[[T], int], score_of: Callable[[T], float], room: int
) -> list[T]:
    if sum(map(size_of, items)) <= room:
        return list(items)
    chosen = []
    for item in sorted(items, key=score_of, reverse=True):
        if size_of(item) <= room:
            room -= size_of(item)
            chosen.append(item)
    return chosen


class _Topic:
    """What one window is about: the person's words, and what the agent had just done."""

    def __init__(self, window: Window) -> None:
        self._text = f"{window.said} {window.failed} {window.worked}".casefold()
        self._roots = set(roots(self._text))
        self._agents_roots = set(roots(f"{window.before} {window.recent_text}"))
        self._edited = [text for kind, text in window.recent if kind == "edited"]
        self._ran = commands("\n".join(text for kind, text in window.recent if kind == "ran"))

    def share_of(self, text: str) -> float:
        """How much of the text it covers. A very short text counts as three terms."""
        own = roots(" ".join(telling_terms(text)))
        return sum(map(self._holds, own)) / max(3, len(own))

    def bearing_on(self, card: Card) -> float:
        """A card whose trigger the moment meets may be the one that the agent had followed."""
        triggers = card.triggers
        has_word = any(self._holds_all(roots(phrase)) for phrase in triggers.words)
        has_command = any(runs(pattern, ran) for pattern in triggers.commands for ran in self._ran)
        has_path = any(matches_path(glob, path) for glob in triggers.paths for path in self._edited)
        return self.share_of(card.text) + has_word / 2 + has_command / 3 + has_path / 6

    def _holds(self, root: str) -> float:
        is_part_of_a_name = len(root) >= _LEAST_PART_CHARS and root in self._text  # "heroicons"
        if root in self._roots or is_part_of_a_name:
            return 1
        return (root in self._agents_roots) / 2

    def _holds_all(self, found: list[str]) -> bool:
        return bool(found) and all(map(self._holds, found))
