"""Cards on their way to the agent: how they look, and how many fit."""

from __future__ import annotations

from culi_learn.system.markers import CARDS_TAG

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from culi_learn.store.index import Brief

HEADING = "The user taught you these in earlier sessions. Follow them unless they say otherwise:"
SHORT_HEADING = "The user's rules:"
MOST_CARDS = 5  # at a prompt or a tool call
BYTES_IN_A_TOKEN = 3  # cautious for English, and about right for Chinese
MOST_REPLY_BYTES = 9500  # hosts cut a hook's text at about 10,000


class Pick:
    """`why` is for the person. It names the card's own trigger, and no word of the session."""

    def __init__(self, card: str, text: str, why: str, where: str = "") -> None:
        self.card = card
        self.text = text
        self.why = why
        self.where = where  # for a card that holds in a part of the project

    @classmethod
    def of(cls, card: Brief, why: str) -> Pick:
        where = ""
        if card.folder:
            where = f"{card.folder}/"
        elif card.is_an_exception:
            where = ", ".join(card.own_paths)
        return cls(card.id, card.text, why, where)

    @property
    def line(self) -> str:
        if self.where:
            return bullet(self.card, f"In {self.where}: {self.text}")
        return bullet(self.card, self.text)

    @property
    def size_bytes(self) -> int:
        return len(self.line.encode()) + len("\n")


def bullet(card: str, text: str) -> str:
    """A card as the agent sees it. It cannot close our tag, or the one that a host adds."""
    return "- " + text.replace("</", "<\\/") + f" [{card}]"


def section(heading: str, picks: list[Pick]) -> list[str]:
    if not picks:
        return []
    return [heading, *(pick.line for pick in picks)]


def block(lines: list[str]) -> str:
    if not lines:
        return ""
    return "\n".join((f"<{CARDS_TAG}>", *lines, f"</{CARDS_TAG}>"))


def room_beside(lines: list[str], budget_bytes: int) -> int:
    return budget_bytes - len(block([HEADING, *lines]).encode())


def fitting(picks: Iterable[Pick], room_bytes: int) -> list[Pick]:
    kept = []
    for pick in picks:
        if pick.size_bytes <= room_bytes:
            kept.append(pick)
            room_bytes -= pick.size_bytes
    return kept
