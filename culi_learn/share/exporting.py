"""Plan an export, then apply it."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from culi_learn.documents import markdown, marked_block
from culi_learn.documents.marked_block import FileChange, inert, plain
from culi_learn.hosts import registry
from culi_learn.hosts.folders import config_folder
from culi_learn.language.words import words
from culi_learn.privacy.checkout import Checkout
from culi_learn.share import card_file, in_files
from culi_learn.store.card import Card, Origin
from culi_learn.store.database import Database
from culi_learn.system.digest import digest
from culi_learn.system.errors import UsageError
from culi_learn.system.text import count

TARGETS = ("rules", "claude", "codex", "gemini", "memory")
_BLOCK, _HEADING = "cards", "## Learned in earlier sessions"


@dataclass
class Plan:
    checkout: Checkout
    changes: list[FileChange] = field(default_factory=list)
    ours: list[str] = field(default_factory=list)  # what a later export may remove
    notes: list[str] = field(default_factory=list)

    def apply(self, db: Database) -> None:
        in_files.Written(db, self.checkout.project).add(self.ours)  # first, in case of a crash
        try:
            for change in self.changes:
                change.write()
        finally:
            in_files.record(db, self.checkout)


def to_instructions(db: Database, checkout: Checkout, target: str) -> Plan:
    plan, folder = Plan(checkout), checkout.folder
    host = target if target in ("codex", "gemini") else "claude"
    files = registry.get(host).files
    active = exportable(db, checkout)
    cards = [card for card in active if not card.qualifier]
    if left := len(active) - len(cards):
        plan.notes.append(f"Left to the hooks: {count(left, 'card')} for one branch or language.")
    top = Path(folder or config_folder(host))
    rules = top / (".claude/rules/culi.md" if folder else "rules/culi.md")
    main = files.context_file(top) if target == host else rules
    memory = files.memory_file(checkout.place.root)
    if not (folder and memory):
        memory = main
    elif target == "memory":
        main = memory
    loads = set().union(*map(in_files.bullet_texts, files.loaded(folder).values()))
    for file in dict.fromkeys((main, memory)):
        wanted = [card for card in cards if file == (memory if card.kind == "style" else main)]
        body = _body(db, plan, file, cards, wanted, loads)
        if file == main and target == host:
            change = files.context_change(top, {_BLOCK: body})
        else:
            change = marked_block.updated(file, _BLOCK, body)
        if change.changed and not change.text.strip() and not file.is_symlink():
            change = replace(change, new=None)  # even an empty CLAUDE.md would hide AGENTS.md
        plan.changes.append(change)
    return plan


def _body(
    db: Database, plan: Plan, file: Path, active: list[Card], wanted: list[Card], loads: set[str]
) -> str:
    """The block's lines, less our bullets that are no active card any more, plus the new ones."""
    present, written = marked_block.load(file), in_files.Written(db, plan.checkout.project)
    live = {_bullet_text(f"- {inert(card.text)}") for card in active}
    lines = [
        line
        for line in (present.block(_BLOCK) or _HEADING + "\n").split("\n")
        if (text := _bullet_text(line)) in live or text not in written
    ]
    inside = set(map(_bullet_text, lines))
    outside = in_files.bullet_texts(present.with_block(_BLOCK, "").text.lstrip("\ufeff"))
    for card in wanted:
        text = _bullet_text(line := f"- {inert(card.text)}")
        imported = card.origin == Origin.IMPORT  # if it came from these files, it is someone else's
        if text in outside or (imported and (text in inside or text in loads)):
            continue
        plan.ours.append(text)
        if text not in inside:
            inside.add(text)
            lines.append(line)
    body = "\n".join(lines).strip()
    return "" if body == _HEADING else body


def _bullet_text(line: str) -> str:
    return plain(re.sub(r"^[-*+] +", "", line.strip()))


def to_folder(db: Database, checkout: Checkout, folder: Path, *, named: bool) -> Plan:
    """`named` ties each card to its repository, for a folder that serves several."""
    plan, written = Plan(checkout), in_files.Written(db, checkout.project)
    repository = checkout.place.name if named and checkout.project else ""
    if repository:
        folder /= _slug(repository)
    entries = (card_file.entry_of(card, repository) for card in exportable(db, checkout))
    wanted = {card_file.render(entry): entry for entry in entries}
    present = _card_files(folder)
    for file, text in present.items():
        if text in written and text not in wanted:
            plan.changes.append(replace(marked_block.load(file), new=None))
    for text, entry in wanted.items():
        file = folder / f"{_slug(entry.text)}-{digest(text)[:6]}.md"
        if text in present.values():
            continue
        if file.exists():
            plan.notes.append(f"{file} was edited, and is left alone.")
        else:
            plan.changes.append(marked_block.whole_file(file, text))
            plan.ours.append(text)
    return plan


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
    return "-".join(word for word in words(text) if word.isascii())[:48].strip("-") or "card"


def exportable(db: Database, checkout: Checkout) -> list[Card]:
    cards = db.cards.find(project=checkout.project, status="active")
    return [card for card in cards if card.kind != "pattern"]
