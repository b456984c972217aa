"""Where hooks keep what they must remember of a running session: ids and checksums, and no words.

If the home cannot be written, that goes to a private folder among the temporary files. Without it
each tool call would bring the same cards, and no retry would pass a guard.
"""

from __future__ import annotations

import os

from culi_learn.system import quick_json
from culi_learn.system.home import FOLDER_MODE, Home, Note, plain_name, remove, write_atomic
from culi_learn.system.private_folder import for_notes, is_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from culi_learn.hosts.moment import Moment

STANDING_CARDS_OWED = -1  # stored in place of the count of prompts


class Memory:
    """`part` tells a session's several files apart."""

    def __init__(self, home: Home, moment: Moment, part: str = "") -> None:
        self._home = home
        name = plain_name(moment.session_id[:100])
        if part:
            name += "." + plain_name(part[:60])
        # Not by its host: a line without `--host` may take each event for another's.
        self._file = home.note(Note.SESSION, name)
        self._spare_folder = for_notes(home)
        self._spare_file = os.path.join(self._spare_folder, os.path.basename(self._file))
        self._is_in_spare = os.path.exists(self._spare_file) and is_private(self._spare_folder)
        if self._is_in_spare:
            self.stored = quick_json.read(self._spare_file)
        else:
            self.stored = quick_json.read(self._file)
        self._may_lack_a_start = moment.resumes_unannounced

    @property
    def prompts(self) -> int:
        """Since the standing cards came, or `STANDING_CARDS_OWED`."""
        if self._may_lack_a_start and not self.stored:
            return STANDING_CARDS_OWED
        count: int = self.stored.get("prompts", 0)
        return count

    def save(self, state: dict[str, Any]) -> bool:
        """Returns whether it will be remembered."""
        if state == self.stored:
            return True
        data = quick_json.dumps(state)
        if not (self._save_at_home(data) or self._save_in_spare(data)):
            return False
        self.stored = quick_json.loads(data)
        return True

    def _save_at_home(self, data: bytes) -> bool:
        try:
            self._home.create()
            write_atomic(self._file, data)
            if self._is_in_spare:
                remove(self._spare_file)
                self._is_in_spare = False
        except OSError:
            return False
        return True

    def _save_in_spare(self, data: bytes) -> bool:
        try:
            os.makedirs(self._spare_folder, FOLDER_MODE, exist_ok=True)
            if not is_private(self._spare_folder):
                return False
            write_atomic(self._spare_file, data)
        except OSError:
            return False
        self._is_in_spare = True
        return True


def checksum(text: str) -> int:
    from binascii import crc32  # most tool calls need none

    return crc32(text.encode(errors="replace"))
