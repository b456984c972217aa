"""Decide whether a call that worked is the fix for one that failed.

Most calls that follow a failure are not, so a pair needs a positive reason: the same command with
a wrapper added or removed, or a small change that the error message itself accounts for.
"""

import re
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from typing import NamedTuple

from culi_learn.system.shell import Step, commands, is_of_windows, written_steps

MAX_COMMAND_CHARS = 1000

_MISSING_TOOL = ("command not found", "module not found")
_ENVIRONMENT = (*_MISSING_TOOL, "permission denied", "file not found", "connection error")
# The code was wrong, not the command.
_CODE_FAILED = r"(?m)--- FAIL|^FAIL|\b[1-9]\d* (?:failed|failing|fail)\b|AssertionError|error TS"
_COMPLAINT = (
    r"unknown|unrecognized|unexpected argument|invalid|illegal|required|missing|not a git repo"
    r"|no such|not found|can(?:no|')t |could not|no matches found|does not|no rule"
    r"|ambiguous|unmatched"
    r"|not (?:allowed|permitted|supported)|denied|no module|externally.managed|^error:|^fatal:"
    r"|is not recognized as|cannot be loaded|parameter cannot be found"
)
_LOOKING_AROUND = frozenset(
    "ls cat head tail find grep rg sed wc which type echo test stat file tree nl pwd cd sleep "
    "command printf [ diff ps lsof pgrep pkill kill "
    "dir findstr where.exe Get-ChildItem Get-Content Get-Item Get-Command Get-Location Get-Process "
    "Select-String Test-Path Write-Host Write-Output Start-Sleep Stop-Process gci gc sls".split()
)
_SET_UP = ("cd", "source", ".", "export", "nvm", "conda", "pushd", "Set-Location", "Push-Location")
_SETS_UP_POWERSHELL = r"(?i)\$env:\w+ ?=|(?:& )?\S*activate(?:\.ps1|\.bat)['\"]?$"
_WINDOWS_PATH = r"[\w.:-]+(?:\\[\w.-]+)+"
_ASKING_FOR_HELP = frozenset(("--help", "-h", "--version", "help"))
_TRAILER = (
    r"\s*(?:2>&1|2>\s*(?:/dev/null|\$null|nul\b)"
    r"|\|\s*(?:head|tail|Select-Object(?= -(?:First|Last))|Out-String)"
    r"(?:\s+-?\w+){0,2}\s*(?=$|&&|;))"
)
_IN_MANY_FOLDERS = r"(?i)(?:readme|index|__init__|main|skill|package|mod)\."
_MOST_CHANGES = 2
_MOST_WRAPPER_WORDS = 4


class Fix(NamedTuple):
    failed: str
    worked: str


class _Change(NamedTuple):
    at: int  # the position in the step that failed
    removed: list[str]
    added: list[str]


@lru_cache(maxsize=32)
def bare(command: str) -> str:
    """A command without the redirections and paging that change nothing about it."""
    if ">" not in command and "|" not in command:
        return command
    return re.sub(_TRAILER, "", command).strip()


def is_path_fix(failed: str, worked: str) -> bool:
    """The same file name in another folder, or the same stem with another extension."""
    old_folder, old_name = _folder_and_name(failed)
    new_folder, new_name = _folder_and_name(worked)
    if old_name != new_name:
        stem = old_name.rpartition(".")[0]
        return old_folder == new_folder and stem != "" and stem == new_name.rpartition(".")[0]
    if old_folder == new_folder:
        return False
    if re.match(_IN_MANY_FOLDERS, old_name):
        return worked.endswith("/" + failed)
    return True


class FailedCommand:
    def __init__(self, command: str, failure: str, output: str) -> None:
        self._command = command
        self._failure = failure
        self._output = output
        self._words = set(command.split())

    def fixed_by(self, command: str, edited: bool) -> Fix | None:
        """The steps that failed and those that worked. `edited`: files changed in between."""
        if edited and self._failure != "command not found":
            return None
        if self._is_put_right_for_windows(command):
            return Fix(bare(self._command), bare(command))
        if len(self._words) > 1 and self._words.isdisjoint(command.split()):
            return None
        if self._code_failed:
            return None
        steps = _steps(command)
        dropped = [step for step in self._steps if step not in steps]
        added = [step for step in steps if step not in self._steps]
        if not dropped:
            if self._lacked_set_up(steps, added):
                return Fix(_joined(self._steps), _joined(steps))
            return None
        first_step = self._steps[0]
        if steps == self._steps[1:] and first_step[0] in (*_SET_UP, "sleep"):
            if first_step[-1] in self._named:  # say, a `cd` into where the shell already is
                return Fix(_joined(self._steps), _joined(steps))
            return None
        for old in dropped:
            if self._found_nothing(old):
                continue
            for new in added:
                if self._is_mended(old, new):
                    return Fix(" ".join(old), " ".join(new))
        return None

    @cached_property
    def _steps(self) -> list[Step]:
        return _steps(self._command)

    @cached_property
    def _code_failed(self) -> bool:
        if self._failure in _MISSING_TOOL:
            return False
        return re.search(_CODE_FAILED, self._output) is not None

    @cached_property
    def _complaint(self) -> str:
        """Only the first complaints: the usage text that often follows names every word."""
        complaints = []
        for line in self._output.split("\n"):
            if re.search(_COMPLAINT, line.lower()):
                complaints.append(line)
            if len(complaints) == 2:
                break
        return " ".join(complaints)

    @cached_property
    def _named(self) -> set[str]:
        """The words that the error points at."""
        if self._complaint:
            return _parts(self._complaint)
        is_terse = self._output.strip().count("\n") < 3
        if is_terse:
            return _parts(self._output)
        return set()

    @property
    def _was_refused(self) -> bool:
        """The command could not do its work, as opposed to doing it and reporting bad news."""
        return self._failure in _ENVIRONMENT or bool(self._complaint)

    def _is_put_right_for_windows(self, command: str) -> bool:
        """The same commands, started in a way that PowerShell allows."""
        if self._failure == "syntax error" and "'&&'" in self._output:  # before version 7
            return "&&" not in command and _steps(command) == self._steps
        if self._failure not in ("permission denied", "command not found") or len(self._steps) != 1:
            return False
        worked = commands(bare(command))  # such as `npm.cmd` or `cmd /c npm`, and then `npm`
        if len(worked) < 2 or not all(is_of_windows(words[0]) for words in worked[:-1]):
            return False
        return [worked[-1]] == commands(bare(self._command))

    def _lacked_set_up(self, steps: list[Step], added: list[Step]) -> bool:
        """Whether the same steps worked after a `cd`, a `source` or the like."""
        if not added or steps[0] not in added:
            return False
        if not all(map(_sets_up, added)):
            return False
        if all(step[0] in _LOOKING_AROUND for step in self._steps):
            return False
        return self._was_refused

    def _found_nothing(self, step: Step) -> bool:
        """A search says so by its exit code, and is no mistake."""
        return step[0] in _LOOKING_AROUND and self._failure == "exit code" and not self._complaint

    def _is_mended(self, old: Step, new: Step) -> bool:
        words_gone = len(set(old).difference(new))
        if words_gone > max(2, len(old) // 2):
            return False
        if not _ASKING_FOR_HELP.intersection(new).issubset(old):
            return False
        if _unquoted(old) == _unquoted(new):
            return self._was_badly_quoted(old, new)
        most_removed = max(1, len(old) / 2)
        if words_gone > most_removed:
            return False  # known without the cost of lining the words up
        changes = _changes(old, new)
        words_removed = sum(len(change.removed) for change in changes)
        if len(changes) > _MOST_CHANGES or words_removed > most_removed:
            return False
        program_at = _program_position(old)
        first = changes[0]
        if first.at <= program_at and not (first.removed and first.added):
            return self._wrapper_explains(changes)
        if not words_removed:
            return any(self._asks_for(change.added[0]) for change in changes)
        if program_at < first.at <= program_at + 2 and _replaces_a_subcommand(first):
            return len(changes) == 1 and self._is_a_named_slip(first)
        is_looking = old[program_at] in _LOOKING_AROUND
        for change in changes:
            if self._explains(change, at_program=change.at == program_at, is_looking=is_looking):
                return True
        return False

    def _was_badly_quoted(self, old: Step, new: Step) -> bool:
        if self._failure == "syntax error":
            return True
        requoted = [word for word in old if word not in new]
        return not self._named.isdisjoint(_parts(_unquoted(requoted)))

    def _wrapper_explains(self, changes: list[_Change]) -> bool:
        """The first change puts a wrapper or a variable before the program, or takes one away."""
        first, *others = changes
        if first.removed and self._failure not in ("exit code", "command not found"):
            return False  # a wrapper is to blame only if it is missing or refuses the command
        if any(change.removed for change in others):
            return False
        wrapper = first.removed or first.added
        if len(wrapper) > _MOST_WRAPPER_WORDS or wrapper[0] in _LOOKING_AROUND:
            return False
        return self._was_refused

    def _explains(self, change: _Change, *, at_program: bool, is_looking: bool) -> bool:
        """Whether the error accounts for a change."""
        if not change.removed:
            return False
        old_word = _unquoted(change.removed[:1])
        new_word = _unquoted(change.added[-1:])
        is_one_word = len(change.removed) == 1
        old_path = change.removed[0].strip("'\"")
        if (
            is_one_word
            and change.added
            and not at_program
            and re.fullmatch(_WINDOWS_PATH, old_path)
        ):
            is_named = old_path.removeprefix(".\\") in self._complaint.replace("\\\\", "\\")
            return is_named and is_path_fix(old_path, change.added[-1].strip("'\""))
        replaces_a_path = "/" in old_word + new_word and not old_word.startswith("-")
        if change.added and replaces_a_path:
            return is_one_word and old_word in self._complaint and is_path_fix(old_word, new_word)
        if at_program:
            is_suggested = not is_looking and new_word in _parts(self._output)
            return is_suggested or self._was_missing(old_word, change)
        flags = [word for word in change.removed if word.startswith("-")]
        if flags:
            return self._is_named(flags, change.added)
        if is_looking or not is_one_word:
            return False
        if not change.added:  # an argument that the program refused, not one that is missing
            return old_word in self._output and self._failure != "file not found"
        return self._is_a_named_slip(change)

    def _was_missing(self, program: str, change: _Change) -> bool:
        if self._failure not in _MISSING_TOOL or program not in self._output:
            return False
        # With no arguments in common, only a like name shows that the task is the same.
        return len(self._words) > 1 or _is_slight(change)

    def _asks_for(self, flag: str) -> bool:
        if not flag.startswith("-"):
            return False
        name = re.escape(flag.partition("=")[0])
        return re.search(rf"(?<![\w-]){name}(?![\w-])", self._output) is not None

    def _is_a_named_slip(self, change: _Change) -> bool:
        return self._is_named(change.removed, change.added) and _is_slight(change)

    def _is_named(self, removed: list[str], added: list[str]) -> bool:
        gone = _parts(" ".join(removed)) - _parts(" ".join(added))
        if gone & self._named:
            return True
        if len(removed[0]) != 2:
            return False
        letter = re.escape(removed[0][1])  # as in "invalid option -- 'x'"
        return re.search(rf"-[- ']{{0,3}}{letter}\b", self._complaint) is not None


@lru_cache(maxsize=32)
def _steps(command: str) -> list[Step]:
    return written_steps(bare(command))


def _sets_up(step: Step) -> bool:
    return step[0] in _SET_UP or re.match(_SETS_UP_POWERSHELL, " ".join(step)) is not None


def _joined(steps: list[Step]) -> str:
    return " && ".join(" ".join(step) for step in steps)


def _changes(old: Step, new: Step) -> list[_Change]:
    changes = []
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            changes.append(_Change(start, old[start:end], new[new_start:new_end]))
    return changes


def _program_position(step: Step) -> int:
    """After any variables that are set for it."""
    for position, word in enumerate(step):
        if "=" not in word and word != "env":
            return position
    return 0


def _replaces_a_subcommand(change: _Change) -> bool:
    if not (change.removed and change.added):
        return False
    return re.fullmatch(r"[a-z][a-z:-]*", change.removed[0]) is not None


def _is_slight(change: _Change) -> bool:
    return SequenceMatcher(None, " ".join(change.removed), " ".join(change.added)).ratio() >= 0.7


def _unquoted(words: list[str]) -> str:
    return " ".join(words).replace('"', "").replace("'", "").replace("\\", "")


def _folder_and_name(path: str) -> tuple[str, str]:
    folder, _, name = path.replace("\\", "/").rpartition("/")
    return folder, name


def _parts(text: str) -> set[str]:
    return {part.strip("-.") for part in re.findall(r"[\w.-]{2,}", text)}
