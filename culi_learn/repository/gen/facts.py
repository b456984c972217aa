"""The facts of a repository at its present commit: deterministic, bounded, redacted and free."""

import posixpath
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import orjson

from culi_learn.hosts.host import Host
from culi_learn.privacy import consent
from culi_learn.redaction.redact import redact
from culi_learn.repository.gen import file_kinds, history, target, tooling
from culi_learn.repository.gen.file_kinds import Kind, NotHandwritten
from culi_learn.repository.gen.history import top
from culi_learn.store.database import Database
from culi_learn.system.git import Git, GitError
from culi_learn.system.home import Home
from culi_learn.system.place import locate
from culi_learn.system.text import head, one_line

MAX_BYTES = 14_000
_MAX_TEXT_CHARS = 160
_MAX_INSTRUCTION_BYTES = 6000
_HEADERS_READ = 2000
_MAX_FILE_BYTES = 100_000  # of a file whose header is read
_TEST_PREFIXED = re.compile(r"test_.*(\.\w+)$", re.DOTALL)
_TEST_SUFFIXED = re.compile(r"(?:[._](?:test|spec)|Tests?)\.\w+$")


@dataclass(frozen=True)
class Facts:
    data: dict[str, Any]  # what `--facts` prints, and all that the model sees
    paths: frozenset[str] = frozenset()  # every committed file, for checking the answer
    instructions: list[str] = field(default_factory=list)  # in full; `data` has their start
    notes: list[str] = field(default_factory=list)

    @property
    def branch(self) -> str:
        """Its name, if a branch with work of its own is checked out."""
        return str(self.data.get("branch", {}).get("name", ""))


def facts_for(home: Home, db: Database, git: Git, host: Host) -> Facts:
    """With the instructions that this host has, and without the folders that are ignored."""
    instructions = target.handwritten_lines(git.folder, host)
    return collect(git, instructions, consent.ignored_parts(home, db, git.folder))


def collect(git: Git, instructions: list[str], ignored: tuple[str, ...] = ()) -> Facts:
    """Nothing here depends on the clock, on a commit's id, or on what agents are told by us."""
    commit = git.text("rev-parse", "--verify", "--quiet", "HEAD^{commit}").strip()
    paths = _committed_paths(git, commit, ignored)
    if not paths:
        return Facts({"files": 0}, notes=["No file is committed yet."])

    notes = []
    if git.text("rev-parse", "--is-shallow-repository").strip() == "true":
        notes.append("The clone is shallow, so churn and conventions rest on part of the history.")
    try:
        commits = history.commits(git, commit, ignored=ignored)
        branch = _branch_work(git, commit, ignored)
    except GitError as error:  # a partial clone may lack the older trees
        commits = []
        branch = {}
        notes.append(f"The history is left out: {error}")

    not_handwritten = file_kinds.not_handwritten(git, paths)
    own = paths - not_handwritten.keys()
    changes = history.churn(own, commits)
    busiest = sorted(own, key=lambda path: (-changes[path], path))[:_HEADERS_READ]
    for path, text in git.blobs(commit, busiest, _MAX_FILE_BYTES).items():
        if file_kinds.says_generated(text) and not file_kinds.is_lock(path):
            not_handwritten[path] = NotHandwritten(Kind.GENERATED, path)
    tools = tooling.read(git, commit, own)

    found = {
        "files": len(paths),
        "commits_read": len(commits),
        "file_types": top(_count_endings(own), 6),
        "top_files": sorted(path for path in paths if "/" not in path)[:40],
        "modules": history.modules(own, commits),
        "tests": top(_count_test_globs(own), 5),
        "generated": top(_count_names(not_handwritten, Kind.GENERATED), 10),
        "vendored": top(_count_names(not_handwritten, Kind.VENDORED), 5),
        "most_changed": {path: times for path, times in top(changes, 10).items() if times > 1},
        "change_together": history.change_together(paths, commits),
        "commit_messages": history.conventions(commits),
        "dependencies": tools.dependencies,
        "commands": tools.commands,
        "branch": branch,
    }
    data = {name: _safe(fact) for name, fact in found.items() if fact}
    _shorten(data)

    instructions = redact("\n".join(instructions)).splitlines()
    if instructions:
        start = "\n".join(instructions).encode()[:_MAX_INSTRUCTION_BYTES]
        data["instructions"] = start.decode(errors="ignore").split("\n")
    return Facts(data, frozenset(paths), instructions, notes + tools.notes)


def _committed_paths(git: Git, commit: str, ignored: tuple[str, ...]) -> set[str]:
    if not commit:
        return set()
    listing = git.text("ls-tree", "-r", "-z", "--name-only", commit)
    return set(history.reportable(listing.split("\0")[:-1], ignored))


def _count_endings(paths: set[str]) -> Counter[str]:
    endings = Counter(posixpath.splitext(path)[1] for path in paths)
    del endings[""]
    return endings


def _count_test_globs(paths: set[str]) -> Counter[str]:
    globs = Counter(map(_test_glob, paths))
    del globs[""]
    return globs


def _test_glob(path: str) -> str:
    """A glob for a test file and those like it, or "" for any other file."""
    name = posixpath.basename(path)
    prefixed = _TEST_PREFIXED.match(name)
    suffixed = _TEST_SUFFIXED.search(name)
    if prefixed:
        glob = f"test_*{prefixed[1]}"
    elif suffixed:
        glob = f"*{suffixed[0]}"
    else:
        return ""
    if "/" not in path:
        return glob
    top_folder = path.partition("/")[0]
    return f"{top_folder}/**/{glob}"


def _count_names(files: dict[str, NotHandwritten], kind: Kind) -> Counter[str]:
    return Counter(file.named_as for file in files.values() if file.kind is kind)


def _branch_work(git: Git, commit: str, ignored: tuple[str, ...]) -> dict[str, Any]:
    name = locate(git.folder).branch
    branches = git.branches()
    if name not in branches.topics or not branches.mainlines:
        return {}
    not_on_mainlines = [f"^{tip}" for tip in branches.mainlines.values()]
    own = history.commits(git, commit, *not_on_mainlines, ignored=ignored)
    if not own:
        return {}
    changes: Counter[str] = Counter()
    for each in own:
        changes.update(each.paths)
    return {
        "name": name,
        "commits": len(own),
        "subjects": [each.redacted_subject for each in own[:10]],
        "paths": list(top(changes, 15)),
    }


def _safe(value: Any) -> Any:
    """Every text in it redacted, and only then made one short line."""
    if isinstance(value, dict):
        return {_safe(key): _safe(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_safe(item) for item in value]
    if isinstance(value, str):
        return head(one_line(redact(value)), _MAX_TEXT_CHARS)
    return value


def _shorten(data: dict[str, Any]) -> None:
    """Shorten the largest fact until all fit. Each has its least useful entries last."""
    while _size(data) > MAX_BYTES:
        largest = max(data.values(), key=_size)
        if isinstance(largest, dict):
            largest.popitem()
        else:
            largest.pop()


def _size(value: object) -> int:
    return len(orjson.dumps(value))
