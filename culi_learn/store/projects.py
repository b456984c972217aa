"""Projects: one id for all the worktrees, clones and past folders of a repository."""

import os

from culi_learn.store.aliases import matching_projects
from culi_learn.store.connection import Table
from culi_learn.store.exports import Exports
from culi_learn.store.watched import Watched
from culi_learn.system.digest import digest
from culi_learn.system.place import Place, locate

_TABLES_WITH_A_PROJECT = (
    "aliases", "transcripts", "windows", "cards", "observations", "watched", "branch_tips",
    "drafts",
)  # fmt: skip


class Projects(Table):
    def find(self, place: Place) -> str | None:
        return next(iter(matching_projects(self._sql.rows, place)), None)

    def register(self, place: Place) -> str:
        """The place's project, created or joined up as its aliases show."""
        with self._sql.transaction():
            known = matching_projects(self._sql.rows, place)
            project, *duplicates = known or [digest(*place.aliases)[:12]]
            for duplicate in duplicates:
                self._merge(duplicate, project)
            row = {"id": project, "name": place.name, "root": place.root}
            if os.path.isdir(place.root):
                self._sql.upsert("projects", row)
            else:
                self._sql.insert_if_new("projects", row)
            for alias in place.aliases:
                self._sql.upsert("aliases", {"alias": alias, "project": project})
        return project

    def name_of(self, project: str) -> str:
        return self._sql.value("SELECT name FROM projects WHERE id = ?", project) or ""

    def root_of(self, project: str) -> str:
        return self._sql.value("SELECT root FROM projects WHERE id = ?", project) or ""

    def checkout_of(self, project: str) -> str:
        """The project's folder, or "" if another repository stands there now."""
        root = self.root_of(project)
        if self.find(locate(root)) != project:
            return ""
        return root

    def places(self) -> dict[str, Place]:
        """Each project's folder and all its aliases, in the order of the projects' names."""
        roots = self._sql.pairs("SELECT id, root FROM projects ORDER BY name, root")
        places = {project: Place(root, []) for project, root in roots.items()}
        for alias, project in self._sql.rows("SELECT alias, project FROM aliases"):
            if project in places:
                places[project].aliases.append(alias)
        return places

    def erase_findings(self, project: str) -> None:
        """What was made from the project's sessions and branches, bar its cards."""
        for table in ("observations", "watched", "drafts"):
            self._sql.run(f"DELETE FROM {table} WHERE project = ?", project)

    def _merge(self, old: str, new: str) -> None:
        Watched(self._sql).move_project(old, new)
        Exports(self._sql).move_project(old, new)
        for table in _TABLES_WITH_A_PROJECT:
            self._sql.run(f"UPDATE OR REPLACE {table} SET project = ? WHERE project = ?", new, old)
        self._sql.run("UPDATE OR REPLACE exclusions SET value = ? WHERE value = ?", new, old)
        self._sql.run("DELETE FROM projects WHERE id = ?", old)
