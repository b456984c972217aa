"""Export cards as bullets, in a block of the files that a host loads."""

import re
from dataclasses import replace
from pathlib import Path

from culi_learn.documents import marked_block
from culi_learn.documents.marked_block import inert, plain
from culi_learn.hosts.targets import Target, TargetFile
from culi_learn.privacy.checkout import Checkout
from culi_learn.share import in_files
from culi_learn.share.plan import Plan, exportable
from culi_learn.store.card import Card, Origin
from culi_learn.store.database import Database
from culi_learn.system.text import count

_BLOCK = "cards"
_HEADING = "## Learned in earlier sessions"


def plan(db: Database, checkout: Checkout, target: Target) -> Plan:
    result = Plan(checkout)
    active = exportable(db, checkout)
    cards = [card for card in active if not card.qualifier and not card.is_limited_to_paths]
    if len(cards) < len(active):
        left = count(len(active) - len(cards), "card")
        limits = "one branch, language, folder or kind of file"
        result.notes.append(f"Left to the hooks: {left} for {limits}.")

    files = target.host.files
    bullets = _Bullets(db, checkout, target, cards)
    for file, wanted in _cards_by_file(checkout, target, cards).items():
        body = bullets.block_body(file, wanted)
        if file == files.context_file(checkout.folder):
            change = files.context_change(checkout.folder, {_BLOCK: body})
        else:
            change = marked_block.updated(file, _BLOCK, body)
        is_emptied = change.changed and not change.text.strip()
        if is_emptied and not file.is_symlink():
            change = replace(change, new=None)  # even an empty file can keep a host from another
        result.changes.append(change)
    result.ours = bullets.ours
    return result


def _cards_by_file(checkout: Checkout, target: Target, cards: list[Card]) -> dict[Path, list[Card]]:
    """Preferences go to the agent's memory, if it has one for this project."""
    files = target.host.files
    memory = None
    if checkout.folder:
        memory = files.memory_file(checkout.place.root)

    if target.file is TargetFile.CONTEXT:
        main = files.context_file(checkout.folder)
    elif target.file is TargetFile.MEMORY and memory:
        main = memory
    else:
        main = files.rules_file(checkout.folder) or files.context_file(checkout.folder)

    if memory is None or memory == main:
        return {main: cards}
    return {
        main: [card for card in cards if card.kind != "style"],
        memory: [card for card in cards if card.kind == "style"],
    }


class _Bullets:
    """Decides which bullets one project's blocks hold."""

    def __init__(self, db: Database, checkout: Checkout, target: Target, cards: list[Card]) -> None:
        self.ours: list[str] = []  # the texts that a later export may remove
        self._written_before = in_files.Written(db, checkout.project)
        self._active = {_text_of(_bullet(card)) for card in cards}
        self._loaded_by_host: set[str] = set()
        for body in target.host.files.loaded(checkout.folder).values():
            self._loaded_by_host |= in_files.bullet_texts(body)

    def block_body(self, file: Path, wanted: list[Card]) -> str:
        """Its present lines, less our bullets that are no active card any more, plus the new."""
        present = marked_block.load(file)
        block = present.block(_BLOCK) or f"{_HEADING}\n"
        lines = [line for line in block.split("\n") if not self._is_withdrawn(line)]
        inside = set(map(_text_of, lines))
        outside = in_files.bullet_texts(present.with_block(_BLOCK, "").text.lstrip("\ufeff"))
        for card in wanted:
            line = _bullet(card)
            text = _text_of(line)
            # An imported card that is in these files came from them, so it is someone else's.
            is_in_the_files = text in inside or text in self._loaded_by_host
            if text in outside or (card.origin == Origin.IMPORT and is_in_the_files):
                continue
            self.ours.append(text)
            if text not in inside:
                inside.add(text)
                lines.append(line)
        body = "\n".join(lines).strip()
        if body == _HEADING:
            return ""
        return body

    def _is_withdrawn(self, line: str) -> bool:
        text = _text_of(line)
        return text in self._written_before and text not in self._active


def _bullet(card: Card) -> str:
    return f"- {inert(card.text)}"


def _text_of(line: str) -> str:
    return plain(re.sub(r"^[-*+] +", "", line.strip()))
