"""Tell a person's words from the text that programs write in the user's role."""

import re
from collections.abc import Iterable
from functools import cached_property

from culi_learn.system.markers import CARDS_TAG, REQUEST_OPENER

# Ours, and that of the front ends which drive any host.
_ANY_HOSTS_WRAPPERS = (CARDS_TAG, "system[-_]instructions?")
_ANY_HOSTS_OPENERS = (REQUEST_OPENER,)


class MachineText:
    """`wrappers` are patterns for the names of tags that are cut out with all that they enclose.

    A text that starts with one of `openers` is dropped. People paste markup and logs too, so
    nothing else is.
    """

    def __init__(self, wrappers: Iterable[str] = (), openers: Iterable[str] = ()) -> None:
        self.wrappers = tuple(wrappers)
        self.openers = tuple(openers)

    def typed_words(self, text: str) -> str:
        """What is left of a user-role text once the machine's parts are gone."""
        if "<" in text:
            text = self._unwrapped(text)
        text = text.strip()
        if text.startswith(self.openers) or text.startswith(_ANY_HOSTS_OPENERS):
            return ""
        return text

    def _unwrapped(self, text: str) -> str:
        kept = []
        position = 0
        while tag := self._opening_tag.search(text, position):
            closing_tag = f"</{tag[1]}>"
            end = text.find(closing_tag, tag.end())
            if end < 0:
                # Unclosed: a cut-off block if it opens the text, else a person naming the tag.
                if not text[: tag.start()].strip():
                    return ""
                break
            kept.append(text[position : tag.start()])
            position = end + len(closing_tag)
        return "".join(kept) + text[position:]

    @cached_property
    def _opening_tag(self) -> re.Pattern[str]:
        names = "|".join(self.wrappers + _ANY_HOSTS_WRAPPERS)
        return re.compile(rf"<({names})(?:\s[^<>]{{0,500}})?>")


def joined(lists: Iterable[MachineText]) -> MachineText:
    wrappers: list[str] = []
    openers: list[str] = []
    for machine_text in lists:
        wrappers += machine_text.wrappers
        openers += machine_text.openers
    return MachineText(wrappers, openers)


def between(text: str, opening: str, closing: str) -> str:
    return text.partition(opening)[2].partition(closing)[0].strip()
