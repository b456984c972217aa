"""The few cards that bear on one prompt or tool call. Most get none."""

from __future__ import annotations

from culi_learn.cards.checks.action import Action, Site
from culi_learn.cards.delivery import wording
from culi_learn.cards.delivery.picks import MOST_CARDS, Pick
from culi_learn.language.telling import apart
from culi_learn.store.index import Brief, Tables
from culi_learn.system.globs import matches_path
from culi_learn.system.paths import fold, from_top, is_below, is_full, is_same, real
from culi_learn.system.patterns import runs
from culi_learn.system.place import locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator

    from culi_learn.cards.delivery.selection import Selection
    from culi_learn.system.shell import Command

_TEXT_CHARS = 4000
_LONGEST_ARGUMENT = 200
_MOST_STEPS = 50
_WORDS_IN_AN_ORDER = 12
_MOST_LOOKED_AT = 500

# What a kind of match is worth. Words are worth up to 2 each, less the more cards share them.
_COMMAND = 4.0
_PATH = 3.0
_PLACE = 1.0

# What the agent is told with a call, it reads after the call has run. So the cards for a step that
# is hard to undo come with the steps that lead up to it.
_COMMIT = (["git", "commit"],)
_PUBLISH = (["git", "push"], ["gh", "pr", "create"], ["glab", "mr", "create"])
_LEADS_UP_TO = {
    "git status": _COMMIT,
    "git diff": _COMMIT,
    "git add": _COMMIT,
    "git commit": _PUBLISH,
    "git push": _PUBLISH,
}


class Matches:
    """Why each card matches, by its number."""

    def __init__(self, selection: Selection, action: Action | None = None) -> None:
        self.selection = selection
        self._action = action
        self._scores: dict[int, float] = {}
        self._why: dict[int, str] = {}  # the first reason, and the surest are looked for first
        self._is_acted_on: set[int] = set()  # matched by a command or a path
        self._is_reached: set[int] = set()  # the call is in its folder or language
        self._paths: list[str] = []
        self._folders: list[str | None] = []  # where its commands run
        if action:
            self._folders = [step.folder for step in action.steps if step.words[0] != "cd"]

    def __bool__(self) -> bool:
        return bool(self._scores)

    def add(self, numbers: list[int], score: float, why: str) -> None:
        for number in numbers:
            self._scores[number] = self._scores.get(number, 0) + score
            self._why.setdefault(number, why)

    def best(self, had: Container[str], may_come_again: Container[str] = ()) -> list[Pick]:
        """One that `may_come_again` does so at its command or path."""
        new: list[Pick] = []
        again: list[Pick] = []
        for number in self._best_first():
            card = self.selection.index.card(number)
            is_due_again = card.id in may_come_again and number in self._is_acted_on
            if (card.id in had and not is_due_again) or not self._applies(number, card):
                continue
            pick = Pick.of(card, self._why[number])
            if card.id in had and not card.is_fresh:
                again.append(pick)
            else:
                new.append(pick)
            if len(new) == MOST_CARDS:
                break
        return (new + again)[:MOST_CARDS]

    def _best_first(self) -> list[int]:
        """The latest corrections go before all others. Of equals, the more important goes first."""
        ranked = sorted(sorted(self._scores), key=self._scores.__getitem__, reverse=True)
        fresh = [number for number in self.selection.rows(Tables.FRESH) if number in self._scores]
        return list(dict.fromkeys(fresh + ranked[:_MOST_LOOKED_AT]))

    def add_commands(self, ran: list[Command]) -> None:
        coming: list[Command] = []
        for earlier, later in _LEADS_UP_TO.items():
            if any(runs(earlier, words) for words in ran):
                coming += later
        said = " ".join(word for words in (*ran, *coming) for word in words)
        for needle, pattern, numbers in self.selection.rows(Tables.COMMANDS):
            if needle not in said:
                continue
            if any(runs(pattern, words) for words in ran):
                self._add_acted_on(numbers, _COMMAND, f"the command `{pattern}`")
            elif any(pattern.split()[: len(words)] == words for words in coming):
                self._add_acted_on(numbers, _COMMAND, f"the step before `{pattern}`")

    def add_paths(self, paths: list[str]) -> None:
        self._paths += paths
        named = fold("\n".join(paths))
        for needle, glob, numbers in self.selection.rows(Tables.PATHS):
            if needle not in named:
                continue
            if any(matches_path(glob, path) for path in paths):
                score = _PATH * wording.rarity(len(numbers))
                self._add_acted_on(numbers, score, f"the path `{glob}`")
        self._add_languages(paths)

    def _add_languages(self, paths: list[str]) -> None:
        rows = self.selection.rows(Tables.LANGUAGES)
        if not rows:
            return  # which spares most calls the import
        from culi_learn.language.programming import languages_of

        touched = languages_of(paths)
        for language, numbers in rows:
            if language in touched:
                self._add_place(numbers, f"a {language} file")

    def add_folders(self, paths: list[str]) -> None:
        for folder, numbers in self.selection.rows(Tables.FOLDERS):
            if any(is_below(path, folder) for path in paths):
                self._add_place(numbers, f"the folder {folder}/")

    def _add_acted_on(self, numbers: list[int], score: float, why: str) -> None:
        self.add(numbers, score, why)
        self._is_acted_on.update(numbers)

    def _add_place(self, numbers: list[int], why: str) -> None:
        self.add(numbers, _PLACE, why)
        self._is_reached.update(numbers)

    def _applies(self, number: int, card: Brief) -> bool:
        selection = self.selection
        if card.kind == "pattern" and card.qualifier == selection.place.branch:
            return False  # it points to another branch's work, which is no news on that branch
        places = self._paths or self._folders
        if places:
            bounds = selection.bounds_of(card)
            if bounds is None or not any(map(bounds.holds, places)):
                return False
        elif not selection.holds(card):
            return False
        if number in self._is_reached or selection.is_at_hand(card):
            return True
        if card.own_paths and number in self._is_acted_on:
            return bool(places)  # its folder, if it has one, is among them
        if card.scope == "language" and self._action and number in self._is_acted_on:
            return selection.meets_language(card.qualifier, self._action)
        return False


def for_prompt(selection: Selection, prompt: str) -> Matches:
    text = prompt[:_TEXT_CHARS]
    matches = Matches(selection)
    paths = list(_paths_named_in(text, selection))
    if paths:
        matches.add_paths(paths)
        matches.add_folders(paths)
    tables = [Tables.WORDS]
    if len(text.split()) <= _WORDS_IN_AN_ORDER:  # such as "commit this"
        tables.append(Tables.SUBCOMMANDS)
    wording.add_triggers(matches, text, tables)
    wording.add_texts(matches, text)
    return matches


def for_action(selection: Selection, action: Action) -> Matches:
    matches = Matches(selection, action)
    steps = action.steps[:_MOST_STEPS]
    if steps:
        matches.add_commands([step.words for step in steps])
    if action.paths:
        matches.add_paths(action.paths)
    matches.add_folders([*action.paths, *(step.folder for step in steps if step.folder)])

    words = list(action.paths)
    for step in steps:
        # A path is there already, without the folders above the project.
        short = [word for word in step.words if len(word) < _LONGEST_ARGUMENT]
        words += [word for word in short if not is_full(word)]
    text = apart(" ".join(words)[:_TEXT_CHARS])
    wording.add_triggers(matches, text, [Tables.WORDS])
    wording.add_texts(matches, text, only_standing=True)
    return matches


def site_of(selection: Selection, working_folder: str) -> Site:
    """The agent may have moved to another worktree, or out of the project."""
    folder = real(working_folder)
    place = selection.place
    if not is_same(folder, selection.folder):
        place = locate(folder)
    branch = ""
    if is_same(place.root, selection.place.root):
        branch = place.branch
    return Site(folder, selection.checkouts(), branch)


def _paths_named_in(text: str, selection: Selection) -> Iterator[str]:
    for word in text.split():
        path = word.lstrip("@`'\"(").rstrip("`'\"),.:;?!")
        if "://" in path or not ("/" in path or "." in path or "\\" in path):
            continue
        if not is_full(path):
            yield path.replace("\\", "/").removeprefix("./")
            continue
        relative = from_top(path, selection.place.aliases_of("dir"))
        if relative:
            yield relative
