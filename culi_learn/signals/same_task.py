"""Decide whether a call that worked is the fix for one that failed.

Most calls that follow a failure are not, so a pair needs a positive reason: the same command with
a wrapper added or removed, or a small change that the error message itself accounts for.
"""

import re
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import islice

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
)
_LOOKING_AROUND = frozenset(
    "ls cat head tail find grep rg sed wc which type echo test stat file tree nl pwd cd sleep "
    "command printf [ diff ps lsof pgrep pkill kill".split()
)
_SET_UP = ("cd", "source", ".", "export", "nvm", "conda", "pushd")
_TRAILER = r"\s*(?:2>&1|2>\s*/dev/null|\|\s*(?:head|tail)(?:\s+-?\w+){0,2}\s*(?=$|&&|;))"
_TOKEN = r"""(?:[^\s"';]|"[^"]*"|'[^']*')+|;"""

Step = list[str]


@lru_cache(maxsize=32)
def bare(command: str) -> str:
    """A command without the redirections and paging that change nothing about it."""
    return re.sub(_TRAILER, "", command).strip() if ">" in command or "|" in command else command


def is_path_fix(failed: str, worked: str) -> bool:
    """The same file name in another folder, or the same stem with another extension."""
    (folder, name), (other_folder, other_name) = _split(failed), _split(worked)
    if name == other_name:
        common = re.match(r"(?i)(?:readme|index|__init__|main|skill|package|mod)\.", name)
        return folder != other_folder and (not common or worked.endswith("/" + failed))
    return folder == other_folder and name.rpartition(".")[0] == other_name.rpartition(".")[0] != ""


class FailedCommand:
    def __init__(self, command: str, failure: str, output: str) -> None:
        self._failure, self._output = failure, output
        self._steps = _steps(command)
        self._words = set(command.split())
        self._code_failed = failure not in _MISSING_TOOL and re.search(_CODE_FAILED, output)

    @cached_property
    def _complaint(self) -> str:
        """Only the first complaints: the usage text that often follows names every word."""
        lines = self._output.split("\n")
        return " ".join(islice((line for line in lines if re.search(_COMPLAINT, line.lower())), 2))

    @cached_property
    def _named(self) -> set[str]:
        is_terse = self._output.strip().count("\n") < 3
        return set(_parts(self._complaint or self._output * is_terse))

    def fixed_by(self, command: str, edited: bool) -> tuple[str, str] | None:
        """The step that failed and the one that worked. `edited`: files changed in between."""
        if self._code_failed or (edited and self._failure != "command not found"):
            return None
        if not self._words.intersection(command.split()) and len(self._words) > 1:
            return None
        steps = _steps(command)
        added = [step for step in steps if step not in self._steps]
        if all(step in steps for step in self._steps):
            prepared = added and all(step[0] in _SET_UP for step in added) and steps[0] in added
            matters = any(step[0] not in _LOOKING_AROUND for step in self._steps)
            if prepared and matters and (self._complaint or self._failure in _ENVIRONMENT):
                return _joined(self._steps), _joined(steps)
            return None
        if steps == self._steps[1:] and self._steps[0][0] in (*_SET_UP, "sleep"):
            refused = (
                self._steps[0][-1] in self._named
            )  # say, a `cd` into where the shell already is
            return (_joined(self._steps), _joined(steps)) if refused else None
        for old in (step for step in self._steps if step not in steps):
            for new in added:
                if self._is_mended(old, new):
                    return _joined([old]), _joined([new])
        return None

    def _is_mended(self, old: Step, new: Step) -> bool:
        if old[0] in _LOOKING_AROUND and not self._complaint and self._failure == "exit code":
            return False  # a search that found nothing
        if len(set(old) - set(new)) > max(2, len(old) // 2) or {
            "--help",
            "-h",
            "--version",
            "help",
        } & (set(new) - set(old)):
            return False
        if _unquoted(old) == _unquoted(new):
            requoted = _unquoted([token for token in old if token not in new])
            return self._failure == "syntax error" or bool(self._named & set(_parts(requoted)))
        changes = [
            (start, old[start:end], new[new_start:new_end])
            for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes()
            if tag != "equal"
        ]
        removed = sum(len(gone) for _, gone, _ in changes)
        if len(changes) > 2 or (removed > len(old) / 2 and len(old) > 1):
            return False
        program = next((i for i, token in enumerate(old) if "=" not in token and token != "env"), 0)
        start, gone, come = changes[0]
        if start <= program and not (gone and come):  # a wrapper, or a variable
            at_fault = self._complaint or self._failure in _ENVIRONMENT
            if gone and self._failure not in ("exit code", "command not found"):
                return False  # a wrapper is to blame only if it is missing or refuses the command
            rest_is_kept = all(not more for _, more, _ in changes[1:])
            wrapper = gone or come
            plain = len(wrapper) <= 4 and wrapper[0] not in _LOOKING_AROUND
            return bool(at_fault) and rest_is_kept and plain
        if not removed:
            return any(self._asks_for(come[0]) for _, _, come in changes)
        if start > program and _is_word(gone[:1]) and start <= program + 2 and come:
            return len(changes) == 1 and self._is_named(gone, come) and _alike(gone, come)
        looking = old[program] in _LOOKING_AROUND
        return any(
            self._explains(*change, at_program=change[0] == program, looking=looking)
            for change in changes
        )

    def _asks_for(self, flag: str) -> bool:
        pattern = rf"(?<![\w-]){re.escape(flag.partition('=')[0])}(?![\w-])"
        return flag.startswith("-") and re.search(pattern, self._output) is not None

    def _is_named(self, gone: Step, come: Step) -> bool:
        dropped = set(_parts(" ".join(gone))) - set(_parts(" ".join(come)))
        short_flag = len(gone[0]) == 2 and re.search(
            rf"-[- ']{{0,3}}{re.escape(gone[0][1])}\b", self._complaint
        )
        return bool(dropped & self._named or short_flag)

    def _explains(self, _: int, gone: Step, come: Step, *, at_program: bool, looking: bool) -> bool:
        if not gone:
            return False
        first, replacement = _unquoted(gone[:1]), _unquoted(come[-1:])
        if "/" in first + replacement and not first.startswith("-") and come:
            return len(gone) == 1 and first in self._complaint and is_path_fix(first, replacement)
        if at_program:
            missing = self._failure in _MISSING_TOOL and first in self._output
            missing = missing and (len(self._words) > 1 or _alike(gone, come))
            return missing or (not looking and replacement in _parts(self._output))
        if any(token.startswith("-") for token in gone):
            return self._is_named([t for t in gone if t.startswith("-")], come)
        if looking or len(gone) > 1:
            return False
        if not come:  # an argument that the program refused, rather than one that is missing
            return first in self._output and self._failure != "file not found"
        return self._is_named(gone, come) and _alike(gone, come)


@lru_cache(maxsize=32)
def _steps(command: str) -> list[Step]:
    steps: list[Step] = [[]]
    for token in re.findall(_TOKEN, bare(command)):
        if token in ("&&", ";"):
            steps.append([])
        else:
            # The brackets of a subshell belong to no step.
            steps[-1].append(token if "(" in token and ")" in token else token.strip("()"))
    return [step for step in steps if step]


def _joined(steps: list[Step]) -> str:
    return " && ".join(map(" ".join, steps))


def _unquoted(tokens: Step) -> str:
    return re.sub(r"""["'\\]""", "", " ".join(tokens))


def _is_word(tokens: Step) -> bool:
    return bool(tokens) and re.fullmatch(r"[a-z][a-z:-]*", tokens[0]) is not None


def _alike(gone: Step, come: Step) -> bool:
    return SequenceMatcher(None, " ".join(gone), " ".join(come)).ratio() >= 0.7


def _split(path: str) -> tuple[str, str]:
    folder, _, name = path.replace("\\", "/").rpartition("/")
    return folder, name


def _parts(text: str) -> list[str]:
    return [part.strip("-.") for part in re.findall(r"[\w.-]{2,}", text)]
