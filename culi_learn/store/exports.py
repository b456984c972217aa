"""Cards in files: which of them a host loads, and which are ours to remove."""

from collections.abc import Iterable
from typing import NamedTuple

from culi_learn.store.connection import Connection, Entry, Table


class Export(NamedTuple):
    card: str
    host: str
    folder: str  # where the host loads the file; "" for everywhere
    file: str
    text: str


def _written(sql: Connection, project: str) -> Entry[list[str]]:
    return Entry(sql, f"exported:{project}", [])


class Exports(Table):
    def of(self, card_id: str) -> list[Export]:
        sql = "SELECT card, host, folder, file, text FROM exports WHERE card = ?"
        return [Export(*row) for row in self._sql.rows(sql, card_id)]

    def all(self) -> list[Export]:
        sql = "SELECT card, host, folder, file, text FROM exports"
        return [Export(*row) for row in self._sql.rows(sql)]

    def replace_folder(self, folder: str, exports: Iterable[Export]) -> None:
        with self._sql.transaction():
            self._sql.run("DELETE FROM exports WHERE folder = ?", folder)
            for export in exports:
                # The card may just have been forgotten.
                if self._sql.value("SELECT 1 FROM cards WHERE id = ?", export.card):
                    self._sql.upsert("exports", export._asdict())

    def written_hashes(self, project: str) -> set[str]:
        """Of all that this user has exported for a project. They outlive `forget`."""
        return set(_written(self._sql, project).get())

    def add_written_hashes(self, project: str, hashes: Iterable[str]) -> None:
        with self._sql.transaction():
            _written(self._sql, project).set(sorted({*self.written_hashes(project), *hashes}))

    def in_folder(self, project: str, folder: str) -> Entry[dict[str, list[str]]]:
        """Hashes of the cards that were imported from a folder, or taken out of it."""
        return Entry(self._sql, f"folder:{project}:{folder}", {})

    def move_project(self, old: str, new: str) -> None:
        if hashes := self.written_hashes(old):
            self.add_written_hashes(new, hashes)
