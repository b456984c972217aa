"""Which files hold an agent's rules, and to which folder and paths their rules belong."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from culi_learn.hosts import instructions
from culi_learn.share.fields import flag, glob_list, text_list
from culi_learn.store.triggers import PlacedBy, Triggers

_ENDINGS = (".md", ".mdc", ".markdown")
_GLOB_KEYS = ("paths", "globs", "applyTo")
_EVERY_FILE = ("*", "**", "**/*")


@dataclass(frozen=True)
class Reach:
    """What a file's front matter says of all its rules."""

    triggers: Triggers
    opening: str  # of each card's text
    former_opening: str  # that of an import from before cards had triggers

    @property
    def placed_by(self) -> PlacedBy:
        if self.triggers:
            return PlacedBy.PERSON
        return PlacedBy.NOBODY


def may_be_one(file: Path) -> bool:
    """Or a card file, as far as its name shows."""
    is_text_among_rules = file.suffix == ".txt" and _is_among_rules(file)
    return file.suffix.lower() in _ENDINGS or _is_dotfile_of_rules(file.name) or is_text_among_rules


def is_one(file: Path) -> bool:
    name = file.name.lower()
    if name.endswith((".mdc", ".instructions.md", "-instructions.md")):
        return True
    if _is_dotfile_of_rules(name) or instructions.is_instruction_name(name):
        return True
    return _is_among_rules(file)


def folder_of(file: Path, top: str) -> str:
    """From the project's top. It is "" for a file whose place says nothing, such as one in docs."""
    holder = Path(os.path.realpath(file.absolute().parent))
    if not holder.is_relative_to(top) or not is_one(file):
        return ""
    parts = holder.relative_to(top).parts
    for at, part in enumerate(parts):
        if part.startswith("."):  # an agent's own folder speaks for the one that holds it
            return "/".join(parts[:at])
    is_memory = file.name.lower() == "memory.md"
    speaks_for_its_folder = instructions.is_instruction_name(file.name) and not is_memory
    if speaks_for_its_folder or _is_dotfile_of_rules(file.name):
        return "/".join(parts)
    return ""


def reach(fields: dict[str, Any], folder: str) -> Reach:
    """Raises ValueError with the cause and the fix."""
    globs = [glob for key in _GLOB_KEYS for glob in glob_list(fields, key)]
    former_opening = _opening(text_list(fields, "paths"))
    wanted = [glob for glob in globs if not glob.startswith("!")]  # only the text can say "not"
    is_for_every_file = wanted == globs and any(glob in _EVERY_FILE for glob in globs)
    if flag(fields, "alwaysApply") or is_for_every_file:
        return Reach(Triggers(always=True), "", former_opening)
    paths = tuple(dict.fromkeys(_from_the_top(glob, folder) for glob in wanted))
    return Reach(Triggers(paths=paths), _opening(globs), former_opening)


def _opening(globs: list[str]) -> str:
    if not globs:
        return ""
    return f"In {', '.join(globs)}: "


def _from_the_top(glob: str, folder: str) -> str:
    if not folder or glob.startswith(folder + "/"):
        return glob
    if "/" not in glob.rstrip("/"):
        return glob  # a name, at any depth, which the card's scope keeps to its folder
    return f"{folder}/{glob.removeprefix('./').lstrip('/')}"


def _is_dotfile_of_rules(name: str) -> bool:
    return name.startswith(".") and name.endswith("rules")


def _is_among_rules(file: Path) -> bool:
    two_folders_above = Path(os.path.abspath(file)).parts[-3:-1]
    return any(name == "rules" or _is_dotfile_of_rules(name) for name in two_folders_above)
