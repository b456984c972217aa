"""Export cards to a folder, one file each."""

from dataclasses import replace
from pathlib import Path

from culi_learn.documents import markdown, marked_block
from culi_learn.language.words import words
from culi_learn.privacy.checkout import Checkout
from culi_learn.share import card_file, in_files
from culi_learn.share.plan import Plan, exportable
from culi_learn.store.database import Database
from culi_learn.system.digest import digest
from culi_learn.system.errors import UsageError

_MAX_SLUG_CHARS = 48


def plan(db: Database, checkout: Checkout, folder: Path, *, named: bool) -> Plan:
    """`named` ties each card to its repository, for a folder that serves several."""
    repository = ""
    if named and checkout.project:
        repository = checkout.place.name
    if repository:
        folder /= _slug(repository)

    wanted: dict[str, Path] = {}  # by content
    for card in exportable(db, checkout):
        entry = card_file.entry_of(card, repository)
        content = card_file.render(entry)
        wanted[content] = folder / f"{_slug(entry.text)}-{digest(content)[:6]}.md"

    result = Plan(checkout)
    written_before = in_files.Written(db, checkout.project)
    present = _card_files(folder)
    for file, content in present.items():
        if content in written_before and content not in wanted:
            result.changes.append(replace(marked_block.load(file), new=None))
    for content, file in wanted.items():
        if content in present.values():
            continue
        if file.exists():
            result.notes.append(f"{file} was edited, and is left alone.")
        else:
            result.changes.append(marked_block.whole_file(file, content))
            result.ours.append(content)
    return result


def _card_files(folder: Path) -> dict[Path, str]:
    """Each card in a folder, spelled as we would write it."""
    found = {}
    for file in sorted(folder.glob("*.md")):
        try:
            fields, body = markdown.split(marked_block.load(file).text)
            if card_file.is_card(fields):
                found[file] = card_file.render(card_file.parse(fields, body))
        except (ValueError, UsageError):
            continue  # not ours
    return found


def _slug(text: str) -> str:
    ascii_words = filter(str.isascii, words(text))
    return "-".join(ascii_words)[:_MAX_SLUG_CHARS].strip("-") or "card"
