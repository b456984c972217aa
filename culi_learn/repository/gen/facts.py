"""The facts of a repository at its present commit: deterministic, bounded, redacted and free."""

import posixpath
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import orjson

from culi_learn.redaction.redact import redact
from culi_learn.repository.gen import file_kinds, history, tooling
from culi_learn.repository.gen.history import top
from culi_learn.system.git import Git, GitError
from culi_learn.system.place import locate
from culi_learn.system.text import head, one_line

MAX_BYTES = 14_000
_MAX_PRIOR_BYTES = 6000
_HEADERS_READ = 2000
_TEST_FILE = re.compile(r"(?:^|/)(test_)[^/]*(\.\w+)$|()((?:[._](?:test|spec)|Tests?)\.\w+)$")


@dataclass(frozen=True)
class Facts:
    data: dict[str, Any]  # what `--facts` prints, and all that the model sees
    paths: frozenset[str] = frozenset()  # every committed file, for checking the answer
    prior: list[str] = field(default_factory=list)  # the instructions in full
    notes: list[str] = field(default_factory=list)


def collect(git: Git, prior: list[str], ignored: tuple[str, ...] = ()) -> Facts:
    """Nothing here depends on the clock, on a commit's id, or on what agents are told by us."""
    prior = redact("\n".join(prior)).splitlines()
    commit = git.text("rev-parse", "--verify", "--quiet", "HEAD^{commit}").strip()
    listing = git.text("ls-tree", "-r", "-z", "--name-only", commit) if commit else ""
    paths = {p for p in listing.split("\0")[:-1] if not file_kinds.is_agent_file(p)}
    paths = {path for path in paths if not path.startswith(ignored)}
    if not paths:
        return Facts({"files": 0}, notes=["No file is committed yet."])
    notes = []
    if git.text("rev-parse", "--is-shallow-repository").strip() == "true":
        notes.append("The clone is shallow, so churn and conventions rest on part of the history.")
    try:
        commits = history.commits(git, commit, ignored=ignored)
        branch = _branch_work(git, commit, ignored)
    except GitError as error:  # a partial clone may lack the older trees
        commits, branch = [], {}
        notes.append(f"The history is left out: {error}")
    foreign = file_kinds.not_handwritten(git, paths)
    own = paths - foreign.keys()
    changes = history.churn(own, commits)
    busiest = sorted(own, key=lambda path: (-changes[path], path))[:_HEADERS_READ]
    for path, text in git.blobs(commit, busiest, 100_000).items():
        if file_kinds.says_generated(text) and not file_kinds.is_lock(path):
            foreign.setdefault(path, ("generated", path))
    tools = tooling.read(git, commit, own)
    endings = Counter(posixpath.splitext(path)[1] for path in own)
    del endings[""]
    data = {
        "files": len(paths),
        "commits_read": len(commits),
        "file_types": top(endings, 6),
        "top_files": sorted(path for path in paths if "/" not in path)[:40],
        "modules": history.modules(own, commits),
        "tests": top(Counter(filter(None, map(_test_glob, own))), 5),
        "generated": top(Counter(p for kind, p in foreign.values() if kind == "generated"), 10),
        "vendored": top(Counter(p for kind, p in foreign.values() if kind == "vendored"), 5),
        "most_changed": {path: n for path, n in top(changes, 10).items() if n > 1},
        "change_together": history.change_together(paths, commits),
        "commit_messages": history.conventions(commits),
        "dependencies": tools.dependencies,
        "commands": tools.commands,
        "branch": branch,
    }
    data = _bounded(_safe({name: fact for name, fact in data.items() if fact}))
    if prior:
        start = "\n".join(prior).encode()[:_MAX_PRIOR_BYTES]
        data["instructions"] = start.decode(errors="ignore").split("\n")
    return Facts(data, frozenset(paths), prior, notes + tools.notes)


def _test_glob(path: str) -> str:
    if not (match := _TEST_FILE.search(path)):
        return ""
    name = f"{match[1] or ''}*{match[2] or match[4]}"
    first, *deeper = path.split("/")
    return f"{first}/**/{name}" if deeper else name


def _branch_work(git: Git, commit: str, ignored: tuple[str, ...]) -> dict[str, Any]:
    name, branches = locate(git.folder).branch, git.branches()
    if name not in branches.topics or not branches.mainlines:
        return {}
    others = (f"^{tip}" for tip in branches.mainlines.values())
    if not (own := history.commits(git, commit, *others, ignored=ignored)):
        return {}
    return {
        "name": name,
        "commits": len(own),
        "subjects": [commit.subject for commit in own[:10]],
        "paths": list(top(Counter(path for commit in own for path in commit.paths), 15)),
    }


def _safe(value: Any) -> Any:
    if isinstance(value, dict):
        return {_safe(key): _safe(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_safe(item) for item in value]
    return head(one_line(redact(value)), 160) if isinstance(value, str) else value


def _bounded(data: dict[str, Any]) -> dict[str, Any]:
    """Shorten the largest list until all fit. Each has its least useful entries last."""
    while len(orjson.dumps(data)) > MAX_BYTES:
        largest = max(data.values(), key=lambda fact: len(orjson.dumps(fact)))
        largest.popitem() if isinstance(largest, dict) else largest.pop()
    return data
