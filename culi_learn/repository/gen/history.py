"""What the latest commits show: where the work is, what changes together, how messages read."""

import re
import statistics
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import permutations
from typing import Any

from culi_learn.repository.gen.file_kinds import is_agent_file
from culi_learn.system.git import Git

WINDOW = 1000
_SPARE = 200  # commits that are left out must not shorten the window
_LEAST_MESSAGES = 10
_MESSAGES = 200  # conventions change, so only the latest count

_CONVENTIONAL = re.compile(
    r"(feat|fix|docs?|style|refactor|perf|tests?|build|ci|chore|revert)(?:\(([^)]+)\))?!?: "
)
_PREFIX = re.compile(r"([\w./-]{1,30})(?:\([^)]+\))?!?: ")
_TICKET = re.compile(r"\[?[A-Z][A-Z0-9]+-\d+\b")


@dataclass(frozen=True)
class Commit:
    author: str
    subject: str
    body: str
    paths: list[str]


def commits(git: Git, *revisions: str, ignored: tuple[str, ...] = ()) -> list[Commit]:
    """The latest first, without merges and those that only change what agents are told."""
    ids = git.text("rev-list", "--no-merges", f"-{WINDOW + _SPARE}", *revisions, "--")
    options = ("--stdin", "-r", "-z", "--root", "--name-only", "--no-renames", "--encoding=UTF-8")
    log = git.text("diff-tree", *options, "--format=%x00%an%n%s%n%b", stdin=ids)
    found = []
    for record in log.strip("\0").split("\0\0") if log else ():
        message, _, names = record.partition("\0\n")
        author, subject, body = f"{message}\n\n".split("\n", 2)
        paths = [p for p in names.split("\0") if not is_agent_file(p) and not p.startswith(ignored)]
        if paths:
            found.append(Commit(author, subject, body.strip(), paths))
    return found[:WINDOW]


def top(counts: Counter[str], most: int) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:most])


def modules(paths: Collection[str], history: list[Commit]) -> list[dict[str, Any]]:
    """Top folders, and the parts of any that holds much of the repository."""
    below = Counter(folder for path in paths for folder in _folders(path))
    direct = Counter(path.rpartition("/")[0] + "/" for path in paths)
    large = {f for f, n in below.items() if n > max(20, len(paths) / 3) and direct[f] < n / 2}
    listed = {f for f in below if large.issuperset(_folders(f[:-1]))}
    changes = Counter(
        folder
        for commit in history
        for folder in listed.intersection(f for path in commit.paths for f in _folders(path))
    )
    busiest = sorted(listed, key=lambda f: (-changes[f], -below[f], f))[:20]
    return [{"path": f, "files": below[f], "commits": changes[f]} for f in sorted(busiest)]


def _folders(path: str) -> list[str]:
    return [path[: at + 1] for at, character in enumerate(path) if character == "/"]


def churn(paths: Collection[str], history: list[Commit]) -> Counter[str]:
    return Counter(path for commit in history for path in commit.paths if path in paths)


def change_together(paths: Collection[str], history: list[Commit]) -> list[dict[str, Any]]:
    """Files that seldom change without another. Sweeping commits say nothing about that."""
    focused = [commit for commit in history if len(commit.paths) <= 20]
    alone = churn(paths, focused)
    pairs = Counter(
        pair
        for commit in focused
        for pair in permutations([path for path in commit.paths if alone[path] >= 5], 2)
    )
    found: dict[frozenset[str], dict[str, Any]] = {}
    for (path, other), both in sorted(pairs.items(), key=lambda item: (-item[1], item[0])):
        if both >= max(5, 0.8 * alone[path]) and len(found) < 6:
            row = {"path": path, "commits": alone[path], "also": other, "together": both}
            found.setdefault(frozenset((path, other)), row)
    return list(found.values())


def conventions(history: list[Commit]) -> dict[str, Any]:
    """How people word their commits. Too few commits show no convention."""
    typed = [commit for commit in history if "[bot]" not in commit.author][:_MESSAGES]
    if len(typed) < _LEAST_MESSAGES:
        return {}

    def percent(matches: Iterable[object]) -> int:
        return round(100 * sum(map(bool, matches)) / len(typed))

    subjects = [commit.subject for commit in typed]
    conventional = [match for subject in subjects if (match := _CONVENTIONAL.match(subject))]
    prefixes = [match[1] for subject in subjects if (match := _PREFIX.match(subject))]
    return {
        "sampled": len(typed),
        "percent": {
            "conventional_commits": percent(conventional),
            "prefix_and_colon": percent(prefixes),
            "ticket_first": percent(map(_TICKET.match, subjects)),
            "capitalised": percent(subject[:1].isupper() for subject in subjects),
            "full_stop": percent(subject.endswith(".") for subject in subjects),
            "with_body": percent(commit.body for commit in typed),
            "signed_off": percent("Signed-off-by:" in commit.body for commit in typed),
        },
        "median_length": statistics.median_low(map(len, subjects)),
        "prefixes": top(Counter(prefixes), 8),
        "scopes": top(Counter(match[2] for match in conventional if match[2]), 8),
        "examples": list(dict.fromkeys(subjects))[:6],
    }
