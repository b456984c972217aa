"""The changes that export one project's cards."""

from collections.abc import Callable
from dataclasses import dataclass, field

from culi_learn.documents.marked_block import FileChange
from culi_learn.privacy.checkout import Checkout
from culi_learn.share import in_files
from culi_learn.store.card import Card
from culi_learn.store.database import Database


@dataclass
class Plan:
    checkout: Checkout
    changes: list[FileChange] = field(default_factory=list)
    ours: list[str] = field(default_factory=list)  # the texts that a later export may remove
    notes: list[str] = field(default_factory=list)
    before_writing: Callable[[], None] = lambda: None

    def apply(self, db: Database) -> None:
        self.before_writing()
        in_files.Written(db, self.checkout.project).add(self.ours)  # first, in case of a crash
        try:
            for change in self.changes:
                change.write()
        finally:
            is_gone = self.checkout.project and not self.checkout.folder
            if not is_gone:
                in_files.record(db, self.checkout)


def exportable(db: Database, checkout: Checkout) -> list[Card]:
    cards = db.cards.find(project=checkout.project, status="active")
    return [card for card in cards if card.kind != "pattern"]
