"""Check what the model wrote against the facts: every command and path in it must be there."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from culi_learn.language import developer_tools
from culi_learn.language.commit_messages import PREFIX_PLACEHOLDERS
from culi_learn.language.stance import is_near_duplicate
from culi_learn.redaction.redact import MARKER
from culi_learn.repository.gen.facts import Facts
from culi_learn.repository.gen.history import folders_of
from culi_learn.system import shell

MAX_CHARS = 300

_SPAN = re.compile(r"`([^`]+)`")
_WORD = re.compile(r"[^\s;`()]+")
_ADDRESS = re.compile(r"\w+://\S+|www\.\S+")
_BARE_PATH = re.compile(r"[\w.*~-]*/[\w.*/-]*|[\w*-]{2,}\.[a-z]{1,5}\b")
_PROSE_WITH_A_SLASH = re.compile(r"and/or|[A-Z]+/[A-Z]+|[A-Z]\w+\.js|/")
_PLACEHOLDER = re.compile(r"<[\w -]+>")
_STARS = re.compile(r"\*+/?(?<=\*\*/)|\*+")  # to fnmatch, one star already spans folders
# "Use `pnpm`, not `npm`" has to name what the repository does not use.
_REFUSED_MANAGERS = re.compile(
    r"(?i)\b(?:not|never|instead of|rather than)(?: use| run)? "
    rf"(?:`?(?:{'|'.join(developer_tools.PACKAGE_MANAGERS)})(?: install)?\b`?(?:,? or |, |/)?)+"
)
# `pnpm lint` is `pnpm run lint`. For npm that is true only of `test` and `start`.
_OPTIONAL_RUN = re.compile(r"^(pnpm|yarn) run |^(npm) run (?=(?:test|start)$)")
_MESSAGE_SHAPE = re.compile(r"(?P<prefix>[\w<>-]+)(?:\([\w<>./-]+\))?!?:(?: [\w<>. …-]*)?")
_SIGNING_OFF = ("git commit -s", "Signed-off-by", "Signed-off-by:")


class Grounds:
    def __init__(self, facts: Facts) -> None:
        self._instructions = [line.lstrip("-*# ") for line in facts.instructions]
        self._paths = _files_and_folders(facts)
        self._names = set(map(posixpath.basename, self._paths))
        self._commands = _known_commands(facts)
        self._words = _known_words(facts)
        self._message_prefixes = _message_prefixes(facts)

    def objection(self, text: str, said_before: Iterable[str] = ()) -> str:
        """Why a line cannot be kept, or ""."""
        has_open_span = text.count("`") % 2 == 1
        if not text or len(text) > MAX_CHARS or has_open_span or MARKER in text:
            return "it is not one short, whole line"
        for line in (*self._instructions, *said_before):
            if is_near_duplicate(text, line):
                return "it is said already"
        unknown = next(self._unknown(_REFUSED_MANAGERS.sub("", text)), "")
        if unknown:
            return f"the facts do not bear out `{unknown}`"
        return ""

    def _unknown(self, text: str) -> Iterator[str]:
        for span in _SPAN.findall(text):
            if not self._is_known(span.strip()):
                yield span
        prose = _SPAN.sub("…", text)
        yield from _ADDRESS.findall(prose)
        for word in _BARE_PATH.findall(prose):
            if not _PROSE_WITH_A_SLASH.fullmatch(word) and not self._is_known(word.rstrip(".")):
                yield word
        yield from self._unknown_bare_commands(prose)

    def _unknown_bare_commands(self, prose: str) -> Iterator[str]:
        words = [word.strip(".,;:()'\"") for word in prose.split()]
        for at, word in enumerate(words):
            if word not in developer_tools.PROGRAMS:
                continue
            follows_run = at > 0 and words[at - 1].lower() in developer_tools.RUN_VERBS
            if word in developer_tools.ALSO_WORDS and not follows_run:
                continue
            rest = words[at:]
            has_subcommand = len(rest) > 1 and rest[1] in developer_tools.SUBCOMMANDS
            is_only_named = not follows_run and not has_subcommand
            if is_only_named and word in self._words:
                continue
            if not self._starts_with_a_command(rest):
                yield " ".join(rest[:3])

    def _starts_with_a_command(self, words: list[str]) -> bool:
        """A command without backticks has no clear end, so any known one will do."""
        for length in range(1, len(words) + 1):
            if _spelling(words[:length]) in self._commands:
                return True
        return False

    def _is_known(self, span: str) -> bool:
        if span in self._words or self._is_path(span) or self._is_command_line(span):
            return True
        message = _MESSAGE_SHAPE.fullmatch(span)
        return message is not None and message["prefix"].strip("<>") in self._message_prefixes

    def _is_path(self, span: str) -> bool:
        path = _PLACEHOLDER.sub("*", span.removeprefix("./").rstrip("/"))
        if "*" not in path:
            return path in self._paths or path in self._names
        if " " in path:
            return False
        candidates = self._names
        if "/" in path:
            candidates = self._paths
        pattern = _STARS.sub("*", path)
        return any(fnmatchcase(known, pattern) for known in candidates)

    def _is_command_line(self, span: str) -> bool:
        """Known commands, perhaps after moving to a folder of the repository."""
        if _spelling(span.split()) in self._commands:
            return True
        steps = shell.written_steps(span)
        if not steps:
            return False
        for step in steps[:-1]:
            moves = step[0] == "cd" and self._is_path(" ".join(step[1:]))
            if not moves and not self._is_command(step):
                return False
        return self._is_command(steps[-1])

    def _is_command(self, step: shell.Step) -> bool:
        """A known command, perhaps given some of the repository's paths."""
        if _spelling(step) in self._commands:
            return True
        *command, last = step
        # To a task runner, a further word is another task.
        if not command or " ".join(command) in developer_tools.TASK_RUNNERS:
            return False
        looks_like_a_path = re.search(r"[/.<]", last) is not None
        return looks_like_a_path and self._is_path(last) and self._is_command(command)


def _files_and_folders(facts: Facts) -> set[str]:
    paths = set(facts.paths)
    for path in facts.paths:
        for folder in folders_of(path):
            paths.add(folder.removesuffix("/"))
    return paths


def _known_commands(facts: Facts) -> set[str]:
    lines = []
    steps = []
    for row in facts.data.get("commands", ()):
        lines.append(row["command"])
        steps += shell.written_steps(row.get("runs", ""))
    for instruction in facts.instructions:
        lines += _SPAN.findall(instruction)
    if facts.data.get("commit_messages", {}).get("percent", {}).get("signed_off"):
        lines += _SIGNING_OFF
    # These lines count only whole, since a later step may depend on an earlier one.
    whole = [line.split() for line in lines if line.strip()]
    return set(map(_spelling, whole + steps))


def _known_words(facts: Facts) -> set[str]:
    words = {facts.branch}
    for name, fact in facts.data.items():
        # Commit subjects are left out: anyone who ever contributed could write them.
        if name not in ("commit_messages", "branch"):
            for text in _texts(fact):
                words.update(_WORD.findall(text))
    for row in facts.data.get("dependencies", ()):
        words.add(row.get("requires", ""))
    messages = facts.data.get("commit_messages", {})
    words.update(messages.get("prefixes", ()))
    words.update(messages.get("scopes", ()))
    return words


def _message_prefixes(facts: Facts) -> frozenset[str]:
    messages = facts.data.get("commit_messages")
    if not messages:
        return frozenset()
    return PREFIX_PLACEHOLDERS.union(messages.get("prefixes", ()))


def _spelling(words: list[str]) -> str:
    """One way to write a command that has several."""
    command = " ".join(filter(None, words))
    return _OPTIONAL_RUN.sub(r"\1\2 ", command)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _texts(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)
