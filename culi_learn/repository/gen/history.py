"""What the latest commits show: where the work is, what changes together, how messages read."""

import re
import statistics
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import permutations
from typing import Any

from culi_learn.language.commit_messages import CONVENTIONAL_TYPES
from culi_learn.redaction.redact import redact
from culi_learn.repository.gen.file_kinds import is_agent_file
from culi_learn.system.git import Git
from culi_learn.system.paths import caseless

WINDOW = 1000
_SPARE = 200  # commits that are left out must not shorten the window

_MAX_MODULES = 20
_SMALL_FOLDER_FILES = 20

_MAX_FOCUSED_PATHS = 20  # a commit to more files than this is a sweeping one
_LEAST_TOGETHER = 5
_LEAST_TOGETHER_SHARE = 0.8
_MAX_PAIRS = 6

_LEAST_MESSAGES = 10
_MESSAGES = 200  # conventions change, so only the latest count
_MAX_EXAMPLES = 6

_CONVENTIONAL = re.compile(rf"(?:{'|'.join(CONVENTIONAL_TYPES)})(?:\((?P<scope>[^)]+)\))?!?: ")
_PREFIX = re.compile(r"(?P<prefix>[\w./-]{1,30})(?:\([^)]+\))?!?: ")
_TICKET = re.compile(r"\[?[A-Z][A-Z0-9]+-\d+\b")


@dataclass(frozen=True)
class Commit:
    author: str
    subject_lines: list[str]  # the first paragraph of its message
    body: str
    paths: list[str]

    @property
    def subject(self) -> str:
        return " ".join(self.subject_lines)

    @property
    def redacted_subject(self) -> str:
        """Some secrets are known by ending their line, so this joins the lines afterwards."""
        return redact("\n".join(self.subject_lines)).replace("\n", " ")


def commits(git: Git, *revisions: str, ignored: tuple[str, ...] = ()) -> list[Commit]:
    """The latest first, without merges and those that only change what agents are told."""
    ids = git.text("rev-list", "--no-merges", f"-{WINDOW + _SPARE}", *revisions, "--")
    options = ("--stdin", "-r", "-z", "--root", "--name-only", "--no-renames", "--encoding=UTF-8")
    log = git.text("diff-tree", *options, "--format=%x00%an%n%B", stdin=ids)
    if not log:
        return []
    found = []
    for record in log.strip("\0").split("\0\0"):
        header, _, names = record.partition("\0\n")
        author, _, message = header.partition("\n")
        paths = reportable(names.split("\0"), ignored)
        if paths:
            trimmed = "\n".join(line.rstrip() for line in message.split("\n"))
            subject, _, body = trimmed.strip("\n").partition("\n\n")
            found.append(Commit(author, subject.split("\n"), body.strip(), paths))
    return found[:WINDOW]


def reportable(paths: Iterable[str], ignored: tuple[str, ...]) -> list[str]:
    """The paths that may be part of the facts."""
    return [
        path for path in paths if not is_agent_file(path) and not caseless(path).startswith(ignored)
    ]


def top(counts: Counter[str], most: int) -> dict[str, int]:
    """The commonest. Ties go by name, so that the same counts give the same bytes."""
    names = sorted(counts, key=lambda name: (-counts[name], name))
    return {name: counts[name] for name in names[:most]}


def folders_of(path: str) -> list[str]:
    """`a/b/c` is in `a/` and in `a/b/`."""
    folders = []
    folder = ""
    for name in path.split("/")[:-1]:
        folder += f"{name}/"
        folders.append(folder)
    return folders


def modules(paths: Collection[str], history: list[Commit]) -> list[dict[str, Any]]:
    """Top folders, and the parts of any that holds much of the repository."""
    files_below: Counter[str] = Counter()
    files_directly_in: Counter[str] = Counter()
    for path in paths:
        files_below.update(folders_of(path))
        files_directly_in[path.rpartition("/")[0] + "/"] += 1

    opened = set()  # the folders whose parts are listed too
    for folder, files in files_below.items():
        is_large = files > max(_SMALL_FOLDER_FILES, len(paths) / 3)
        is_mostly_folders = files_directly_in[folder] < files / 2
        if is_large and is_mostly_folders:
            opened.add(folder)
    listed = []
    for folder in files_below:
        parents = folders_of(folder.removesuffix("/"))
        if opened.issuperset(parents):
            listed.append(folder)

    changes: Counter[str] = Counter()
    for commit in history:
        touched = set()
        for path in commit.paths:
            touched.update(folders_of(path))
        changes.update(touched)

    listed.sort(key=lambda folder: (-changes[folder], -files_below[folder], folder))
    rows = []
    for folder in sorted(listed[:_MAX_MODULES]):
        rows.append({"path": folder, "files": files_below[folder], "commits": changes[folder]})
    return rows


def churn(paths: Collection[str], history: list[Commit]) -> Counter[str]:
    """How many commits changed each of the paths."""
    changes: Counter[str] = Counter()
    for commit in history:
        for path in commit.paths:
            if path in paths:
                changes[path] += 1
    return changes


def change_together(paths: Collection[str], history: list[Commit]) -> list[dict[str, Any]]:
    """Files that seldom change without another. Sweeping commits say nothing about that."""
    focused = [commit for commit in history if len(commit.paths) <= _MAX_FOCUSED_PATHS]
    changes = churn(paths, focused)
    together: Counter[tuple[str, str]] = Counter()
    for commit in focused:
        busy = [path for path in commit.paths if changes[path] >= _LEAST_TOGETHER]
        together.update(permutations(busy, 2))

    rows: dict[frozenset[str], dict[str, Any]] = {}  # a pair is given one way round only
    for path, other in sorted(together, key=lambda pair: (-together[pair], pair)):
        both = together[path, other]
        if both >= max(_LEAST_TOGETHER, _LEAST_TOGETHER_SHARE * changes[path]):
            row = {"path": path, "commits": changes[path], "also": other, "together": both}
            rows.setdefault(frozenset((path, other)), row)
    return list(rows.values())[:_MAX_PAIRS]


def conventions(history: list[Commit]) -> dict[str, Any]:
    """How people word their commits. Too few commits show no convention."""
    sample = [commit for commit in history if "[bot]" not in commit.author][:_MESSAGES]
    if len(sample) < _LEAST_MESSAGES:
        return {}

    def percent(holds_for: Callable[[Commit], object]) -> int:
        matching = list(filter(holds_for, sample))
        return round(100 * len(matching) / len(sample))

    prefixes: Counter[str] = Counter()
    scopes: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for commit in sample:
        prefixed = _PREFIX.match(commit.subject)
        if prefixed:
            prefixes[prefixed["prefix"]] += 1
        conventional = _CONVENTIONAL.match(commit.subject)
        if conventional and conventional["scope"]:
            scopes[conventional["scope"]] += 1
        if len(examples) < _MAX_EXAMPLES:
            examples[commit.subject] = commit.redacted_subject
    return {
        "sampled": len(sample),
        "percent": {
            "conventional_commits": percent(lambda commit: _CONVENTIONAL.match(commit.subject)),
            "prefix_and_colon": percent(lambda commit: _PREFIX.match(commit.subject)),
            "ticket_first": percent(lambda commit: _TICKET.match(commit.subject)),
            "capitalised": percent(lambda commit: commit.subject[:1].isupper()),
            "full_stop": percent(lambda commit: commit.subject.endswith(".")),
            "with_body": percent(lambda commit: commit.body),
            "signed_off": percent(lambda commit: "Signed-off-by:" in commit.body),
        },
        "median_length": statistics.median_low(len(commit.subject) for commit in sample),
        "prefixes": top(prefixes, 8),
        "scopes": top(scopes, 8),
        "examples": list(examples.values()),
    }
