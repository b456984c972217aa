"""Find the cards in a file or a folder that the user imports."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from culi_learn.documents import markdown, marked_block
from culi_learn.hosts.folders import HOST_NAMES, config_folder
from culi_learn.share import card_file
from culi_learn.share.card_file import Entry
from culi_learn.system.errors import UsageError

MAX_ENTRIES = 2000
_INSTRUCTIONS = re.compile(r"(?i)(?:claude|agents|gemini|memory)(?:\.local|\.override)?\.md")
_NO_RULE = re.compile(r"\[[ xX]\] .*|\[[^]]*\]\([^)]*\)|@\S+")  # a task, a link, an import


@dataclass
class Found:
    entries: list[tuple[str, Entry]] = field(default_factory=list)  # with where each stands
    skipped: list[tuple[str, str]] = field(default_factory=list)  # where, and why


def find(path: Path, *, everywhere: bool) -> Found:
    if not path.exists():
        raise UsageError(f"{path} does not exist. Give an instruction file, a card or a folder.")
    found = Found()
    for file in _markdown_files(path) if path.is_dir() else [path]:
        try:
            _read(file, found, everywhere, named=file == path)
        except (UsageError, ValueError, OSError) as error:
            why = str(error).replace(str(file), "it").rstrip(".")
            if file == path:
                raise UsageError(f"{file} cannot be imported: {why}.") from None
            found.skipped.append((str(file), why))
        if len(found.entries) > MAX_ENTRIES:
            raise UsageError(f"{path} holds over {MAX_ENTRIES:,} cards. Import it in parts.")
    if not (found.entries or found.skipped):
        raise UsageError(
            f"{path} holds no card files and no bullets. Start each rule's line with `- `."
        )
    return found


def _markdown_files(top: Path) -> Iterator[Path]:
    for folder, below, names in os.walk(top):
        below[:] = sorted(set(below) - {".git", ".venv", "node_modules", "vendor", "worktrees"})
        yield from (Path(folder, name) for name in sorted(names) if name.lower().endswith(".md"))


def _read(file: Path, found: Found, everywhere: bool, *, named: bool) -> None:
    fields, body = markdown.split(marked_block.load(file).text)
    if card_file.is_card(fields):
        found.entries.append((str(file), card_file.parse(fields, body)))
        return
    file = Path(os.path.abspath(file))
    if not (named or _INSTRUCTIONS.fullmatch(file.name) or "rules" in file.parts[-3:-1]):
        return  # such as a folder's README
    profiles = [Path(config_folder(host)) for host in HOST_NAMES]
    personal = any(file.parent in (profile, profile / "rules") for profile in profiles)
    scope = "global" if everywhere or personal else "project"
    paths = ", ".join(card_file.text_list(fields, "paths"))
    for bullet in markdown.bullets(body):
        where = f"{os.path.relpath(file)}:{bullet.line}"
        if _NO_RULE.fullmatch(bullet.text):
            found.skipped.append((where, "it is a task, a link or an import"))
        else:
            text = f"In {paths}: {bullet.text}" if paths else bullet.text
            found.entries.append((where, Entry(text, (scope,))))
        if len(found.entries) > MAX_ENTRIES:
            return
