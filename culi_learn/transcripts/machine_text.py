"""Tell a person's words from the text that programs write in the user's role."""

import re
from collections.abc import Iterable
from functools import cached_property

from culi_learn.system.markers import CARDS_TAG, REQUEST_OPENER
from culi_learn.system.typed_commands import command_in
from culi_learn.transcripts.pastes import PASTE_TAG

# Ours, and that of the front ends which drive any host.
_ANY_HOSTS_WRAPPERS = (CARDS_TAG, "system[-_]instructions?")
_ANY_HOSTS_OPENERS = (REQUEST_OPENER,)
_ANY_TAG = re.compile(r"\s*<(?P<name>[A-Za-z][\w:.-]{0,60})(?:\s[^<>]{0,2000})?/?>")


class MachineText:
    """`wrappers` are patterns for the names of tags that are cut out with all that they enclose.

    A text that starts with one of `openers` is dropped, and so is one with no word outside
    its tags, whatever their names. People paste markup and logs too, so nothing else is.
    `notices` are wrappers after which the host adds a line of its own.
    """

    def __init__(
        self, wrappers: Iterable[str] = (), openers: Iterable[str] = (), notices: Iterable[str] = ()
    ) -> None:
        self.notices = tuple(notices)
        self.wrappers = tuple(wrappers)
        self.openers = tuple(openers)

    def typed_words(self, text: str) -> str:
        """What is left of a user-role text once the machine's parts are gone."""
        if "<" in text:
            text = self._unwrapped(text)
        text = text.strip()
        if text.startswith(self.openers) or text.startswith(_ANY_HOSTS_OPENERS):
            return ""
        if command_in(text):  # it was said to us, and not to the agent
            return ""
        if text.startswith("<") and _is_wrapped_whole(text):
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
            if tag[1] in self.notices and not "".join(kept).strip():
                position = _after_the_next_line(text, position)
        return "".join(kept) + text[position:]

    @cached_property
    def _opening_tag(self) -> re.Pattern[str]:
        names = "|".join(self.wrappers + self.notices + _ANY_HOSTS_WRAPPERS)
        return re.compile(rf"<({names})(?:\s[^<>]{{0,500}})?>")


def _after_the_next_line(text: str, position: int) -> int:
    line = re.compile(r"\s*[^<\s].*").match(text, position)
    if line is None:
        return position
    return line.end()


def _is_wrapped_whole(text: str) -> bool:
    position = 0
    while position < len(text):
        tag = _ANY_TAG.match(text, position)
        if tag is None or tag["name"] == PASTE_TAG:
            return False
        position = _end_of_element(text, tag)
        if not position:
            return False
    return True


def _end_of_element(text: str, opening: re.Match[str]) -> int:
    """0 if it is never closed."""
    if opening[0].endswith("/>"):
        return opening.end()
    namesakes = re.compile(rf"<(?P<closes>/)?{re.escape(opening['name'])}(?:\s[^<>]{{0,2000}})?>")
    depth = 1
    end = 0
    for tag in namesakes.finditer(text, opening.end()):
        if tag["closes"]:
            depth -= 1
            end = tag.end()
        else:
            depth += 1
        if depth == 0:
            break
    return end


def joined(lists: Iterable[MachineText]) -> MachineText:
    wrappers: list[str] = []
    openers: list[str] = []
    notices: list[str] = []
    for machine_text in lists:
        wrappers += machine_text.wrappers
        openers += machine_text.openers
        notices += machine_text.notices
    return MachineText(wrappers, openers, notices)


def between(text: str, opening: str, closing: str) -> str:
    return text.partition(opening)[2].partition(closing)[0].strip()
