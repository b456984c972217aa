"""Which instruction files each host loads by itself, and how much of each."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from culi_learn.documents import markdown, marked_block
from culi_learn.hosts.folders import config_folder
from culi_learn.hosts.instructions import CODEX_MAX_BYTES, context_file, memory_file
from culi_learn.system.errors import UsageError
from culi_learn.system.place import locate

_MEMORY_MAX_LINES, _MEMORY_MAX_BYTES = 200, 25_000
_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")


def loaded(host: str, folder: str) -> dict[Path, str]:
    """The text that a session gets from each file of a folder, or ('') of the user's profile."""
    texts = {}
    for file in _files(host, folder):
        with suppress(UsageError, ValueError, OSError):
            data = marked_block.load(file).old or b""
            if file.name == "MEMORY.md":
                data = _cut(b"".join(data.splitlines(True)[:_MEMORY_MAX_LINES]), _MEMORY_MAX_BYTES)
            elif host == "codex" and folder:
                data = _cut(data, CODEX_MAX_BYTES)
            fields, body = markdown.split(marked_block.decoded(file, data))
            if body and "paths" not in fields:  # such a rule loads only with a matching file
                texts[file] = body
    return texts


def _cut(data: bytes, limit: int) -> bytes:
    return data if len(data) <= limit else data[:limit].rpartition(b"\n")[0]


def _files(host: str, folder: str) -> Iterator[Path]:
    top = Path(folder or config_folder(host))
    if host == "claude":
        own = [top / name for name in (_CLAUDE_FILES if folder else _CLAUDE_FILES[:1])]
        yield from sorted(top.glob(".claude/rules/**/*.md" if folder else "rules/**/*.md"))
        if folder:
            yield memory_file(locate(folder).root)
    else:
        own = [context_file(top, host)]
    yield from own
    hiding = [*own, *(parent / "CLAUDE.md" for parent in top.parents)]
    by_default = host == "claude" and folder and not any(file.exists() for file in hiding)
    if by_default or (host != "codex" and _imports_agents(own[0])):
        yield top / "AGENTS.md"


def _imports_agents(file: Path) -> bool:
    with suppress(UsageError, OSError):
        text = marked_block.load(file).text.lstrip("\ufeff")
        return re.search(r"(?<!\S)@(?:\./)?AGENTS\.md(?!\S)", text) is not None
    return False
