"""Decide whether a call that worked is the fix for one that failed.

Most calls that follow a failure are not, so a pair needs a positive reason: the same command
with a wrapper, or a small change that the error message itself accounts for.
"""

import re
from difflib import SequenceMatcher

MAX_COMMAND_CHARS = 400

_ENVIRONMENT_FAILURES = (
    *("command not found", "module not found", "permission denied", "file not found"),
    "connection error",
)
# The code was wrong, not the command.
_CODE_FAILED = (
    r"(?m)--- FAIL|^FAIL|\b\d+ (?:failed|failing|fail)\b|AssertionError|Found \d+ error|error TS"
    r"|\d+ (?:issues?|problems?)\b|[Ww]ould reformat|CONFLICT|\.\w{1,4}:\d+:\d+:"
)
_BAD_USAGE = (
    r"(?i)unknown|unrecognized|unexpected argument|invalid|illegal option|usage:|required|missing"
    r"|must |not a git repo|no such|not found|can(?:no|')t |no matches found|does not|ambiguous"
)
_LOOKING_AROUND = frozenset(
    "ls cat head tail find grep rg sed wc which type echo test stat file tree nl pwd cd sleep "
    "command printf [ diff ps lsof pgrep pkill kill".split()
)
_TRAILER = r"\s*(?:2>&1|2>\s*/dev/null|\|\s*(?:head|tail)(?:\s+-?\w+){0,2}\s*$)"


def bare(command: str) -> str:
    """A command without the redirections and paging that change nothing about it."""
    return re.sub(_TRAILER, "", command).strip() if ">" in command or "|" in command else command


def is_path_fix(failed: str, worked: str, failure: str) -> bool:
    """The same file name in another folder, or the same stem with another extension."""
    if failure != "file not found" or failed == worked:
        return False
    (folder, name), (other_folder, other_name) = _split(failed), _split(worked)
    if name == other_name:
        return not re.match(r"(?i)(?:readme|index|__init__|main|skill|package|mod)\.", name)
    return folder == other_folder and name.partition(".")[0] == other_name.partition(".")[0] != ""


def is_command_fix(failed: str, worked: str, failure: str, error: str, edited: bool) -> bool:
    """`edited` says whether files were changed between the two calls."""
    before, after = _tokens(failed), _tokens(worked)
    if before == after or not before or not set(before) & set(after):
        return False
    environmental = failure in _ENVIRONMENT_FAILURES
    if edited and failure != "command not found":
        return False
    if re.search(_CODE_FAILED, error) and failure not in _ENVIRONMENT_FAILURES[:3]:
        return False
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    changes = [
        (start, before[start:end], after[new_start:new_end])
        for tag, start, end, new_start, new_end in matcher.get_opcodes()
        if tag != "equal"
    ]
    if len(changes) > 3:
        return False
    if _program(before) in _LOOKING_AROUND and failure != "command not found":
        return _is_moved_path(changes, error) and failure == "file not found"
    removed = [token for _, old, _ in changes for token in old]
    if not removed and all(_starts_command(before, start) for start, _, _ in changes):
        return environmental or bool(re.search(_BAD_USAGE, error))
    kept = len(before) - len(removed)
    if kept < len(before) / 2 or _drops_a_step(before, after):
        return False
    if not (environmental or re.search(_BAD_USAGE, error)):
        return False
    return any(_is_explained(old, new, error) for _, old, new in changes)


def _tokens(command: str) -> list[str]:
    return re.findall(r"""(?:[^\s"';]|"[^"]*"|'[^']*')+|;""", bare(command))


def _split(path: str) -> tuple[str, str]:
    folder, _, name = path.replace("\\", "/").rpartition("/")
    return folder, name


def _program(tokens: list[str]) -> str:
    if tokens[0] == "cd" and len(tokens) > 3:
        tokens = tokens[3:]
    return next((token for token in tokens if "=" not in token), "")


def _starts_command(tokens: list[str], index: int) -> bool:
    return index == 0 or (index < len(tokens) and tokens[index - 1] in ("&&", ";", "|"))


def _drops_a_step(before: list[str], after: list[str]) -> bool:
    def steps(tokens: list[str]) -> int:
        return sum(token in ("&&", ";", "|") for token in tokens) - tokens.count("cd")

    return steps(after) < steps(before)


def _is_moved_path(changes: list[tuple[int, list[str], list[str]]], error: str) -> bool:
    _, old, new = changes[0]
    if len(changes) > 1 or len(old) != 1 or len(new) != 1:
        return False
    return old[0] in error and is_path_fix(old[0], new[0], "file not found")


def _is_explained(old: list[str], new: list[str], error: str) -> bool:
    """Whether the error names what was taken out, or asks for what was put in."""
    named = set(_parts(error))
    old_parts, new_parts = set(_parts(" ".join(old))), set(_parts(" ".join(new)))
    if old and not new and not any(token.startswith("-") for token in old):
        return False  # leaving out an argument is doing less, not doing it right
    if (old_parts - new_parts) & named:
        return True
    # Quoting, or a path in front of the same program.
    return bool(old_parts & named and old_parts <= new_parts) or (
        not old and bool(new_parts & named)
    )


def _parts(text: str) -> list[str]:
    return [part.strip("-.") for part in re.findall(r"[\w.-]{2,}", text)]
