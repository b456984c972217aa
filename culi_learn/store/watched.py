"""The projects whose branches are indexed as patterns, and the tips that have been."""

from typing import NamedTuple

from culi_learn.store.connection import Entry, Table


class Watch(NamedTuple):
    project: str
    looked_at: float


class Watched(Table):
    def all(self) -> list[Watch]:
        sql = "SELECT project, looked_at FROM watched ORDER BY rowid"
        return [Watch(*row) for row in self._sql.rows(sql)]

    def is_on(self, project: str) -> bool:
        return bool(self._sql.value("SELECT 1 FROM watched WHERE project = ?", project))

    def turn_on(self, project: str) -> None:
        self._sql.insert_if_new("watched", {"project": project})

    def turn_off(self, project: str) -> None:
        self._sql.run("DELETE FROM watched WHERE project = ?", project)
        self._sql.run("DELETE FROM branch_tips WHERE project = ?", project)

    def note_look(self, project: str, at: float) -> None:
        self._sql.run("UPDATE watched SET looked_at = ? WHERE project = ?", at, project)

    def folder(self, project: str) -> Entry[str | None]:
        """The checkout in which the person turned it on."""
        return Entry(self._sql, f"patterns_folder:{project}", None)

    def born(self, project: str) -> Entry[list[str] | None]:
        """That checkout's `born` aliases, by which it is known after a rename."""
        return Entry(self._sql, f"patterns_born:{project}", None)

    def checked(self, project: str) -> Entry[str]:
        """A hash of the branches as they were when finished work was last looked for."""
        return Entry(self._sql, f"patterns_checked:{project}", "")

    def tips(self, project: str) -> dict[str, str]:
        return self._sql.pairs("SELECT branch, tip FROM branch_tips WHERE project = ?", project)

    def save_tip(self, project: str, branch: str, tip: str) -> None:
        self._sql.upsert("branch_tips", {"project": project, "branch": branch, "tip": tip})

    def delete_tip(self, project: str, branch: str) -> None:
        self._sql.run("DELETE FROM branch_tips WHERE project = ? AND branch = ?", project, branch)

    def move_project(self, old: str, new: str) -> None:
        """Consent to send diffs was given for one checkout, and must not pass to the other's."""
        if not self.is_on(new):
            self.folder(new).set(self.folder(old).get())
            self.born(new).set(self.born(old).get())

    def hand_over(self, old: str, new: str) -> None:
        """The checkout in which it was turned on has left for a project of its own."""
        self.move_project(old, new)
        for table in ("watched", "branch_tips"):
            self._sql.run(f"UPDATE {table} SET project = ? WHERE project = ?", new, old)
