"""Whether an action breaks a check. Hooks use this, and so does a replay of past sessions."""

from __future__ import annotations

from culi_learn.system.globs import matches_name, matches_path
from culi_learn.system.paths import is_below
from culi_learn.system.patterns import matches, runs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from culi_learn.cards.checks.action import Action, Stage, Step, Write
    from culi_learn.store.check import Check

# Writing these changes nothing that a linter or a test would have to see again.
_SCRATCH_ENDINGS = (".log", ".out", ".tmp", ".bak", ".pid", ".pyc")
_SCRATCH_FOLDERS = frozenset(
    ".git node_modules __pycache__ .cache .pytest_cache .mypy_cache .ruff_cache".split()
)


class Deeds:
    """What a session has done that some check takes as an excuse.

    It holds the checks' own entries, and no word of the session.
    """

    def __init__(self, ran: Iterable[str] = (), changed: Iterable[str] = ()) -> None:
        self.ran = set(ran)  # entries of `unless_ran` that have run since the last edit
        self.changed = set(changed)  # entries of `unless_changed` that an edit has matched

    def note(self, action: Action, checks: Iterable[Check]) -> None:
        """Call this after `breach`, for an action that was not denied."""
        excusable = [check for check in checks if check.unless_ran or check.unless_changed]
        patterns = {pattern for check in excusable for pattern in check.unless_ran}
        globs = {glob for check in excusable for glob in check.unless_changed}
        for stage in action.stages:
            self._note_changes(stage, globs)
            self._note_runs(stage, patterns)

    def _note_changes(self, stage: Stage, globs: Iterable[str]) -> None:
        for glob in globs:
            if any(matches_path(glob, write.path) for write in stage.writes):
                self.changed.add(glob)

    def _note_runs(self, stage: Stage, patterns: Iterable[str]) -> None:
        """A pipeline's own output does not undo it: `make lint | tee report.txt` has run."""
        if any(map(_is_an_edit, stage.writes)):
            self.ran.clear()
        for pattern in patterns:
            if any(runs(pattern, step.words) for step in stage.steps):
                self.ran.add(pattern)


class Bounds:
    """Where a card holds: in a folder, less the globs where it is overridden, and on a branch."""

    def __init__(self, folder: str = "", but_not: Sequence[str] = ()) -> None:
        self.folder = folder
        self.but_not = but_not
        self._branch_glob = "*"
        self._usual_branch = ""

    def limit_to_branch(self, glob: str, usual_branch: str) -> None:
        """`usual_branch` stands in where a command's own is not known."""
        self._branch_glob = glob
        self._usual_branch = usual_branch

    def holds_on(self, branch: str) -> bool:
        return matches_name(self._branch_glob, branch or self._usual_branch)

    def holds(self, path: str | None) -> bool:
        """`path` is from the project's top, or None outside the project."""
        if path is None:
            return not self.folder
        if path and any(matches_path(glob, path) for glob in self.but_not):
            return False
        return is_below(path, self.folder)


EVERYWHERE = Bounds()


def breach(check: Check, action: Action, deeds: Deeds, bounds: Bounds = EVERYWHERE) -> str:
    """The entry of `pattern` or `path` on which the check fires, or ""."""
    if not comes_up(check, action, bounds):
        return ""
    so_far = Deeds(
        deeds.ran.intersection(check.unless_ran), deeds.changed.intersection(check.unless_changed)
    )
    for stage in action.stages:
        so_far._note_changes(stage, check.unless_changed)
        if not so_far.ran and not so_far.changed:
            entry = _breach_in(check, stage, bounds)
            if entry:
                return entry
        so_far._note_runs(stage, check.unless_ran)
    return ""


def _breach_in(check: Check, stage: Stage, bounds: Bounds) -> str:
    for step in stage.steps:
        pattern = _pattern_of(check, step, bounds)
        if pattern and _is_on_branch(check, _branches_of(step)) and _command_breaks(check, step):
            return pattern
    for write in stage.writes:
        glob = _glob_of(check, write, bounds)
        if glob and _is_on_branch(check, [write.branch]) and _text_breaks(check, write):
            return glob
    return ""


def comes_up(check: Check, action: Action, bounds: Bounds = EVERYWHERE) -> bool:
    """Whether the action is of the kind that the check looks at, kept or broken."""
    if any(_pattern_of(check, step, bounds) for step in action.steps):
        return True
    return any(_glob_of(check, write, bounds) for write in action.writes)


def _pattern_of(check: Check, step: Step, bounds: Bounds) -> str:
    for pattern in check.pattern:
        if matches(pattern, step.words):
            is_within_bounds = bounds.holds(step.folder) and bounds.holds_on(step.branch)
            if is_within_bounds:
                return pattern
    return ""


def _glob_of(check: Check, write: Write, bounds: Bounds) -> str:
    for glob in check.path:
        if (
            matches_path(glob, write.path)
            and bounds.holds(write.path)
            and bounds.holds_on(write.branch)
        ):
            return glob
    return ""


def _is_an_edit(write: Write) -> bool:
    if write.path.endswith(_SCRATCH_ENDINGS):
        return False
    return _SCRATCH_FOLDERS.isdisjoint(write.path.split("/"))


def _branches_of(step: Step) -> list[str]:
    """A push acts on the branches that it names, whichever is checked out."""
    if step.pushed_to is None:
        return [step.branch]
    return step.pushed_to


def _is_on_branch(check: Check, branches: Sequence[str]) -> bool:
    if not check.on_branch:
        return True
    known = [branch for branch in branches if branch]
    return any(matches_name(glob, branch) for glob in check.on_branch for branch in known)


def _command_breaks(check: Check, step: Step) -> bool:
    if check.contains and not any(map(step.holds, check.contains)):
        return False
    return not any(map(step.holds, check.lacks))


def _text_breaks(check: Check, write: Write) -> bool:
    new = write.edit.new_text
    old = write.edit.old_text
    if check.contains and not any(new.count(text) > old.count(text) for text in check.contains):
        return False
    if not check.lacks:
        return True
    return write.edit.is_new_file and not any(literal in new for literal in check.lacks)
