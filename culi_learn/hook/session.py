"""What a running session has been given. It holds ids and checksums, never a card's words."""

import os
import time
from binascii import crc32

from culi_learn.hook.memory import Memory
from culi_learn.hook.payload import Payload
from culi_learn.queue.publish import publish_note
from culi_learn.system import quick_json
from culi_learn.system.home import Home, plain_name, write_atomic


class Session:
    def __init__(self, home: Home, payload: Payload, memory: Memory) -> None:
        self._home = home
        name = plain_name(payload.session_id[:100])
        self._file = os.path.join(home.sessions, f"{payload.host}-{name}.json")
        self._stored = quick_json.read(self._file)
        self.had: dict[str, int] = dict(self._stored.get("had", {}))
        self.seen_change: int = self._stored.get("seen_change", memory.latest_change)
        # Prompts since the standing cards were delivered; -1 if they are still owed.
        self.prompts: int = self._stored.get("prompts", 0)

    def lacks(self, texts: dict[str, str]) -> dict[str, str]:
        return {card: text for card, text in texts.items() if self.had.get(card) != _sum(text)}

    def has(self, texts: dict[str, str]) -> None:
        self.had |= {card: _sum(text) for card, text in texts.items()}

    def save(self) -> None:
        state = {"had": self.had, "seen_change": self.seen_change, "prompts": self.prompts}
        if state != self._stored:
            self._home.create()
            write_atomic(self._file, quick_json.dumps(state))


def record_delivery(home: Home, payload: Payload, memory: Memory, cards: dict[str, str]) -> None:
    """The note also names the place, since a worktree may be gone when its session is read."""
    place = {"root": memory.place.root, "aliases": memory.place.aliases}
    delivery = {"session_id": payload.session_id, "at": time.time(), "cards": list(cards)}
    publish_note(home, "delivered", {**place, **delivery})


def _sum(text: str) -> int:
    return crc32(text.encode())
