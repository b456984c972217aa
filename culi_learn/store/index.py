"""All that hooks ask about the cards, as JSON values under keys. `index_building` makes them.

An active card has a number. A project's cards, and those of the project "" that hold everywhere,
are numbered in a row: first the ones that a session's start may bring, the most needed first.
Hooks use this, so it imports next to nothing.
"""

from __future__ import annotations

from culi_learn.system.place import alias_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

PAGE_CARDS = 8
TEAM = "team"  # in a `TeamIndex`, the project of the cards from `.culi/`
FIRST_TEAM_NUMBER = PAGE_CARDS << 24  # past all of the person's own


class Tier:
    """The order in which a start takes the cards, if not all fit."""

    PINNED = 0
    FRESH = 1  # one of the latest corrections, and no moment would bring it
    ALWAYS = 2
    UNPLACED = 3
    PLACED = 4  # it waits for its triggers
    LIMITED = 5  # to the person's own paths, so it waits even if all would fit
    NEVER = 6  # a fix, or a pointer to a branch


class Brief:
    """What hooks know of an active card."""

    def __init__(self, row: list[Any]) -> None:
        self.id: str = row[0]
        self.text: str = row[1]
        self.kind: str = row[2]
        self.scope: str = row[3]
        self.project: str = row[4]
        self.qualifier: str = row[5]
        self.tier: int = row[6]
        self.rank: int = row[7]  # by importance, among all cards
        self.is_fresh: bool = row[8]
        self.own_paths: list[str] = row[9]  # the globs to which the person has limited it
        self.is_an_exception: bool = row[10]  # to a wider card

    @property
    def folder(self) -> str:
        if self.scope == "dir":
            return self.qualifier
        return ""


class Index:
    """`get` gives a key's value, or None."""

    def __init__(self, get: Callable[[str], Any]) -> None:
        self._get = get
        self._pages: dict[int, list[list[Any]]] = {}

    def project_with(self, alias: str) -> str:
        found = self._get(f"project {alias}")
        if not found and alias_key(alias) != alias:
            found = self._get(f"project {alias_key(alias)}")
        return found or ""

    def aliases_of(self, project: str) -> list[str]:
        return self._get(f"aliases {project}") or []

    def ignored(self) -> list[str]:
        """Folders and projects. Only a home that has no ignore file yet needs these."""
        return self._get("ignored") or []

    def latest_change(self) -> int:
        return self._get("latest change") or 0

    def exported_for(self, host: str) -> list[tuple[str, str, dict[str, str]]]:
        """The folder in which each file is loaded, or "", its path, and its cards' texts by id."""
        return self._get(f"exported {host}") or []

    def team_mark(self, project: str) -> int:
        """Another number after `team_standing` has changed, and 0 if they have not joined."""
        return self._get(f"team mark {project}") or 0

    def team_standing(self, project: str) -> dict[str, Any]:
        """A `teams.Standing`."""
        return self._get(f"team standing {project}") or {}

    def team_shadows(self) -> list[tuple[str, str]]:
        """The ids of a card and of one that it hides, of which one is the team's."""
        return self._get("team shadows") or []

    def team_version(self) -> str:
        """Another text after the team's cards in force have changed."""
        return self._get("team version") or ""

    def team_news(self) -> list[list[Any]]:
        """When each state was first seen, its kind, and two details: see `share.team.indexing`."""
        return self._get("team news") or []

    def card(self, number: int) -> Brief:
        page, position = divmod(number, PAGE_CARDS)
        if page not in self._pages:
            self._pages[page] = self._get(f"page {page}")
        return Brief(self._pages[page][position])

    def card_with_id(self, card: str) -> Brief | None:
        number = self._get(f"number {card}")
        if number is None:
            return None
        return self.card(number)

    def last_words(self, card: str) -> str | None:
        """Of a card that was stored and is not active, the text that announces its withdrawal.

        That is "" for one that is erased or replaced: it must never stand beside its successor.
        """
        text: str | None = self._get(f"gone {card}")
        return text

    def retired_text(self, card: str) -> str:
        """For the person only, of a card in `Tables.RETIRED`."""
        return self._get(f"retired {card}") or ""

    def cards_of(self, project: str) -> Iterator[Brief]:
        return map(self.card, range(*self._get(f"cards {project}") or (0, 0)))

    def standing_in(self, project: str) -> Iterator[Brief]:
        """Those that a start may bring, wherever in the project it is."""
        return map(self.card, range(*self._get(f"standing {project}") or (0, 0)))

    def rows(self, table: str, projects: list[str], key: str = "") -> list[Any]:
        """The rows of one of the `Tables`, for some projects."""
        found: list[Any] = []
        for project in projects:
            found += self._get(f"{table} {project} {key}") or ()
        return found


class TeamIndex(Index):
    """The person's own cards, and beside them those of one checkout's team."""

    def __init__(self, own: Index, get_teams: Callable[[str], Any]) -> None:
        super().__init__(self._from_either)
        self._get_own = own._get
        self._get_teams = get_teams

    def last_words(self, card: str) -> str | None:
        if self._get_teams(f"number {card}") is not None:  # the person has handed it over
            return None
        return super().last_words(card)

    def _from_either(self, key: str) -> Any:
        value = self._get_teams(key)
        if value is None:
            return self._get_own(key)
        return value


class Tables:
    """What each row holds. A *needle* is text that a call must hold for the row to match it."""

    CANDIDATES = "candidates"  # the number of its last change, its scope and its qualifier
    CHANGES = "changes"  # the number of its last change, its own, and whether it holds throughout
    OFFERS = "offers"  # a card for which `culi review` has a guard to offer
    PROPOSALS = "proposals"  # the number of one that waits for `culi review`
    RETIRED = "retired"  # its last change, id, scope, qualifier, whether guarded, and its file
    CONFLICTS = "conflicts"  # its last change, and a card that an instruction file contradicts
    FRESH = "fresh"  # one of the latest corrections
    OVERRIDES = "overrides"  # a card, and the id of the one that it hides
    FIXES = "fixes"  # a card, the calls that failed and worked; under the class of the error
    FOLDERS = "folders"  # a folder, and the cards that come with any file in it
    LANGUAGES = "languages"  # a language, and its cards
    COMMANDS = "commands"  # a needle, a pattern, and the cards that it triggers
    PATHS = "paths"  # a needle, a glob, and the cards that it triggers
    WORDS = "words"  # a trigger's roots, the trigger, and its cards; under its first root
    SUBCOMMANDS = "subcommands"  # the same, for the "commit" of `git commit` in a prompt
    TERMS = "terms"  # a card; under each term of its text
    CHECKS = "checks"  # needles, a card, the strength, and the check
    EXCUSES = "excuses"  # a check that has any
