"""Find the cards in a file or a folder that the user imports."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from culi_learn.documents import markdown, marked_block
from culi_learn.hosts import instructions
from culi_learn.share import card_file
from culi_learn.share.card_file import Entry
from culi_learn.system.errors import UsageError

MAX_ENTRIES = 2000
_SKIPPED_FOLDERS = frozenset((".git", ".venv", "node_modules", "vendor", "worktrees"))
_NO_RULE = re.compile(r"\[[ xX]\] .*|\[[^]]*\]\([^)]*\)|@\S+")  # a task, a link, an import


class Skipped(NamedTuple):
    where: str
    why: str


@dataclass
class Found:
    entries: list[tuple[str, Entry]] = field(default_factory=list)  # with where each stands
    skipped: list[Skipped] = field(default_factory=list)


def find(path: Path, *, everywhere: bool) -> Found:
    if not path.exists():
        raise UsageError(f"{path} does not exist. Give an instruction file, a card or a folder.")
    found = Found()
    for file in _markdown_files(path):
        was_named = file == path
        try:
            fields, body = markdown.split(marked_block.load(file).text)
            if card_file.is_card(fields):
                found.entries.append((str(file), card_file.parse(fields, body)))
            elif was_named or _holds_instructions(file):  # a folder's README does not
                _add_bullets(found, file, fields, body, everywhere=everywhere)
        except (UsageError, ValueError, OSError) as error:
            why = str(error).replace(str(file), "it").rstrip(".")
            if was_named:
                raise UsageError(f"{file} cannot be imported: {why}.") from None
            found.skipped.append(Skipped(str(file), why))
        if len(found.entries) > MAX_ENTRIES:
            raise UsageError(f"{path} holds over {MAX_ENTRIES:,} cards. Import it in parts.")
    if not found.entries and not found.skipped:
        raise UsageError(
            f"{path} holds no card files and no bullets. Start each rule's line with `- `."
        )
    return found


def _markdown_files(path: Path) -> Iterator[Path]:
    """A file that was named counts, whatever its ending."""
    if not path.is_dir():
        yield path
        return
    for folder, below, names in os.walk(path):
        below[:] = sorted(set(below) - _SKIPPED_FOLDERS)
        for name in sorted(names):
            if name.lower().endswith(".md"):
                yield Path(folder, name)


def _holds_instructions(file: Path) -> bool:
    two_folders_above = Path(os.path.abspath(file)).parts[-3:-1]
    return "rules" in two_folders_above or instructions.is_instruction_name(file.name)


def _add_bullets(
    found: Found, file: Path, fields: dict[str, Any], body: str, *, everywhere: bool
) -> None:
    scope = "project"
    if everywhere or instructions.is_in_a_profile(Path(os.path.abspath(file))):
        scope = "global"
    condition = ""
    paths = card_file.text_list(fields, "paths")
    if paths:
        condition = f"In {', '.join(paths)}: "
    for bullet in markdown.bullets(body):
        where = f"{os.path.relpath(file)}:{bullet.line}"
        if _NO_RULE.fullmatch(bullet.text):
            found.skipped.append(Skipped(where, "it is a task, a link or an import"))
        else:
            found.entries.append((where, Entry(condition + bullet.text, (scope,))))
        if len(found.entries) > MAX_ENTRIES:
            return
