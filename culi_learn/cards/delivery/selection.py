"""The cards that hold where a session runs."""

from __future__ import annotations

import os

from culi_learn.cards.checks.firing import Bounds
from culi_learn.store.aliases import matching_projects
from culi_learn.store.index import Brief, Index, Tables
from culi_learn.system.globs import matches_name
from culi_learn.system.markers import AT_SIGN_ENTITY
from culi_learn.system.paths import is_within, real
from culi_learn.system.place import locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from culi_learn.cards.checks.action import Action

_MAX_FILE_CHARS = 200_000


class Selection:
    """For a session that started in `folder`. With a `host`, its instruction files count too.

    A card *holds* if it is active in this project and on this branch, and no narrower card hides
    it. One for a folder or a language is *at hand* only if the session started in such a place.
    Elsewhere it waits until the agent touches such a file.
    """

    def __init__(self, index: Index, folder: str, host: str = "") -> None:
        self.index = index
        self.folder = real(folder)
        self.place = locate(folder)
        self.projects = matching_projects(index, self.place)
        self._outer_projects = self._projects_around()
        self.projects += self._outer_projects
        self.hidden: set[str] = set()  # cards that are about to be retired, and hold no more
        self._host = host
        self._in_files: dict[str, str] | None = None
        self._languages: set[str] | None = None
        self._languages_below: dict[str, set[str]] = {}
        self._overriders: dict[str, list[Brief]] | None = None

    def rows(self, table: str, key: str = "") -> list[Any]:
        return self.index.rows(table, [*self.projects, ""], key)

    def holds(self, card: Brief) -> bool:
        if card.id in self.hidden or not self._is_in_scope(card):
            return False
        overriders = [other for other in self.overriders_of(card) if not other.own_paths]
        return not any(map(self.is_at_hand, overriders))

    def bounds_of(self, card: Brief) -> Bounds | None:
        """For a tool call, which may act away from where the session started.

        None if the card holds nowhere.
        """
        if card.id in self.hidden:
            return None
        but_not = []
        for other in self.overriders_of(card):
            if other.folder:
                but_not.append(f"./{other.folder}")
            elif other.own_paths:
                but_not += other.own_paths
            elif self.is_at_hand(other):
                return None
        bounds = Bounds(card.folder, but_not)
        if card.scope == "branch":
            bounds.limit_to_branch(card.qualifier, self.place.branch)
        return bounds

    def meets_language(self, language: str, action: Action) -> bool:
        """A command is taken to be about any language that the project has, as in a monorepo."""
        from culi_learn.language.programming import languages_below, languages_of

        if language in self._languages_here() or language in languages_of(action.paths):
            return True
        for folder in {step.folder for step in action.steps}:
            if folder is None:
                continue
            if folder not in self._languages_below:
                path = os.path.join(self.place.root, folder)
                self._languages_below[folder] = languages_below(path, self.place.root)
            if language in self._languages_below[folder]:
                return True
        return False

    def is_at_hand(self, card: Brief) -> bool:
        return self.covers(card.scope, card.qualifier)

    def is_near(self, card: Brief) -> bool:
        """At hand, or for a folder of this project."""
        return card.scope == "dir" or self.is_at_hand(card)

    def applies(self, card: Brief) -> bool:
        return self.holds(card) and self.is_at_hand(card)

    def covers(self, scope: str, qualifier: str) -> bool:
        """Whether the session started within a scope of this project."""
        if scope == "branch":
            return matches_name(qualifier, self.place.branch)
        if scope == "language":
            return qualifier in self._languages_here()
        if scope == "dir":
            folders = [os.path.join(checkout, qualifier) for checkout in self.checkouts()]
            return any(is_within(self.folder, folder) for folder in folders)
        return True

    def overriders_of(self, card: Brief) -> list[Brief]:
        """The narrower cards that hide this one where they are at hand."""
        if self._overriders is None:
            self._overriders = {}
            for number, overridden in self.rows(Tables.OVERRIDES):
                other = self.index.card(number)
                if self._is_in_scope(other):
                    self._overriders.setdefault(overridden, []).append(other)
            for over, under in self.index.team_shadows():
                hiding = self.index.card_with_id(over)
                if hiding and hiding.id not in self.hidden and self._is_in_scope(hiding):
                    self._overriders.setdefault(under, []).append(hiding)
        return self._overriders.get(card.id, [])

    def holding(self) -> list[Brief]:
        found: list[Brief] = []
        for project in (*self.projects, ""):
            found += filter(self.holds, self.index.cards_of(project))
        return found

    def checkouts(self) -> list[str]:
        """The top folders that the project has, or has had."""
        folders = self.place.aliases_of("dir")
        for project in self.projects:
            aliases = self.index.aliases_of(project)
            folders += [alias[len("dir:") :] for alias in aliases if alias.startswith("dir:")]
        return folders

    def is_in_files(self, card: Brief) -> bool:
        return self.in_files().get(card.id) == card.text

    def in_files(self) -> dict[str, str]:
        """The texts that the host reads from a file. A bullet may have been deleted since."""
        if self._in_files is None:
            self._in_files = {}
            for folder, path, texts in self.index.exported_for(self._host):
                is_loaded_here = not folder or is_within(self.folder, folder)
                if is_loaded_here and os.path.isfile(path):
                    self._in_files |= _still_in(path, texts)
        return self._in_files

    def _is_in_scope(self, card: Brief) -> bool:
        if card.project and card.project not in self.projects:
            return False
        if card.project in self._outer_projects:  # its branches and other folders are not ours
            return card.scope != "branch" and self.is_at_hand(card)
        return card.scope != "branch" or self.is_at_hand(card)

    def _projects_around(self) -> list[str]:
        """Those of which this is a submodule."""
        found: list[str] = []
        place = self.place
        while place.outer_folder:
            place = locate(place.outer_folder)
            found += matching_projects(self.index, place)
        return [project for project in dict.fromkeys(found) if project not in self.projects]

    def _languages_here(self) -> set[str]:
        if self._languages is None:
            from culi_learn.language.programming import languages_in

            self._languages = set()
            for folder in {self.place.root, self.folder}:
                self._languages |= languages_in(folder)
        return self._languages


def _still_in(path: str, texts: dict[str, str]) -> dict[str, str]:
    with open(path, encoding="utf-8", errors="replace") as file:
        unescaped = file.read(_MAX_FILE_CHARS).replace("\\", "").replace(AT_SIGN_ENTITY, "@")
    content = " ".join(unescaped.split())
    found = {}
    for card, text in texts.items():
        # An imported bullet starts with its heading, which stands apart in the file.
        _, _, after_heading = text.replace("\\", "").rpartition(": ")
        if after_heading in content:
            found[card] = text
    return found
