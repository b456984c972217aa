"""One tool call in the project's terms. Hooks use this, and so does a replay of past sessions."""

from __future__ import annotations

import os

from culi_learn.system.paths import (
    from_top,
    holder_of,
    inside,
    is_full,
    is_within,
    joined,
    parent,
    real_unless_shared,
)
from culi_learn.system.shell import UNKNOWN, Grammar, Invocation, invocations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from culi_learn.system.edit import Edit

MAX_LINE_CHARS = 200_000
_MOST_NAMED_PATHS = 40
_MAX_PATH_CHARS = 1024
_MOST_FOLDERS = 60  # each costs a look at the disk
# Each of these spares most lines an import. A writer has the words of which it needs one, if any.
_WRITERS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys("tee rm unlink shred touch truncate cp mv ln install rsync dd".split(), ()),
    **dict.fromkeys(("curl", "wget", "sort"), ("-o", "-O", "--output")),
    **dict.fromkeys(("sed", "gsed"), ("-i", "-Ei", "-ri", "-ni", "--in-place")),
    "perl": ("-",),
    "git": ("rm", "mv"),
    "find": ("-delete", "-exec"),
}
_ABOUT_BRANCHES = frozenset(
    "checkout switch branch rebase stash bisect push worktree clone init -C".split()
)


class Site:
    """Where the agent stands. `checkouts` are the project's top folders."""

    def __init__(self, folder: str, checkouts: Sequence[str], branch: str) -> None:
        self.folder = folder
        self.checkouts = checkouts
        self.branch = branch  # the one checked out at `folder`, or "" if that is not known

    def checkout_of(self, path: str) -> str:
        return holder_of(path, self.checkouts)

    def in_project(self, path: str, folder: str) -> str | None:
        """A path that was named in `folder`, from the project's top. None if it lies outside."""
        if "\0" in path or len(path) > _MAX_PATH_CHARS:
            return None
        path = joined(folder, path)
        if not self.checkout_of(path):
            path = real_unless_shared(path)
        return from_top(path, self.checkouts)


class Step:
    """One command of a shell line."""

    def __init__(self, invocation: Invocation, folder: str | None, branch: str) -> None:
        self.words = invocation.words
        self.folder = folder  # from the project's top; None outside it
        self.branch = branch  # "" if it is not known
        self.pushed_to: list[str] | None = None  # the branches, for a push that names them
        self._invocation = invocation

    def holds(self, literal: str) -> bool:
        """In the command as it is written, in its unquoted words, or in the text that it is fed."""
        fed = self._invocation.input or ""
        texts = (self._invocation.written, " ".join(self.words), fed)
        return any(literal in text for text in texts)


class Write:
    """A change to one of the project's files."""

    def __init__(self, path: str, edit: Edit, branch: str) -> None:
        self.path = path  # from the project's top
        self.edit = edit
        self.branch = branch


class Stage:
    """What happens together: one pipeline, or the edits of a file tool."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.writes: list[Write] = []


class Action:
    """`paths` are the project's files that it reads, writes or names, from the project's top.

    With `has_run`, the site is as the call has left it.
    """

    def __init__(
        self,
        site: Site,
        *,
        line: str = "",
        grammar: str = Grammar.POSIX,
        paths: Sequence[str] = (),
        edits: Sequence[Edit] = (),
        has_run: bool = False,
    ) -> None:
        self.line = line[:MAX_LINE_CHARS]
        self.steps: list[Step] = []
        self.writes: list[Write] = []
        self.stages = [Stage()]  # the same steps and writes, in their order
        self._paths: dict[str, None] = {}
        self._site = site
        self._has_run = has_run
        self._folders = _Folders(site, has_run)
        self._branch = site.branch
        self._previous_branch = ""
        self._has_switched = False
        for path in paths:
            self._touch(path, site.folder)
        for edit in edits:
            self._write(edit, edit.path, site.folder)
        for invocation in invocations(self.line, grammar=grammar):
            self._follow(invocation)
        self.paths = list(self._paths)

    def _follow(self, invocation: Invocation) -> None:
        if invocation.follows != "|":
            self.stages.append(Stage())
        folder = self._folders.of(invocation)
        words = invocation.words
        if words:
            self._add_step(invocation, folder)
        if invocation.outputs or _may_write(words):
            from culi_learn.system.shell_writes import edits_of

            for edit in edits_of(invocation, folder or "", has_run=self._has_run):
                path = _resolved(invocation.as_path(edit.path), folder)
                if path:
                    self._write(edit, path, "")
        for word in map(invocation.as_path, words[1:_MOST_NAMED_PATHS]):
            if len(self._paths) < _MOST_NAMED_PATHS and _looks_like_a_path(word):
                path = _resolved(word, folder)
                if path:
                    self._touch(path, "")
        self._folders.follow(invocation)

    def _add_step(self, invocation: Invocation, folder: str | None) -> None:
        step = Step(invocation, self._folders.in_project(folder), self._branch_at(folder))
        self.steps.append(step)
        self.stages[-1].steps.append(step)
        words = step.words
        names_a_repository = "--git-dir" in invocation.written or "GIT_DIR=" in invocation.written
        if names_a_repository:
            step.branch = ""
        elif "git" in words and not _ABOUT_BRANCHES.isdisjoint(words):
            self._follow_git(step, folder, is_fallback=invocation.follows == "||")
        elif words[0] in ("gh", "glab") and "checkout" in words[:3]:
            self._switch_to("")

    def _follow_git(self, step: Step, folder: str | None, *, is_fallback: bool) -> None:
        from culi_learn.cards.checks.branches import Git

        words: list[str] | None = step.words
        if step.words[0] != "git":
            from culi_learn.system.wrappers import behind

            words = behind(["git", "checkout"], step.words)
        if words is None:
            return
        git = Git(words)
        is_here = folder is not None and self._folders.is_same_checkout(folder)
        if git.is_elsewhere:
            step.branch = ""
        elif is_here:
            step.pushed_to = git.pushed_to(step.branch)
        for name in git.new_checkouts():
            self._folders.note_checkout(_resolved(name, folder))

        branch = git.branch_after(folder or "", self._previous_branch)
        if branch is None or (folder is not None and not is_here):
            return
        may_not_happen = is_fallback and branch != self._branch
        if git.is_elsewhere or may_not_happen or not is_here:
            branch = ""
        self._switch_to(branch)

    def _switch_to(self, branch: str) -> None:
        if self._has_run and not self._has_switched:
            # The site's branch is the one that the line ended on.
            self._branch = ""
            for step in self.steps:
                step.branch = ""
                step.pushed_to = None
            for write in self.writes:
                write.branch = ""
        self._has_switched = True
        self._previous_branch = self._branch
        self._branch = branch

    def _branch_at(self, folder: str | None) -> str:
        if self._branch and folder is not None and self._folders.is_same_checkout(folder):
            return self._branch
        return ""

    def _touch(self, path: str, folder: str) -> str | None:
        relative = self._site.in_project(path, folder)
        if relative:
            self._paths[relative] = None
        return relative

    def _write(self, edit: Edit, path: str, folder: str) -> None:
        named = joined(folder, path)
        names = [named]
        if "\0" not in named and len(self.writes) < _MOST_FOLDERS:
            names.append(real_unless_shared(named))  # a link is another way to the same file
        for relative in dict.fromkeys(self._touch(name, "") for name in names):
            if relative:
                write = Write(relative, edit, self._branch_at(parent(named)))
                self.writes.append(write)
                self.stages[-1].writes.append(write)


class _Folders:
    """Where each command of a line runs. A folder is None once it cannot be known."""

    def __init__(self, site: Site, has_run: bool) -> None:
        self._site = site
        self._has_run = has_run
        # For each shell that has moved, its folder and the one before, and what `pushd` has left.
        self._now: dict[tuple[object, ...], tuple[str | None, str | None]] = {}
        self._pushed: list[str | None] = []
        self._new_checkouts: set[str] = set()
        self._in_project: dict[str, str | None] = {}
        self._is_same_checkout = {site.folder: True}

    def of(self, invocation: Invocation) -> str | None:
        return self._state(invocation.subshells)[0]

    def follow(self, invocation: Invocation) -> None:
        if invocation.words[:1] not in (["cd"], ["pushd"], ["popd"]):
            return
        program, *arguments = invocation.words
        folder, previous = self._state(invocation.subshells)
        names = [word for word in arguments if word == "-" or not word.startswith("-")]
        target = None
        if program == "popd":
            if self._pushed:
                target = self._pushed.pop()
        elif names == ["-"]:
            target = previous
        elif names == [UNKNOWN] and "--show-toplevel" in invocation.written:
            target = self._site.checkout_of(folder or "") or None
        else:
            target = self._entered([*names, "~"][0], folder)
        if len(self._in_project) >= _MOST_FOLDERS and target not in self._in_project:
            target = None
        if program == "pushd":
            self._pushed.append(folder)
        self._now[invocation.subshells] = (target, folder)

    def in_project(self, folder: str | None) -> str | None:
        if folder is None:
            return None
        if folder not in self._in_project:
            self._in_project[folder] = self._site.in_project("", folder)
        return self._in_project[folder]

    def note_checkout(self, folder: str | None) -> None:
        if folder and folder != self._site.folder:
            self._new_checkouts.add(folder)
            self._is_same_checkout.pop(folder, None)

    def is_same_checkout(self, folder: str) -> bool:
        """As the site's, and no worktree or submodule inside that."""
        if folder not in self._is_same_checkout:
            self._is_same_checkout[folder] = self._lies_in_the_checkout(folder)
        return self._is_same_checkout[folder]

    def _lies_in_the_checkout(self, folder: str) -> bool:
        site = self._site
        if not site.checkout_of(folder):
            folder = real_unless_shared(folder)
        top = site.checkout_of(folder)
        if not top or top != site.checkout_of(real_unless_shared(site.folder)):
            return False
        while inside(folder, top) and not is_within(site.folder, folder):
            if folder in self._new_checkouts or os.path.lexists(os.path.join(folder, ".git")):
                return False
            folder = parent(folder)
        return True

    def _state(self, subshells: tuple[object, ...]) -> tuple[str | None, str | None]:
        for length in range(len(subshells), -1, -1):
            if subshells[:length] in self._now:
                return self._now[subshells[:length]]
        return self._site.folder, None

    def _entered(self, name: str, folder: str | None) -> str | None:
        target = _resolved(name, folder)
        if not (self._has_run and target and folder == self._site.folder):
            return target
        # Some hosts keep the shell's folder, so the site may be where this `cd` has led.
        has_arrived = self._site.folder.endswith(os.sep + os.path.normpath(name))
        if has_arrived and not os.path.isdir(target):
            return folder
        return target


def _resolved(path: str, folder: str | None) -> str | None:
    """The whole path that a word of a shell line names, if the line shows it."""
    for variable, value in (("$HOME", "~"), ("${HOME}", "~"), ("$PWD", "."), ("${PWD}", ".")):
        if path.partition("/")[0] == variable:
            path = value + path.removeprefix(variable)
    if "\0" in path or path.startswith(("$", "{}")) or ("$" in path and ".." in path):
        return None
    path = joined(folder or "", path)
    if not is_full(path) or len(path) > _MAX_PATH_CHARS:
        return None
    return path


def _may_write(words: list[str]) -> bool:
    if not words or words[0] not in _WRITERS:
        return False
    signs = _WRITERS[words[0]]
    return not signs or any(word.startswith(signs) for word in words[1:])


def _looks_like_a_path(word: str) -> bool:
    if word.startswith("-") or "://" in word or len(word.split()) != 1:
        return False
    return "/" in word or "." in word
