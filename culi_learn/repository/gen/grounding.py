"""Check what the model wrote against the facts: every command and path in it must be there."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from culi_learn.language.stance import is_near_duplicate
from culi_learn.redaction.redact import MARKER
from culi_learn.repository.gen.facts import Facts
from culi_learn.repository.gen.scripts import TOOLS

MAX_CHARS = 300

_SPAN = re.compile(r"`([^`]+)`")
_PROGRAMS = TOOLS | {"bash", "sh", "curl", "wget", "rm", "sudo", "git"}
_ALSO_WORDS = frozenset("black bundle go just make mix node python swift git docker".split())
_BARE_PATH = re.compile(r"[\w.*~-]*/[\w.*/-]*|[\w*-]{2,}\.[a-z]{1,5}\b")
_PROSE_WITH_A_SLASH = re.compile(r"and/or|[A-Z]+/[A-Z]+|[A-Z]\w+\.js|/")
# "Use `pnpm`, not `npm`" has to name what the repository does not use.
_REFUSED = re.compile(
    r"(?i)\b(?:not|never|instead of|rather than)(?: use| run)? "
    r"(?:`?(?:npm|yarn|pnpm|bun|pip|poetry|pipenv|uv)(?: install)?\b`?(?:,? or |, |/)?)+"
)
_MESSAGE_SHAPE = re.compile(r"([\w<>-]+)(?:\([\w<>./-]+\))?!?:(?: [\w<>. …-]*)?")
_MESSAGE_WORDS = ("type", "area", "prefix", "scope", "module", "package", "component")


class Grounds:
    def __init__(self, facts: Facts) -> None:
        data = facts.data
        self._prior = [line.lstrip("-*# ") for line in facts.prior]
        folders = {p[:at] for p in facts.paths for at, c in enumerate(p) if c == "/"}
        self._paths = facts.paths | folders
        self._names = {posixpath.basename(path) for path in self._paths}
        rows = data.get("commands", ())
        steps = (step for row in rows for step in re.split(r"; | && ", row.get("runs", "")))
        quoted = (span for line in facts.prior for span in _SPAN.findall(line))
        commands = [*(row["command"] for row in rows), *steps, *quoted]
        self._commands = {_spelling(command) for command in commands if command}
        # Commit subjects are left out: anyone who ever contributed could write them.
        named = [fact for name, fact in data.items() if name not in ("commit_messages", "branch")]
        self._words = {word for text in _texts(named) for word in re.findall(r"[^\s;`()]+", text)}
        self._words |= {row.get("requires", "") for row in data.get("dependencies", ())}
        messages = data.get("commit_messages", {})
        self._prefixes = {*messages.get("prefixes", ()), *_MESSAGE_WORDS} if messages else set()
        self._words |= {*messages.get("prefixes", ()), *messages.get("scopes", ())}
        self._words.add(data.get("branch", {}).get("name", ""))
        if messages.get("percent", {}).get("signed_off"):
            self._commands |= {"git commit -s", "Signed-off-by", "Signed-off-by:"}

    def objection(self, text: str, said_before: Iterable[str] = ()) -> str:
        """Why a line cannot be kept, or ""."""
        if not 0 < len(text) <= MAX_CHARS or text.count("`") % 2 or MARKER in text:
            return "it is not one short, whole line"
        if any(is_near_duplicate(text, line) for line in (*self._prior, *said_before)):
            return "it is said already"
        unknown = next(self._unknown(_REFUSED.sub("", text)), "")
        return unknown and f"the facts do not bear out `{unknown}`"

    def _unknown(self, text: str) -> Iterator[str]:
        yield from (span for span in _SPAN.findall(text) if not self._holds(span.strip()))
        prose = _SPAN.sub("…", text)
        yield from re.findall(r"\w+://\S+|www\.\S+", prose)
        for word in _BARE_PATH.findall(prose):
            if not _PROSE_WITH_A_SLASH.fullmatch(word) and not self._holds(word.rstrip(".")):
                yield word
        yield from self._unknown_bare_commands(prose)

    def _unknown_bare_commands(self, prose: str) -> Iterator[str]:
        """A command without backticks has no clear end, so a known one must start there."""
        words = [word.strip(".,;:()'\"") for word in prose.split()]
        for at, word in enumerate(words):
            is_run = at > 0 and words[at - 1].lower() in ("run", "execute", "running")
            if word in _PROGRAMS and (is_run or word not in _ALSO_WORDS):
                rest = words[at:]
                starts = (_spelling(" ".join(rest[:n])) for n in range(1, len(rest) + 1))
                is_command = is_run or rest[1:2] in (["run"], ["exec"], ["test"])
                is_known = not is_command and word in self._words
                if not is_known and self._commands.isdisjoint(starts):
                    yield " ".join(rest[:3])

    def _holds(self, span: str) -> bool:
        if span in self._words or self._is_path(span) or self._is_command(span):
            return True
        shape = _MESSAGE_SHAPE.fullmatch(span)
        return shape is not None and shape[1].strip("<>") in self._prefixes

    def _is_path(self, span: str) -> bool:
        path = re.sub(r"<[\w -]+>", "*", span.removeprefix("./").rstrip("/"))
        if "*" not in path:
            return path in self._paths or path in self._names
        pattern = re.sub(r"\*+/?(?<=\*\*/)|\*+", "*", path)
        return " " not in path and any(
            fnmatchcase(known, pattern) for known in (self._paths if "/" in path else self._names)
        )

    def _is_command(self, span: str) -> bool:
        """A known command, perhaps in a folder of the repository or given some of its paths."""
        first, joined, rest = span.partition(" && ")
        if joined:
            moves = first.startswith("cd ") and self._is_path(first[3:])
            return (moves or self._is_command(first)) and self._is_command(rest)
        command, _, last = span.rpartition(" ")
        if _spelling(span) in self._commands:
            return True
        # To a task runner, a further word is another task.
        takes_paths = command not in ("", "make", "just") and re.search(r"[/.<]", last)
        return bool(takes_paths) and self._is_path(last) and self._is_command(command)


def _spelling(command: str) -> str:
    """`pnpm lint` is `pnpm run lint`. For npm that is true only of `test` and `start`."""
    command = " ".join(command.split())
    return re.sub(r"^(pnpm|yarn) run |^(npm) run (?=(?:test|start)$)", r"\1\2 ", command)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
