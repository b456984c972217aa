"""Which cards a session gets, and how they look. Hooks use this, so it imports next to nothing."""

from __future__ import annotations

import os

from culi_learn.language.programming import languages_in
from culi_learn.store.in_scope import CardsInScope
from culi_learn.system.home import is_within
from culi_learn.system.markers import CARDS_TAG
from culi_learn.system.place import locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from culi_learn.store.lookup import Lookup

BUDGET_TOKENS = 1200
HEADING = "The user taught you these in earlier sessions. Follow them unless they say otherwise:"
_BUDGET_BYTES = 3 * BUDGET_TOKENS  # cautious for English, and about right for Chinese
_LEAST_BULLET_BYTES = 20
_MOST_THAT_FIT = _BUDGET_BYTES // _LEAST_BULLET_BYTES
_MAX_FILE_CHARS = 200_000


class Selection:
    """The cards for a session that started in `folder`.

    With a `host`, those that it reads from its own instruction files are known too.
    """

    def __init__(self, lookup: Lookup, folder: str, host: str = "") -> None:
        self.lookup = lookup
        self.place = locate(folder)
        self.projects = lookup.projects_at(self.place)
        languages = languages_in(self.place.root) | languages_in(folder)
        self.cards = CardsInScope(lookup, self.projects, self.place.branch, languages)
        self._folder = os.path.realpath(folder)
        self._host = host
        self._in_files: dict[str, str] | None = None

    def standing(self) -> dict[str, str]:
        """What a session's start may bring. They end some way past what could fit the budget."""
        limit = _MOST_THAT_FIT + len(self.in_files())
        return self.not_in_files(self.cards.standing(limit))

    def not_in_files(self, texts: dict[str, str]) -> dict[str, str]:
        in_files = self.in_files()
        return {card: text for card, text in texts.items() if in_files.get(card) != text}

    def checkouts(self) -> list[str]:
        """The top folders that the project has, or has had."""
        folders = self.place.aliases_of("dir")
        for project in self.projects:
            folders += self.lookup.folders_of(project)
        return folders

    def in_files(self) -> dict[str, str]:
        """The texts that the host reads from a file. A bullet may have been deleted since."""
        if self._in_files is None:
            self._in_files = {}
            for folder, path in self.lookup.files_loaded_by(self._host):
                is_loaded_here = not folder or is_within(self._folder, folder)
                if is_loaded_here and os.path.isfile(path):
                    self._in_files |= self._still_in(path)
        return self._in_files

    def _still_in(self, path: str) -> dict[str, str]:
        with open(path, encoding="utf-8", errors="replace") as file:
            unescaped = file.read(_MAX_FILE_CHARS).replace("\\", "")
        content = " ".join(unescaped.split())
        found = {}
        for card, text in self.lookup.texts_in_file(self._host, path).items():
            # An imported bullet starts with its heading, which stands apart in the file.
            _, _, after_heading = text.replace("\\", "").rpartition(": ")
            if after_heading in content:
                found[card] = text
        return found


def bullet(card: str, text: str) -> str:
    """A card as the agent sees it. It cannot close our tag, or the one that a host adds."""
    return "- " + text.replace("</", "<\\/") + f" [{card}]"


def block(lines: Iterable[str]) -> str:
    return "\n".join((f"<{CARDS_TAG}>", *lines, f"</{CARDS_TAG}>"))


def fitting(texts: dict[str, str], taken: Iterable[str] = ()) -> dict[str, str]:
    """As many of the cards as fit the budget beside the lines that are `taken`."""
    room = _BUDGET_BYTES - len(block([HEADING, *taken]).encode())
    kept = {}
    for card, text in texts.items():
        if room < _LEAST_BULLET_BYTES:
            break
        size = len(bullet(card, text).encode()) + len("\n")
        if size <= room:
            kept[card] = text
            room -= size
    return kept
