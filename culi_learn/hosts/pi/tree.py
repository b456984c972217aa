"""The branch on which a session is. After `/tree`, the entries that it left stay, unmarked."""

from culi_learn.transcripts.memory import remember
from culi_learn.transcripts.source import Memory

_MAX_ENTRIES = 1000
_ROOT = ""


class Branch:
    def __init__(self, memory: Memory) -> None:
        # The ids of its latest entries, in order, each with that of the turn that it holds, or "".
        self._entries: dict[str, str] = memory.setdefault("branch", {_ROOT: ""})

    def leads_back_to(self, parent: str | None) -> bool:
        """Whether this is one of its entries, other than the last."""
        return parent in self._entries and parent != next(reversed(self._entries))

    def cut_after(self, parent: str | None) -> list[str]:
        """Returns the turns that are left behind."""
        parent = parent or _ROOT
        if parent not in self._entries:  # on another branch, or too far back to tell what it left
            self._entries.clear()
            self._entries[parent] = ""
        turns = []
        while next(reversed(self._entries)) != parent:
            _, turn = self._entries.popitem()
            if turn:
                turns.append(turn)
        return turns

    def add(self, entry: str, turn: str) -> None:
        remember(self._entries, entry, turn, _MAX_ENTRIES)
