"""Find the cards in a file or a folder that the user imports."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from culi_learn.documents import markdown, marked_block
from culi_learn.hosts import instructions
from culi_learn.share import card_file, rule_file
from culi_learn.share.card_file import Entry
from culi_learn.share.rule_file import Reach
from culi_learn.system.errors import UsageError
from culi_learn.system.paths import from_here

MAX_ENTRIES = 2000
_MOST_NAMED = 5
_SKIPPED_FOLDERS = frozenset((".git", ".venv", "node_modules", "vendor", "worktrees"))
_NO_RULE = re.compile(r"\[[ xX]\] .*|\[[^]]*\]\([^)]*\)|@\S+")  # a task, a link, an import


class Skipped(NamedTuple):
    where: str
    why: str


@dataclass
class Found:
    entries: list[tuple[str, Entry]] = field(default_factory=list)  # with where each stands
    skipped: list[Skipped] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)  # files that are not known to hold rules


def find(path: Path, top: str, *, everywhere: bool) -> Found:
    """`top` is the project's folder."""
    if not path.exists():
        raise UsageError(f"{path} does not exist. Give an instruction file, a card or a folder.")
    found = Found()
    for file in _text_files(path):
        was_named = file == path
        try:
            _read(found, file, top, was_named=was_named, everywhere=everywhere)
        except (UsageError, ValueError, OSError) as error:
            why = str(error).replace(str(file), "it").rstrip(".")
            if was_named:
                raise UsageError(f"{file} cannot be imported: {why}.") from None
            found.skipped.append(Skipped(str(file), why))
        if len(found.entries) > MAX_ENTRIES:
            raise UsageError(f"{path} holds over {MAX_ENTRIES:,} cards. Import it in parts.")
    if not found.entries and not found.skipped:
        raise UsageError(_why_nothing(path, found.passed_over))
    return found


def _why_nothing(path: Path, passed_over: list[str]) -> str:
    if not passed_over:
        return f"{path} holds no card files and no bullets. Start each rule's line with `- `."
    return (
        f"{path} holds no card files and no instruction files. To take the bullets of another "
        f"file, name it: {', '.join(passed_over[:_MOST_NAMED])}"
    )


def _text_files(path: Path) -> Iterator[Path]:
    """A file that was named counts, whatever its ending."""
    if not path.is_dir():
        yield path
        return
    for folder, below, names in os.walk(path):
        below[:] = sorted(set(below) - _SKIPPED_FOLDERS)
        for name in sorted(names):
            if rule_file.may_be_one(Path(folder, name)):
                yield Path(folder, name)


def _read(found: Found, file: Path, top: str, *, was_named: bool, everywhere: bool) -> None:
    fields, body = markdown.split(marked_block.load(file).text)
    if card_file.is_card(fields):
        found.entries.append((str(file), card_file.parse(fields, body)))
        return
    if not (was_named or rule_file.is_one(file)):  # a folder's README is none
        found.passed_over.append(str(file))
        return
    if everywhere or instructions.is_in_a_profile(Path(os.path.abspath(file))):
        _add_rules(found, file, body, "global", rule_file.reach(fields, ""), top)
        return
    folder = rule_file.folder_of(file, top)
    scope = "project"
    if folder:
        scope = f"dir:{folder}"
    _add_rules(found, file, body, scope, rule_file.reach(fields, folder), top)


def _add_rules(found: Found, file: Path, body: str, scope: str, reach: Reach, top: str) -> None:
    rules = list(markdown.bullets(body))
    if not rules and reach.triggers:
        rules = markdown.lone_paragraph(body)  # such a file is often one rule
    if not rules:
        raise ValueError("it has no bullets. Start each rule's line with `- `")
    for rule in rules:
        where = f"{from_here(str(file))}:{rule.line}"
        if _NO_RULE.fullmatch(rule.short_text):
            found.skipped.append(Skipped(where, "it is a task, a link or an import"))
            continue
        entry = Entry(
            reach.opening + rule.text_in(os.path.basename(top)),
            (scope,),
            triggers=reach.triggers,
            placed_by=reach.placed_by,
            former_text=reach.former_opening + rule.short_text,
        )
        found.entries.append((where, entry))
        if len(found.entries) > MAX_ENTRIES:
            return
