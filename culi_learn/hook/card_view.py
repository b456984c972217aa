"""What hooks can read: the database, which they never write or wait for, and the spool over it."""

from __future__ import annotations

import os

from culi_learn.cards.selection import Selection
from culi_learn.hosts.moment import Moment
from culi_learn.store.read_only import DatabaseError, ReadOnlyDatabase
from culi_learn.system import quick_json
from culi_learn.system.home import Home, json_names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NOTE_KEYS = {"id", "text", "hold", "aliases"}


class CardView(Selection):
    """The cards at one moment. `problem` says why the database cannot be read; it then looks empty.

    `dictated` holds the cards from `remember:` that no worker has stored yet, the newest first,
    and `hidden` the cards that they replace.
    """

    def __init__(self, home: Home, moment: Moment) -> None:
        # The spool first: a note is removed only after the database has it.
        notes = _remember_notes(home)
        folder = moment.started_in or os.getcwd()
        host_with_files = ""
        if moment.has_instruction_files:
            host_with_files = moment.host
        db = ReadOnlyDatabase(home.database)
        try:
            super().__init__(db.lookup, folder, host_with_files)
            self.latest_change = db.lookup.latest_change()
        except DatabaseError as error:
            db.give_up(error)
            super().__init__(db.lookup, folder, host_with_files)
            self.latest_change = 0
        self.problem = db.problem
        self.is_busy = db.is_busy
        self.hidden = self.cards.hidden
        self.dictated: dict[str, str] = {}
        here = set(self.place.aliases)
        for note in notes:
            if not note["hold"] and here.intersection(note["aliases"]):
                self.dictated[note["id"]] = note["text"]
                self.hidden.update(note.get("replaces", ()))
        self.hide(list(self.hidden))

    def hide(self, cards: list[str]) -> None:
        self.hidden.update(cards)
        for card in cards:
            self.dictated.pop(card, None)


def _remember_notes(home: Home) -> list[dict[str, Any]]:
    """Newest first."""
    notes = []
    for name in reversed(json_names(home.spool)):
        if name.endswith(".remember.json"):
            note = quick_json.read(os.path.join(home.spool, name))
            if note.keys() >= _NOTE_KEYS:
                notes.append(note)
    return notes
