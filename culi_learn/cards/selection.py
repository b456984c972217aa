"""Which cards apply where a session runs. Hooks use this, so it imports next to nothing."""

from __future__ import annotations

import os

from culi_learn.language.programming import languages_in
from culi_learn.store.aliases import matching_projects
from culi_learn.system.home import is_within
from culi_learn.system.markers import CARDS_TAG
from culi_learn.system.place import locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from culi_learn.store.aliases import Query

BUDGET_TOKENS = 1200
_BUDGET_BYTES = 3 * BUDGET_TOKENS  # cautious for English, and about right for Chinese
_LEAST_BULLET_BYTES = 20
_MAX_FILE_CHARS = 200_000
STANDING = "kind IN ('rule', 'lesson', 'style')"
CHANGED_SINCE = "id IN (SELECT card FROM changes WHERE number > ?)"
_ORDER = "stated DESC, kind = 'style', project = '', round(confidence, 1) DESC, said_at DESC"
HEADING = "The user taught you these in earlier sessions. Follow them unless they say otherwise:"


class Selection:
    """The active cards in scope for a session that started in `folder`."""

    def __init__(self, query: Query, folder: str, host: str = "") -> None:
        self.query, self.place = query, locate(folder)
        self._folder, self._host = os.path.realpath(folder), host
        self.hidden: set[str] = set()  # cards that are about to be retired
        self._in_files: dict[str, str] | None = None
        self.projects = matching_projects(query, self.place)
        languages = languages_in(self.place.root) | languages_in(folder)
        self.in_scope = (  # the + keeps SQLite from walking a whole project to find a few ids
            f"+project IN (''{', ?' * len(self.projects)}) AND (scope != 'branch' OR ? GLOB "
            f"qualifier) AND (scope != 'language' OR qualifier IN (''{', ?' * len(languages)}))"
        )
        self.scope_values = (*self.projects, self.place.branch, *languages)

    def rows(
        self, columns: str, where: str, *values: object, order: str = _ORDER, limit: int = -1
    ) -> Sequence[Sequence[Any]]:
        """The cards that meet an SQL condition, and that no narrower card shadows."""
        active = f"status = 'active' AND {self.in_scope}"
        return self.query(
            f"SELECT {columns} FROM cards WHERE {active} AND ({where}) AND id NOT IN "
            f"(SELECT overrides FROM cards WHERE overrides != '' AND {active}) "
            f"AND id NOT IN (''{', ?' * len(self.hidden)}) "
            f"ORDER BY {order} LIMIT {limit}",
            *(*self.scope_values, *values, *self.scope_values, *self.hidden),
        )

    def deliverable(self, where: str, *values: object, whole: bool = False) -> dict[str, str]:
        """Texts by id, the most important first, less those that the host reads from a file.

        Unless `whole`, they end some way past what could fit the budget.
        """
        in_files = self.in_files()
        limit = -1 if whole else _BUDGET_BYTES // _LEAST_BULLET_BYTES + len(in_files)
        rows = self.rows("id, text", where, *values, limit=limit)
        return {card: text for card, text in rows if in_files.get(card) != text}

    def checkouts(self) -> list[str]:
        """The top folders that the project has, or has had."""
        folders = self.place.aliases_of("dir")
        sql = "SELECT substr(alias, 5) FROM aliases WHERE project = ? AND alias GLOB 'dir:*'"
        for project in self.projects:
            folders += [folder for (folder,) in self.query(sql, project)]
        return folders

    def in_files(self) -> dict[str, str]:
        """The texts that the host reads from a file. A bullet may have been deleted since."""
        if self._in_files is None:
            self._in_files = self._read_files()
        return self._in_files

    def _read_files(self) -> dict[str, str]:
        found = {}
        sql = "SELECT DISTINCT folder, file FROM exports WHERE host = ?"
        for folder, path in self.query(sql, self._host):
            if (not folder or is_within(self._folder, folder)) and os.path.isfile(path):
                with open(path, encoding="utf-8", errors="replace") as file:
                    content = " ".join(file.read(_MAX_FILE_CHARS).replace("\\", "").split())
                sql = "SELECT card, text FROM exports WHERE host = ? AND file = ?"
                for card, text in self.query(sql, self._host, path):
                    # An imported bullet starts with its heading, which stands apart in the file.
                    if text.replace("\\", "").rpartition(": ")[2] in content:
                        found[card] = text
        return found


def any_of(terms: Iterable[str], suffix: str = "") -> str:
    """A full-text query. A term holds only letters and digits, so in quotes it is no syntax."""
    return " OR ".join(f'"{term}"{suffix}' for term in terms)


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
        if (size := len(bullet(card, text).encode()) + 1) <= room:
            kept[card] = text
            room -= size
    return kept
