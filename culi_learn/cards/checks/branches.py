"""What a git command does to branches. Hooks use this, for the lines that have one."""

import os

from culi_learn.system.patterns import arguments_of
from culi_learn.system.shell import Command

UNKNOWN = ""
_CREATING_FLAGS = ("-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan")
_RESTORING_FLAGS = ("-p", "--patch", "--ours", "--theirs", "--help", "-h")
_ELSEWHERE_FLAGS = ("-C", "--git-dir", "--work-tree")


class Git:
    """One git command."""

    def __init__(self, words: Command) -> None:
        self.subcommand = [*arguments_of(words), ""][0]
        at = len(words)
        if self.subcommand:
            at = words.index(self.subcommand)
        self._words = words[at + 1 :]
        self._names = [word for word in self._words if word == "-" or not word.startswith("-")]
        self.is_elsewhere = any(word.startswith(_ELSEWHERE_FLAGS) for word in words[1:at])

    def branch_after(self, folder: str, previous: str) -> str | None:
        """The branch that it checks out, which may be UNKNOWN. None if it stays on the same."""
        if self.subcommand in ("checkout", "switch"):
            branch = self._checked_out(folder, previous)
        else:
            branch = self._left_by_other_means()
        if branch and ("$" in branch or "@{" in branch):
            return UNKNOWN
        return branch

    def pushed_to(self, current: str) -> list[str] | None:
        """The branches that a push names. None if it names none, or is no push."""
        if self.subcommand != "push":
            return None
        refspecs = arguments_of(["git", *self._words])[1:]  # after the remote
        if not refspecs and "--tags" not in self._words:
            return None
        branches = []
        for refspec in refspecs:
            name = refspec.rpartition(":")[2].lstrip("+").removeprefix("refs/heads/")
            if name in ("HEAD", "@"):
                branches.append(current)
            elif "$" not in name:
                branches.append(name)
        return branches

    def new_checkouts(self) -> list[str]:
        """The words of which one names the folder of a checkout that it makes."""
        if self.subcommand == "worktree" and self._names[:1] == ["add"]:
            return self._names[1:]
        if self.subcommand == "init":
            return self._names or ["."]
        if self.subcommand == "clone" and self._names:
            last = self._names[-1]
            return [last, os.path.basename(last).removesuffix(".git")]
        return []

    def _checked_out(self, folder: str, previous: str) -> str | None:
        words = self._words
        for at, word in enumerate(words):
            is_joined = word[:2] in ("-q", "-f") and "-" + word[2:] in _CREATING_FLAGS
            if word in _CREATING_FLAGS or is_joined:
                return "".join(words[at + 1 : at + 2])
            if word.startswith(("--create=", "--orphan=")):
                return word.partition("=")[2]
        if "--detach" in words or "-d" in words:
            return UNKNOWN
        names_files = "--" in words[:-1] or len(self._names) != 1
        if names_files or any(flag in words for flag in _RESTORING_FLAGS):
            return None
        name = self._names[0]
        if name == "-":
            return previous
        if "-t" in words or "--track" in words:
            return name.partition("/")[2]
        if self.subcommand == "switch" or words[-1] == "--":
            return name
        return _branch_or_file(name, folder)

    def _left_by_other_means(self) -> str | None:
        renames = self.subcommand == "branch" and {"-m", "-M", "--move"}.intersection(self._words)
        if renames and len(self._names) == 1:
            return self._names[0]
        rebases_another = self.subcommand == "rebase" and len(self._names) > 1
        unstashes = self.subcommand == "stash" and self._names[:1] == ["branch"]
        if renames or rebases_another or unstashes or self.subcommand == "bisect":
            return UNKNOWN
        return None


def _branch_or_file(name: str, folder: str) -> str | None:
    path = os.path.join(folder, name)
    if name == "HEAD" or name.startswith(".") or "*" in name or os.path.isfile(path):
        return None
    if os.path.isdir(path):
        return UNKNOWN  # git prefers a branch of that name, if there is one
    if os.path.splitext(name)[1][1:].isalpha():
        return None  # a file that was deleted
    if name.startswith(("origin/", "upstream/", "HEAD~", "HEAD^")):
        return UNKNOWN
    return name
