"""What hooks can read: the snapshot or else the database, and the spool over it."""

from __future__ import annotations

import os

from culi_learn.cards.delivery.selection import Selection
from culi_learn.hosts.moment import Moment
from culi_learn.store.aliases import own_aliases
from culi_learn.store.index import TEAM, Index, Tables
from culi_learn.store.snapshot import Snapshot, Unusable
from culi_learn.system import quick_json
from culi_learn.system.home import Home, json_names
from culi_learn.system.place import alias_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NOTE_KEYS = {"id", "text", "hold", "aliases"}
_NO_CARDS: dict[str, Any] = {}


class CardView(Selection):
    """The cards at one moment. `problem` says why the database cannot be read, if it was tried.

    `dictated` holds the cards from `remember:` that no worker has stored yet, the newest first,
    and `hidden` the cards that they replace.
    """

    def __init__(self, home: Home, moment: Moment, *, trusts_snapshot: bool = True) -> None:
        # The spool first: a note is removed only after the snapshot has it.
        notes = _remember_notes(home)
        host_with_files = ""
        if moment.has_instruction_files:
            host_with_files = moment.host
        self.problem = ""
        self.is_busy = False  # so the cards are not known at all
        index = self._open(home, trusts_snapshot)
        super().__init__(index, moment.started_in or os.getcwd(), host_with_files)
        self.top = self.place.top_of(self.folder)
        if self.projects and index.team_mark(self.projects[0]):
            self._add_team(home, trusts_snapshot)
        self.dictated: dict[str, str] = {}
        here = set(map(alias_key, own_aliases(self.place)))
        for note in notes:
            if not note["hold"] and here.intersection(map(alias_key, note["aliases"])):
                self.dictated[note["id"]] = note["text"]
                self.hidden.update(note.get("replaces", ()))
        self.hide(list(self.hidden))

    @property
    def latest_change(self) -> int:
        return self.index.latest_change()

    @property
    def has_team(self) -> bool:
        return TEAM in self.projects

    def changes_since(self, change: int) -> list[list[Any]]:
        """The later rows of `Tables.CHANGES`, the latest first."""
        return sorted((row for row in self.rows(Tables.CHANGES) if row[0] > change), reverse=True)

    def _add_team(self, home: Home, trusts_snapshot: bool) -> None:
        from culi_learn.hook.team_cards import team_index

        try:
            self.index = team_index(home, self, trusts_snapshot=trusts_snapshot)
        except Unusable:
            raise
        except Exception:  # nothing in a repository may cost the person their own cards and guards
            from culi_learn.system.log import log_exception

            log_exception(home, "reading the team's cards")
        self.projects.append(TEAM)

    def hide(self, cards: list[str]) -> None:
        self.hidden.update(cards)
        for card in cards:
            self.dictated.pop(card, None)

    def _open(self, home: Home, trusts_snapshot: bool) -> Index:
        if not os.path.exists(home.database):
            return Index(_NO_CARDS.get)
        snapshot = None
        if trusts_snapshot:
            snapshot = _snapshot_in(home)
        if snapshot and snapshot.modified_ns == os.stat(home.database).st_mtime_ns:
            return Index(snapshot.get)

        from culi_learn.store.read_only import Busy, Unreadable, read_index

        try:
            return read_index(home.database)
        except Busy:
            self.is_busy = snapshot is None
        except Unreadable as error:
            self.problem = str(error)
        if snapshot:  # the last cards that were known are better than none, and so are the guards
            return Index(snapshot.get)
        return Index(_NO_CARDS.get)


def _snapshot_in(home: Home) -> Snapshot | None:
    try:
        return Snapshot(home.snapshot)
    except Unusable:
        return None


def _remember_notes(home: Home) -> list[dict[str, Any]]:
    """Newest first."""
    try:
        names = json_names(home.spool)
    except OSError:
        return []  # the stored cards and guards do not depend on it
    notes = []
    for name in reversed(names):
        if name.endswith(".remember.json"):
            note = quick_json.read(os.path.join(home.spool, name))
            if note.keys() >= _NOTE_KEYS:
                notes.append(note)
    return notes
