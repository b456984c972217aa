"""The agent's last commands and edits, from which the model can tell when a card is needed."""

import re
from collections.abc import Callable

from culi_learn.cards.checks.action import Site
from culi_learn.signals.window import Done
from culi_learn.system.named_paths import folder_pattern
from culi_learn.system.paths import is_windows
from culi_learn.system.text import head, one_line, tail
from culi_learn.transcripts.events import ToolCall
from culi_learn.transcripts.source import Memory, Redact

MOST_RECENT = 5
COMMAND_CHARS = 80
_PATH_CHARS = 160
_LOOKED_AT_CHARS = 1000
_GO_TO = r"(?i:cd(?: /d)?|Set-Location(?: -(?:Literal)?Path)?)"


class Recent:
    """Each command is redacted at once, so that a secret which it names is hidden in the next."""

    def __init__(self, memory: Memory, redact: Redact, site: Callable[[], Site]) -> None:
        self._entries: list[Done] = [(kind, text) for kind, text in memory.get("recent", ())]
        self._redact = redact
        self._site = site

    def see(self, call: ToolCall) -> None:
        work = call.work
        if not (work.lines or work.edits):
            return
        site = self._site()
        for edit in work.edits[-MOST_RECENT:]:
            path = site.in_project(edit.path, site.folder)
            if path:
                self._add(("edited", tail(one_line(self._redact(path)), _PATH_CHARS)))
        for line in work.lines:
            command = _shortened(self._redact(line.text), site)
            if command:
                self._add(("ran", command))

    def entries(self) -> tuple[Done, ...]:
        """Oldest first. A secret may have become known since they were made."""
        return tuple((kind, self._redact(text)) for kind, text in self._entries)

    def clear(self) -> None:
        self._entries.clear()

    def _add(self, entry: Done) -> None:
        if entry in self._entries:
            self._entries.remove(entry)
        self._entries.append(entry)
        del self._entries[:-MOST_RECENT]


def _shortened(command: str, site: Site) -> str:
    """Without the project's own folder, which would fill the room, and cut between words."""
    command = one_line(command[:_LOOKED_AT_CHARS])
    top = site.checkout_of(site.folder)
    if top.strip("/"):
        command = _without_folder(command, top)
    if len(command) <= COMMAND_CHARS:
        return command
    whole_words, _, _ = command[:COMMAND_CHARS].rpartition(" ")
    if not whole_words:
        return head(command, COMMAND_CHARS)
    return whole_words + "…"


def _without_folder(command: str, top: str) -> str:
    folder = folder_pattern(top)
    slash = "/"
    if is_windows(top):
        slash = r"[\\/]{1,2}"
    command = re.sub(rf"""^{_GO_TO} (["']?){folder}(?:{slash})?\1 ?(?:&&|;) ?""", "", command)
    return re.sub(rf"(?<![\w./\\-]){folder}{slash}(?=[\w.])", "", command)
