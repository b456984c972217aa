"""What a running session has been given. It holds ids and checksums, never a card's words."""

import os
import time
from binascii import crc32

from culi_learn.hook.card_view import CardView
from culi_learn.hosts.moment import Moment
from culi_learn.queue.publish import publish_note
from culi_learn.system import quick_json
from culi_learn.system.home import Home, plain_name, write_atomic

_STANDING_CARDS_OWED = -1  # stored in place of the count of prompts


class Session:
    def __init__(self, home: Home, moment: Moment, view: CardView) -> None:
        self._home = home
        name = plain_name(moment.session_id[:100])
        self._file = os.path.join(home.sessions, f"{moment.host}-{name}.json")
        self._stored = quick_json.read(self._file)
        # Each card in its context, with the checksum of the wording that it got.
        self.had: dict[str, int] = dict(self._stored.get("had", {}))
        self.seen_change: int = self._stored.get("seen_change", view.latest_change)
        self._prompts: int = self._stored.get("prompts", 0)  # since the standing cards came
        self._prompts_between_deliveries = moment.prompts_between_deliveries

    @property
    def needs_standing_cards(self) -> bool:
        if self._prompts == _STANDING_CARDS_OWED:
            return True
        if not self._prompts_between_deliveries:
            return False
        return self._prompts >= self._prompts_between_deliveries

    def start_afresh(self, *, is_owed_standing_cards: bool) -> None:
        self.had = {}
        self._prompts = 0
        if is_owed_standing_cards:
            self._prompts = _STANDING_CARDS_OWED

    def count_prompt(self) -> None:
        """Only where the count is needed, since a change costs a write."""
        if self._prompts_between_deliveries:
            self._prompts += 1

    def lacking(self, texts: dict[str, str]) -> dict[str, str]:
        """The cards that it has not had in these words."""
        return {card: text for card, text in texts.items() if self.had.get(card) != _checksum(text)}

    def add(self, texts: dict[str, str]) -> None:
        for card, text in texts.items():
            self.had[card] = _checksum(text)

    def save(self) -> None:
        state = {"had": self.had, "seen_change": self.seen_change, "prompts": self._prompts}
        if state != self._stored:
            self._home.create()
            write_atomic(self._file, quick_json.dumps(state))


def record_delivery(home: Home, moment: Moment, view: CardView, cards: dict[str, str]) -> None:
    """The note also names the place, since a worktree may be gone when its session is read."""
    note = {
        "root": view.place.root,
        "aliases": view.place.aliases,
        "session_id": moment.session_id,
        "at": time.time(),
        "cards": list(cards),
    }
    publish_note(home, "delivered", note)


def _checksum(text: str) -> int:
    return crc32(text.encode())
