"""The lines of a project's instruction files that a card contradicts."""

from pathlib import Path
from typing import NamedTuple

from culi_learn.hosts.instructions import lines_by_file
from culi_learn.language.stance import contradicts
from culi_learn.language.words import sentences
from culi_learn.redaction.redact import redact
from culi_learn.store.card import Card
from culi_learn.system.place import locate
from culi_learn.system.text import one_line


class ContraryLine(NamedTuple):
    file: str  # from the checkout's top
    text: str


def contrary_lines(card: Card, folder: str) -> list[ContraryLine]:
    if card.status != "active":  # until it is approved, the file is right
        return []
    found = []
    for file, lines in lines_by_file(_top_of(folder)).items():
        for line in lines:
            # A line may hold several rules.
            if any(contradicts(card.text, rule) for rule in (line, *sentences(line))):
                found.append(ContraryLine(one_line(file), one_line(redact(line))))
    return found


def _top_of(folder: str) -> str:
    """A worktree has instruction files of its own."""
    for above in (Path(folder), *Path(folder).parents):
        if (above / ".git").exists():
            return str(above)
    return locate(folder).root
