"""The database's copy of what must never be read."""

from collections.abc import Iterable
from enum import StrEnum

from culi_learn.store.connection import Table
from culi_learn.store.windows import WindowState
from culi_learn.system.paths import may_be_within


class ExclusionKind(StrEnum):
    SESSION = "session"
    TRANSCRIPT = "transcript"
    WINDOW = "window"  # by one of its hashes
    DICTATION = "dictation"  # by the hash of the words of a `remember:`
    CARD = "card"  # a forgotten one: see `privacy.tombstones`
    PROJECT = "project"
    FOLDER = "folder"


class ExclusionTable(Table):
    def add(self, kind: ExclusionKind, value: str) -> None:
        self._sql.insert_if_new("exclusions", {"kind": kind, "value": value})

    def values(self, kind: ExclusionKind) -> list[str]:
        return self._sql.column("SELECT value FROM exclusions WHERE kind = ?", kind)

    def ignored_folders(self) -> list[str]:
        return self.values(ExclusionKind.FOLDER)

    def is_ignored(self, project: str, folder: str) -> bool:
        if project in self.ignored_projects():
            return True
        return any(may_be_within(folder, ignored) for ignored in self.ignored_folders())

    def ignored_projects(self) -> list[str]:
        return self.values(ExclusionKind.PROJECT)

    def replace_ignored(self, folders: Iterable[str], projects: Iterable[str]) -> None:
        self._sql.run("DELETE FROM exclusions WHERE kind IN ('folder', 'project')")
        for folder in folders:
            self.add(ExclusionKind.FOLDER, folder)
        for project in projects:
            self.add(ExclusionKind.PROJECT, project)

    def disabled_and_forgotten(self) -> set[tuple[str, str]]:
        """Each as its kind and its value."""
        rows = self._sql.rows(
            "SELECT kind, value FROM exclusions WHERE kind NOT IN ('project', 'folder') "
            # An earlier release marked a forgotten window only by its state.
            "UNION ALL SELECT 'window', hash FROM window_hashes "
            "WHERE window IN (SELECT id FROM windows WHERE status = ?)",
            WindowState.FORGOTTEN,
        )
        return {(kind, value) for kind, value in rows}
