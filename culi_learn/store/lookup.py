"""The questions that hooks ask of the database. It imports next to nothing, and only reads."""

from __future__ import annotations

from culi_learn.store.aliases import matching_projects
from culi_learn.system.home import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence

    from culi_learn.store.aliases import Query
    from culi_learn.system.place import Place


def any_of(terms: Iterable[str], suffix: str = "") -> str:
    """A full-text query. A term holds only letters and digits, so in quotes it is no syntax."""
    return " OR ".join(f'"{term}"{suffix}' for term in terms)


def among(values: Collection[object]) -> str:
    """The right side of an IN, with a mark for each value. It always holds the empty text."""
    return "(''" + ", ?" * len(values) + ")"


class Lookup:
    def __init__(self, query: Query) -> None:
        self.query = query

    def projects_at(self, place: Place) -> list[str]:
        return matching_projects(self.query, place)

    def folders_of(self, project: str) -> list[str]:
        """The top folders that a project has, or has had."""
        sql = "SELECT substr(alias, 5) FROM aliases WHERE project = ? AND alias GLOB 'dir:*'"
        return [folder for (folder,) in self.query(sql, project)]

    def any_ignored(self, projects: Sequence[str], folders: Sequence[str]) -> bool:
        """Whether one of the projects is ignored, or one of the folders lies in an ignored one."""
        sql = "SELECT kind, value FROM exclusions WHERE kind IN ('folder', 'project')"
        for kind, ignored in self.query(sql):
            if kind == "project" and ignored in projects:
                return True
            if kind == "folder" and any(is_within(folder, ignored) for folder in folders):
                return True
        return False

    def latest_change(self) -> int:
        rows = self.query("SELECT max(number) FROM changes")
        if not rows:
            return 0
        return rows[0][0] or 0

    def last_words(self, cards: Collection[str]) -> dict[str, str]:
        """Of each card that was ever stored, the text by which its withdrawal is announced.

        That is "" for one that is erased, still active elsewhere, or replaced: a replaced card
        must never stand beside its successor.
        """
        rows = self.query(
            "SELECT card, iif(status != 'active' AND replaced_by = '', text, '') FROM changes "
            f"LEFT JOIN cards ON id = card WHERE card IN {among(cards)}",
            *cards,
        )
        return {card: text for card, text in rows}  # noqa: C416 (a row is no tuple to mypy)

    def count_cards_with(self, term: str) -> int:
        sql = "SELECT count(*) FROM card_terms WHERE card_terms MATCH ?"
        return int(self.query(sql, any_of([term]))[0][0])

    def files_loaded_by(self, host: str) -> list[tuple[str, str]]:
        """Those that hold cards: the folder in which each is loaded, or "", and its path."""
        sql = "SELECT DISTINCT folder, file FROM exports WHERE host = ?"
        return [(folder, file) for folder, file in self.query(sql, host)]

    def texts_in_file(self, host: str, file: str) -> dict[str, str]:
        rows = self.query("SELECT card, text FROM exports WHERE host = ? AND file = ?", host, file)
        return {card: text for card, text in rows}  # noqa: C416
