"""What a session's own git commands show of its repository, for when its folder is gone.

Output is believed only if nothing else in the line could have printed it, the line ran where the
session started, and all such output agrees.
"""

import re

from culi_learn.system import shell
from culi_learn.system.paths import is_full, is_same, is_within, plain
from culi_learn.system.place import remote_aliases
from culi_learn.transcripts.events import ToolCall
from culi_learn.transcripts.source import Memory

_MAY_SHOW = re.compile(r"git (?:push|pull|fetch|remote|worktree list)|gh pr create")
_PUSHED = re.compile(r"^To (\S{1,200})\r?$", re.MULTILINE)
_FETCHED = re.compile(r"^From (\S{1,200})\r?$", re.MULTILINE)
_LISTED = re.compile(r"^origin\s(\S{1,200}) \(fetch\)\r?$", re.MULTILINE)
_ADDRESS = re.compile(r"\A(\S{1,200})\s*\Z")
_OPENED = re.compile(r"^(https://\S{1,200})/pull/\d+\s*\Z", re.MULTILINE)
_WORKTREE = re.compile(r"^((?:[A-Za-z]:)?/.{1,300}?) +[0-9a-f]{7,40} [\[(]", re.MULTILINE)
_QUIET_GIT = ("add", "commit", "status", "checkout", "switch")
_TO_SEE_A_CONFLICT = 2


def note(memory: Memory, call: ToolCall) -> None:
    """`memory` is the window builder's."""
    if call.tool != "shell" or not _MAY_SHOW.search(call.target):
        return
    start = memory.get("cwd", "")
    folder = memory.get("folder", "")
    if call.began_in:
        folder = call.began_in.cwd
    if not is_same(folder, start):
        return
    shown = _candidates(call.output)
    known = memory.get("shown", {})
    if all(value in known.get(kind, ()) for kind, value in shown.values()):
        return  # most calls end here, before the slow part
    for pattern in _patterns_for(call, start):
        found = pattern.findall(call.output)
        if pattern is _WORKTREE and not any(is_within(start, listed) for listed in found):
            continue
        for (source, _), (kind, value) in shown.items():
            if source is pattern:
                values = memory.setdefault("shown", {}).setdefault(kind, [])
                if value not in values and len(values) < _TO_SEE_A_CONFLICT:
                    values.append(value)


def shown(memory: Memory) -> tuple[str, ...]:
    """As aliases. A pull request may go to another repository, so it counts last."""
    known = memory.get("shown", {})
    remotes = known.get("origin") or known.get("pull request", [])
    aliases = []
    for values in (remotes, known.get("main", [])):
        if len(values) == 1:
            aliases += values
    return tuple(aliases)


def _candidates(output: str) -> dict[tuple[re.Pattern[str], str], tuple[str, str]]:
    """By pattern and match: the kind of evidence, and the alias."""
    found = {}
    for pattern in (_PUSHED, _FETCHED, _LISTED, _ADDRESS, _OPENED):
        kind = "origin"
        if pattern is _OPENED:
            kind = "pull request"
        for address in pattern.findall(output)[:_TO_SEE_A_CONFLICT]:
            if not is_full(address.removeprefix("file://")):
                for alias in remote_aliases([address]):
                    found[pattern, address] = (kind, alias)
    first = _WORKTREE.search(output)
    if first:
        found[_WORKTREE, first[1]] = ("main", "main:" + plain(first[1]))
    return found


def _patterns_for(call: ToolCall, start: str) -> list[re.Pattern[str]]:
    """None if any part of the call could print other text, or act on another repository."""
    patterns = []
    for line in call.work.lines:
        is_at_start = line.folder in ("", ".") or is_same(line.folder, start)
        if not is_at_start or "GIT_DIR" in line.text or "GH_REPO" in line.text:
            return []
        for invocation in shell.invocations(line.text, grammar=line.grammar):
            pattern = _pattern_for(invocation.words)
            if pattern:
                patterns.append(pattern)
            elif not _is_harmless(invocation, start):
                return []
    return patterns


def _pattern_for(words: list[str]) -> re.Pattern[str] | None:
    if words[:3] == ["gh", "pr", "create"]:
        if any(word.startswith(("-R", "--repo", "--dry-run")) for word in words):
            return None
        return _OPENED
    if words[:3] == ["git", "worktree", "list"]:
        return _WORKTREE
    if words in (["git", "remote", "-v"], ["git", "remote", "--verbose"]):
        return _LISTED
    if words == ["git", "remote", "get-url", "origin"]:
        return _ADDRESS
    named = [word for word in words[2:] if not word.startswith("-")]
    is_for_others = any(word.startswith(("--all", "--re", "--multiple")) for word in words)
    if named[:1] not in ([], ["origin"]) or (is_for_others and "--rebase" not in words):
        return None
    if words[:2] == ["git", "push"]:
        return _PUSHED
    if words[:2] in (["git", "fetch"], ["git", "pull"]):
        return _FETCHED
    return None


def _is_harmless(invocation: shell.Invocation, start: str) -> bool:
    words = invocation.words
    if not words or (words[:-1] == ["cd"] and is_same(words[-1], start)):
        return True
    if words == ["cat"]:  # the here-document of a message
        return bool(invocation.subshells) and invocation.input is not None
    if words[0] in ("head", "tail"):
        are_counts = all(word.lstrip("-n").isdigit() or word == "-n" for word in words[1:])
        return are_counts and invocation.follows == "|"
    if words[0] == "echo":
        return not any(sign in "".join(words) for sign in ":/$`")
    return words[0] == "git" and "".join(words[1:2]) in _QUIET_GIT
