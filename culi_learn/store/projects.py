"""Projects: one id for all the worktrees, clones and past folders of a repository."""

import os
import time

from culi_learn.store.aliases import former_repository, matching_projects, own_aliases
from culi_learn.store.connection import Table
from culi_learn.store.exclusions import ExclusionKind, ExclusionTable
from culi_learn.store.exports import Exports
from culi_learn.store.free_space import FreeSpace
from culi_learn.store.origins import Origins
from culi_learn.store.recovery import recovered
from culi_learn.store.watched import Watched
from culi_learn.store.windows import Windows
from culi_learn.system.digest import digest
from culi_learn.system.paths import has_one_spelling
from culi_learn.system.place import Place, alias_key, last_name, locate

_TABLES_WITH_A_PROJECT = (
    "aliases", "transcripts", "windows", "cards", "observations", "watched", "branch_tips",
    "drafts", "arrivals", "teams", "team_choices",
)  # fmt: skip


class Projects(Table):
    @property
    def origins(self) -> Origins:
        return Origins(self._sql)

    def find(self, place: Place) -> str | None:
        return next(iter(matching_projects(self, recovered(self, place))), None)

    def project_with(self, alias: str) -> str:
        query = "SELECT project FROM aliases WHERE alias = ?"
        return self._sql.value(query, self.as_stored(alias)) or ""

    def as_stored(self, alias: str) -> str:
        """The alias in a spelling that is stored, and by choice in its own."""
        if has_one_spelling(alias.partition(":")[2]):
            return alias
        name = last_name(alias)
        if not name.isascii():
            name = ""  # SQLite knows the case of no other letters
        stored: list[str] = self._sql.column(
            "SELECT alias FROM aliases WHERE instr(lower(alias), ?) ORDER BY alias != ?, alias",
            name.lower(),
            alias,
        )
        key = alias_key(alias)
        return next((each for each in stored if alias_key(each) == key), alias)

    def aliases_of(self, project: str) -> list[str]:
        return self._sql.column("SELECT alias FROM aliases WHERE project = ?", project)

    def by_alias(self) -> dict[str, str]:
        return self._sql.pairs("SELECT alias, project FROM aliases")

    def register(self, place: Place) -> str:
        """The place's project, created or joined up as its aliases show."""
        with self._sql.transaction():
            place = recovered(self, place)
            is_news = not all(map(self.project_with, own_aliases(place)))
            project = self._store(place)
            if is_news and place.aliases_of("git", "remote", "main"):
                self._adopt_strays(place, project)
        return project

    def add(self, project: str, name: str, root: str) -> None:
        self._sql.insert("projects", {"id": project, "name": name, "root": root})

    def add_aliases(self, project: str, aliases: list[str]) -> None:
        """One that another project has stays there."""
        for alias in aliases:
            self._sql.insert_if_new("aliases", {"alias": alias, "project": project})

    def repositories_named(self, name: str) -> list[str]:
        """By their folder or a remote. Those known only by removed worktrees are left out."""
        rows = self._sql.rows(
            "SELECT project, alias, root FROM aliases JOIN projects ON id = project "
            "WHERE (alias GLOB 'git:*' OR alias GLOB 'main:*' OR alias GLOB 'remote:*') "
            "AND instr(lower(alias), ?)",
            name,
        )
        found = set()
        for project, alias, root in rows:
            if name in (last_name(alias).lower(), last_name(root).lower()):
                found.add(project)
        return sorted(found)

    def set_apart(self, project: str, staying: Place, leaving: Place) -> str:
        """Give some aliases to a new project, which is never joined to this one unasked."""
        new = digest(project, time.time_ns(), *leaving.aliases)[:12]
        for each, place in ((project, staying), (new, leaving)):
            name = place.name
            if os.path.isdir(place.root):
                name = locate(place.root).name
            self._sql.upsert("projects", {"id": each, "name": name, "root": place.root})
            for alias in (*place.aliases, "apart:" + each):
                self._sql.upsert("aliases", {"alias": alias, "project": each})
        Exports(self._sql).move_project(project, new)
        exclusions = ExclusionTable(self._sql)
        if project in exclusions.ignored_projects():
            exclusions.add(ExclusionKind.PROJECT, new)
        return new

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
        for alias, project in self.by_alias().items():
            if project in places:
                places[project].aliases.append(alias)
        return places

    def erase_findings(self, project: str) -> None:
        """What was made from the project's sessions and branches, bar its cards."""
        for table in ("observations", "watched", "drafts"):
            self._sql.run(f"DELETE FROM {table} WHERE project = ?", project)

    def merge(self, old: str, new: str) -> None:
        is_ignored = not {old, new}.isdisjoint(ExclusionTable(self._sql).ignored_projects())
        self.origins.note(old)
        self.origins.note(new)
        Watched(self._sql).move_project(old, new)
        Exports(self._sql).move_project(old, new)
        for table in _TABLES_WITH_A_PROJECT:
            self._sql.run(f"UPDATE OR REPLACE {table} SET project = ? WHERE project = ?", new, old)
        self._sql.run("UPDATE OR REPLACE exclusions SET value = ? WHERE value = ?", new, old)
        self._sql.run("DELETE FROM projects WHERE id = ?", old)
        self.origins.retire_twins(new, time.time())
        if is_ignored:
            self._erase_what_was_read(new)

    def _erase_what_was_read(self, project: str) -> None:
        windows = Windows(self._sql)
        for window in windows.with_words():
            if window.project == project:
                windows.erase(window.id)
        self.erase_findings(project)
        FreeSpace(self._sql).owe_wipe()

    def _store(self, place: Place) -> str:
        aliases = own_aliases(place)
        project, *duplicates = matching_projects(self, place) or [digest(*aliases)[:12]]
        for duplicate in duplicates:
            self.merge(duplicate, project)
        row = {"id": project, "name": place.name, "root": place.root}
        if os.path.isdir(place.root) or self._is_better_known(project, place):
            self._sql.upsert("projects", row)
        else:
            self._sql.insert_if_new("projects", row)
        for alias in aliases:
            row = {"alias": alias, "project": project}
            if alias.startswith(("remote:", "clone:")):  # another has it only after a split
                self._sql.insert_if_new("aliases", row)
            else:
                self._sql.upsert("aliases", row)
        if place.aliases_of("git", "main"):  # no namesake may claim its worktrees now
            self._sql.run("DELETE FROM aliases WHERE project = ? AND alias GLOB 'named:*'", project)
        return project

    def _is_better_known(self, project: str, place: Place) -> bool:
        """Whether a place that is gone names the project better than those before it."""
        known = Place("", self.aliases_of(project))
        if known.aliases_of("git", "remote"):
            return False
        return bool(place.aliases_of("remote", "main"))

    def _adopt_strays(self, place: Place, project: str) -> None:
        """Folders that were stored before the repository that they prove to belong to."""
        strays = self._sql.pairs(
            "SELECT id, root FROM projects WHERE id != ? AND instr(lower(root), ?) "
            "AND NOT EXISTS (SELECT 1 FROM aliases WHERE project = id "
            "AND alias NOT GLOB 'dir:*' AND alias NOT GLOB 'pool:*' AND alias NOT GLOB 'named:*')",
            project,
            last_name(place.root).lower(),
        )
        for stray, root in strays.items():
            alone = Place(root, ["dir:" + root])
            if not alone.is_gone:
                continue
            found = former_repository(self, alone)
            found = found or matching_projects(self, recovered(self, alone))
            if project in found:
                self.merge(stray, project)
