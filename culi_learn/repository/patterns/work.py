"""What a branch adds that the mainlines lack."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from culi_learn.redaction.redact import Redactor, redact
from culi_learn.repository.gen import file_kinds
from culi_learn.system.git import Branches, Git
from culi_learn.system.paths import caseless

MAX_FILES = 12
MAX_SENT_BYTES = 10_000
_MAX_FILES_READ = 3 * MAX_FILES  # some will prove generated, or merged already
_MAX_FILE_BYTES = 200_000  # a larger file is data, or a tool's output
_MAX_PATCH_BYTES = 4_000_000
_MAX_LINE_CHARS = 200
_LANDED_SHARE = 0.8  # a review often changes a few lines
_MAINLINE_COMMITS = 200

_NOT_CODE = re.compile(
    r"(?i)\.(?:md|mdx|rst|txt|adoc|json|jsonl|csv|tsv|svg|po|ipynb|log|patch|diff)$"
)
_TEST = re.compile(r"(?i)(?:^|[/._-])(?:tests?|specs?|fixtures|testdata)(?:[/._-])")
# These would fill a file's share of the request before its first definition.
_IMPORT = re.compile(r"import |from \S+ import |#include |(?:use|using) \S+;")
# A path goes into a card, between backticks.
_PLAIN_PATH = re.compile(r"[\w ./@+=,()\[\]$-]{1,160}")
# A row of `--numstat -z`. A binary file has "-" for its counts, and only a rename has two paths.
_NUMSTAT_ROW = re.compile(
    r"(?P<added>[\d-]+)\t[\d-]+\t(?:\0(?P<old_path>[^\0]+)\0)?(?P<path>[^\0]+)\0"
)


class _Change(NamedTuple):
    path: str
    old_path: str
    lines_added: int


@dataclass(frozen=True)
class Work:
    git: Git
    branches: Branches
    tip: str
    fork: str

    @classmethod
    def of(cls, git: Git, branches: Branches, branch: str) -> "Work":
        tip = branches.topics[branch]
        # A branch with a history of its own, such as gh-pages, adds nothing to the mainlines.
        return cls(git, branches, tip, git.fork_point(tip, branches) or tip)

    def excerpts(self, ignored: tuple[str, ...]) -> dict[str, str]:
        """The redacted lines that it adds to each handwritten source file, within the bounds."""
        old_paths = self.changed()
        sendable = []
        for path, old_path in old_paths.items():
            if _may_be_sent(path, ignored) and _may_be_sent(old_path, ignored):
                sendable.append(path)
        not_handwritten = file_kinds.not_handwritten(self.git, sendable)
        paths = [path for path in sendable if path not in not_handwritten][:_MAX_FILES_READ]

        redactor = Redactor()
        added: dict[str, str] = {}
        for path, text in self.git.blobs(self.tip, paths, _MAX_FILE_BYTES).items():
            if len(added) == MAX_FILES:
                break
            if file_kinds.says_generated(text):
                continue
            lines = _safe_lines(self.unmerged_lines(path, old_paths[path]), text, redactor)
            if lines:
                added[path] = "\n".join(lines)
        return _within_budget(added)

    def changed(self) -> dict[str, str]:
        """Text files that gained lines, each with its old path: the most first, and tests last."""
        listing = self.git.text("diff-tree", "-r", "-z", "-M", "--numstat", self.fork, self.tip)
        changes = []
        for row in _NUMSTAT_ROW.finditer(listing):
            if row["added"] not in ("-", "0"):
                old_path = row["old_path"] or row["path"]
                changes.append(_Change(row["path"], old_path, int(row["added"])))
        changes.sort(key=lambda change: (bool(_TEST.search(change.path)), -change.lines_added))
        return {change.path: change.old_path for change in changes}

    def unmerged_lines(self, path: str, old_path: str) -> list[str]:
        """The lines added to a file; none if a squash, rebase or pick took them to a mainline."""
        added = self._added(self.fork, self.tip, "--", path, old_path)
        ours = _with_words(added)
        landed = ours & _with_words(self._added_on_mainlines(path))
        if len(landed) >= _LANDED_SHARE * len(ours):
            return []
        return added

    def _added_on_mainlines(self, path: str) -> list[str]:
        since_fork = (*self.branches.mainlines.values(), f"^{self.tip}")
        options = ("--no-merges", f"-{_MAINLINE_COMMITS}")
        commits = self.git.text("rev-list", *options, *since_fork, "--", path)
        if not commits:
            return []
        return self._added("--stdin", "--", path, stdin=commits)

    def _added(self, *arguments: str, stdin: str = "") -> list[str]:
        options = ("-r", "-p", "-U0", "-M", "--output-indicator-new=>")
        patch = self.git.text(
            "diff-tree", *options, *arguments, stdin=stdin, limit=_MAX_PATCH_BYTES
        )
        lines = []
        for marked in patch.split("\n"):
            line = marked[1:].rstrip()
            if marked.startswith(">") and line:
                lines.append(line.removeprefix("\ufeff"))
        return lines


def _with_words(lines: list[str]) -> set[str]:
    """A lone bracket is in every file, so it shows no merge."""
    return {line.strip() for line in lines if re.search(r"\w", line)}


def _may_be_sent(path: str, ignored: tuple[str, ...]) -> bool:
    if caseless(path).startswith(ignored) or _NOT_CODE.search(path):
        return False
    if file_kinds.is_secret(path) or file_kinds.is_lock(path) or file_kinds.is_agent_file(path):
        return False
    return _PLAIN_PATH.fullmatch(path) is not None and redact(path) == path


def _safe_lines(lines: list[str], file_text: str, redactor: Redactor) -> list[str]:
    """Some lines of a file, redacted and then cut."""
    # The file is redacted whole too, since a line from the middle of a key does not look like one.
    safe = {line.rstrip() for line in redactor(file_text).split("\n")}
    kept = []
    for line in lines:
        if _IMPORT.match(line):
            continue
        redacted = redactor(line)
        if redacted in safe:
            kept.append(redacted[:_MAX_LINE_CHARS])
    return kept


def _within_budget(added: dict[str, str]) -> dict[str, str]:
    """Each file gets an equal share, and what a short one leaves goes to the longer ones."""
    bytes_left = MAX_SENT_BYTES
    cut: dict[str, str] = {}
    for path in sorted(added, key=lambda path: len(added[path].encode())):
        files_left = len(added) - len(cut)
        share = added[path].encode()[: bytes_left // files_left]
        bytes_left -= len(share)
        cut[path] = share.decode(errors="ignore")
    return dict(sorted(cut.items()))
