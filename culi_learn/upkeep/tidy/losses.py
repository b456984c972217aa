"""What a repository once had, and has no more: not in its folder, and not on any open branch.

What was never committed is not lost. That leaves out what is generated, planned or elsewhere.
"""

import os
import posixpath
import re
from fnmatch import translate
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from culi_learn.system.git import Git

_MOST_BRANCHES = 50
_MOST_COMMITS = "--max-count=2000"
_MOST_VERSIONS = "--max-count=50"  # of a manifest
_PATHS_IN_A_COMMAND = 200
_MOST_MANIFEST_BYTES = 1_000_000


class Task(NamedTuple):
    manifest: str  # the name of the file that would define it
    name: str


class Losses:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._words_now: dict[str, set[str]] = {}
        self._tasks_once: dict[str, set[str]] = {}

    def deleted(self, paths: set[str]) -> dict[str, float]:
        """When each of the lost files and folders went."""
        missing = [path for path in sorted(paths) if self._is_missing(path)]
        times: dict[str, float] = {}
        for start in range(0, len(missing), _PATHS_IN_A_COMMAND):
            times |= self._deletions(missing[start : start + _PATHS_IN_A_COMMAND])
        return {path: times[path] for path in missing if path in times}

    def has_lost(self, task: Task) -> bool:
        if task.manifest not in self._tasks_once:
            self._tasks_once[task.manifest] = self._read_past_tasks(task.manifest)
        if task.name not in self._tasks_once[task.manifest]:
            return False
        if task.manifest not in self._words_now:
            self._words_now[task.manifest] = self._read_present_words(task.manifest)
        return task.name not in self._words_now[task.manifest]

    def _is_missing(self, path: str) -> bool:
        if os.path.lexists(os.path.join(self._git.folder, path)):
            return False
        return path not in self._endings and not self._is_generated(path)

    def _is_generated(self, path: str) -> bool:
        """It may have been committed by mistake, before it was ignored."""
        names = path.split("/")
        parts = [*names, *("/".join(names[:end]) for end in range(2, len(names) + 1))]
        return any(self._ignored.fullmatch(part) for part in parts)

    @cached_property
    def _ignored(self) -> re.Pattern[str]:
        globs = []
        for line in self._on_disk(".gitignore").splitlines():
            glob = line.strip().removeprefix("**/").removesuffix("/**").removesuffix("/*")
            if glob and not glob.startswith(("#", "!")):
                globs.append(translate(glob.strip("/")))
        return re.compile("|".join(globs))

    @cached_property
    def _files_by_tip(self) -> dict[str, list[str]]:
        """A merged topic branch shows only the past."""
        unmerged = self._git.text(
            "for-each-ref",
            "--no-merged=HEAD",
            "--sort=-committerdate",
            f"--count={_MOST_BRANCHES}",
            "--format=%(objectname)",
            "refs/heads",
            "refs/remotes",
        )
        files = {}
        for tip in {"HEAD", *self._git.branches().mainlines.values(), *unmerged.split()}:
            listing = self._git.run("ls-tree", "-r", "-z", "--name-only", tip)
            files[tip] = os.fsdecode(listing).split("\0")
        return files

    @cached_property
    def _endings(self) -> set[str]:
        """Every way to name a file or a folder: a card may give its path from any folder above."""
        paths = set()
        for file in set().union(*self._files_by_tip.values()):
            paths.update(_with_folders(file))
        endings: set[str] = set()
        for path in paths:
            names = path.split("/")
            endings.update("/".join(names[start:]) for start in range(len(names)))
        return endings

    def _deletions(self, paths: list[str]) -> dict[str, float]:
        listing = self._git.text("rev-list", "--timestamp", _MOST_COMMITS, "HEAD", "--", *paths)
        commit_times = {}
        for line in listing.splitlines():
            at, commit = line.split()
            commit_times[commit] = float(at)
        options = ("--stdin", "-r", "-z", "--name-only", "--diff-filter=D")
        commits = "".join(f"{commit}\n" for commit in commit_times)
        output = self._git.run("diff-tree", *options, "--", *paths, stdin=commits)

        times: dict[str, float] = {}
        deleted_at = 0.0
        for entry in os.fsdecode(output).split("\0"):
            if entry in commit_times:  # it heads the files that it deleted
                deleted_at = commit_times[entry]
                continue
            for path in _with_folders(entry):
                times.setdefault(path, deleted_at)
        return times

    def _read_past_tasks(self, manifest: str) -> set[str]:
        commits = self._git.text("rev-list", _MOST_VERSIONS, "HEAD", "--", manifest).split()
        wanted = "".join(f"{commit}:{manifest}\n" for commit in commits)
        versions = self._git.text("cat-file", "--batch", stdin=wanted)
        if manifest == "package.json":
            scripts = " ".join(re.findall(r'(?s)"scripts"\s*:\s*\{(.*?)"\s*\}', versions))
            return set(re.findall(r'"([\w:-]+)"\s*:', scripts))
        return set(re.findall(r"(?m)^@?(\w[\w-]*)[^:=\n]*:(?!=)", versions))

    def _read_present_words(self, manifest: str) -> set[str]:
        """Any mention counts, since the task may have moved to a package or an included file."""
        texts = [self._on_disk(manifest)]
        for tip, files in self._files_by_tip.items():
            manifests = [file for file in files if file.endswith((manifest, ".mk", ".just"))]
            texts += self._git.blobs(tip, manifests, _MOST_MANIFEST_BYTES).values()
        text = "\n".join(texts)
        return {*re.findall(r"[\w-]+", text), *re.findall(r"[\w:-]+", text)}

    def _on_disk(self, name: str) -> str:
        file = Path(self._git.folder, name)
        if not file.is_file():
            return ""
        with file.open(encoding="utf-8", errors="replace") as opened:
            return opened.read(_MOST_MANIFEST_BYTES)


def _with_folders(path: str) -> list[str]:
    found = []
    while path:
        found.append(path)
        path = posixpath.dirname(path)
    return found
