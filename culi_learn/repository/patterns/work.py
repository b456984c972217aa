"""What a branch adds that the mainlines lack."""

import re
from dataclasses import dataclass

from culi_learn.redaction.redact import Redactor, redact
from culi_learn.repository.gen import file_kinds
from culi_learn.system.git import Branches, Git

MAX_FILES = 12
MAX_SENT_BYTES = 10_000
_MAX_FILE_BYTES = 200_000  # a larger file is data, or a tool's output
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
        changed = self.changed()
        paths = [
            path
            for path, old in changed.items()
            if _is_source(path) and _is_source(old)
            if not path.startswith(ignored) and not old.startswith(ignored)
        ]
        skipped = file_kinds.not_handwritten(self.git, paths)
        paths = [path for path in paths if path not in skipped][: 3 * MAX_FILES]
        redactor = Redactor()
        added: dict[str, str] = {}
        for path, text in self.git.blobs(self.tip, paths, _MAX_FILE_BYTES).items():
            if len(added) < MAX_FILES and not file_kinds.says_generated(text):
                lines = self.unmerged_lines(path, changed[path])
                # Redacted whole, since a line from the middle of a key does not look like one.
                safe = {line.rstrip() for line in redactor(text).split("\n")}
                redacted = (redactor(line) for line in lines if not _IMPORT.match(line))
                if kept := [line[:200] for line in redacted if line in safe]:
                    added[path] = "\n".join(kept)
        return _within_budget(added)

    def changed(self) -> dict[str, str]:
        """Text files that gained lines, each with its old path: the most first, and tests last."""
        listing = self.git.text("diff-tree", "-r", "-z", "-M", "--numstat", self.fork, self.tip)
        rows = re.findall(r"([\d-]+)\t[\d-]+\t(?:\0([^\0]+)\0)?([^\0]+)\0", listing)
        rows = [row for row in rows if row[0] not in ("-", "0")]
        rows.sort(key=lambda row: (bool(_TEST.search(row[2])), -int(row[0])))
        return {path: old or path for _, old, path in rows}

    def unmerged_lines(self, path: str, old_path: str) -> list[str]:
        """The lines added to a file; none if a squash, rebase or pick took them to a mainline."""
        ours = self._added(self.fork, self.tip, "--", path, old_path)
        since = (*self.branches.mainlines.values(), f"^{self.tip}", "--", path)
        commits = self.git.text("rev-list", "--no-merges", f"-{_MAINLINE_COMMITS}", *since)
        theirs = _telling(self._added("--stdin", "--", path, stdin=commits)) if commits else set()
        landed = len(_telling(ours) & theirs) >= _LANDED_SHARE * len(_telling(ours))
        return [] if landed else ours

    def _added(self, *arguments: str, stdin: str = "") -> list[str]:
        options = ("-r", "-p", "-U0", "-M", "--output-indicator-new=>")
        patch = self.git.text("diff-tree", *options, *arguments, stdin=stdin, limit=4_000_000)
        lines = (line[1:].rstrip() for line in patch.split("\n") if line.startswith(">"))
        return [line.removeprefix("\ufeff") for line in lines if line]


def _telling(lines: list[str]) -> set[str]:
    return {line.strip() for line in lines if re.search(r"\w", line)}


def _is_source(path: str) -> bool:
    unwanted = (file_kinds.is_secret, file_kinds.is_lock, file_kinds.is_agent_file)
    is_plain = _PLAIN_PATH.fullmatch(path) and redact(path) == path
    return bool(is_plain) and not _NOT_CODE.search(path) and not any(f(path) for f in unwanted)


def _within_budget(added: dict[str, str]) -> dict[str, str]:
    """Each file gets an equal share, and what a short one leaves goes to the longer ones."""
    left = MAX_SENT_BYTES
    cut: dict[str, str] = {}
    for path in sorted(added, key=lambda path: len(added[path].encode())):
        share = added[path].encode()[: left // (len(added) - len(cut))]
        left -= len(share)
        cut[path] = share.decode(errors="ignore")
    return dict(sorted(cut.items()))
