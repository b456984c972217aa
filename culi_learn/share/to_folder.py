"""Export cards to a folder, one file each."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from culi_learn.documents import markdown, marked_block
from culi_learn.language.words import words
from culi_learn.privacy.checkout import Checkout
from culi_learn.share import card_file, folder_history, in_files
from culi_learn.share.card_file import Entry, render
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

    result = Plan(checkout)
    written_before = in_files.Written(db, checkout.project)
    present = _card_files(folder)
    of_others = {entry.text for entry in present.values() if render(entry) not in written_before}
    removed = folder_history.removed(db, checkout.project, folder)

    wanted: dict[str, Entry] = {}  # by content
    for card in exportable(db, checkout):
        entry = card_file.entry_of(card, repository)
        if entry.text in removed:
            result.notes.append(
                f"{card.id} is left out, since someone has removed or changed it in {folder}. "
                f"`culi reject {card.id}` follows them, and `culi share {card.id}` insists."
            )
        elif entry.text not in of_others:
            wanted[render(entry)] = entry

    with_the_team = _handed_over(db, checkout)
    withdrawn = []
    for file, entry in present.items():
        content = render(entry)
        if content in written_before and content not in wanted and entry.text not in with_the_team:
            result.changes.append(replace(marked_block.load(file), new=None))
            withdrawn.append(entry.text)

    contents = set(map(render, present.values()))
    for content, entry in wanted.items():
        file = folder / f"{_slug(entry.text)}-{digest(content)[:6]}.md"
        if content in contents:
            continue
        if file.exists():
            result.notes.append(f"{file} was edited, and is left alone.")
        else:
            result.changes.append(marked_block.whole_file(file, content))
            result.ours.append(content)
    texts = [entry.text for entry in wanted.values()]
    result.before_writing = partial(
        folder_history.note_exported, db, checkout.project, folder, texts, withdrawn
    )
    return result


def _handed_over(db: Database, checkout: Checkout) -> set[str]:
    """The texts of cards that are no longer exported only because their files now are the cards."""
    retired = db.cards.find(project=checkout.project, status="retired")
    return {card_file.entry_of(card).text for card in retired if card.is_shared}


def _card_files(folder: Path) -> dict[Path, Entry]:
    found = {}
    for file in sorted(folder.glob("*.md")):
        try:
            fields, body = markdown.split(marked_block.load(file).text)
            if card_file.is_card(fields):
                found[file] = card_file.parse(fields, body)
        except (ValueError, UsageError):
            continue  # not ours
    return found


def _slug(text: str) -> str:
    ascii_words = filter(str.isascii, words(text))
    return "-".join(ascii_words)[:_MAX_SLUG_CHARS].strip("-") or "card"
