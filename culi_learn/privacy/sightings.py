"""What this home's hook has seen of each session. An automatic run reads nothing else.

A position is a point in a session that the hook can take cheaply: the size of its file. For a
session that is no file it is always 0, and only the times here count.

Hooks write these notes, so this imports next to nothing.
"""

from __future__ import annotations

import os
import time
from binascii import crc32

from culi_learn.system import paths, quick_json
from culi_learn.system.home import Home, json_names, plain_name, remove, write_atomic
from culi_learn.system.place import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Each typed prompt fires a hook, so a session that goes on for longer without one is elsewhere.
IN_SIGHT_SECS = 3600
_MOST_GAPS = 20
_MOST_PLACES = 20
_MOST_PROMPTS = 500


class Sighting:
    def __init__(self, fields: dict[str, Any]) -> None:
        self.transcript: str = fields["transcript"]
        self.session_id: str = fields["session_id"]
        self.started_in: str = fields["started_in"]
        self.first_seen_ns: int = fields.get("first_seen_ns") or time.time_ns()
        # The hook saw it begin, so it inherited no other session's history.
        self.is_fresh: bool = fields.get("is_fresh", False)
        # Each folder that it worked in, with the root and the aliases of the repository there.
        self.places: dict[str, list[Any]] = fields.get("places", {})
        # The parts of the session that were written out of sight, as positions [from, to].
        self.gaps: list[list[int]] = fields.get("gaps", [])
        self.last_gap_ended_at: float = fields.get("last_gap_ended_at", 0.0)
        # A fork's history may be written after the hook has run, so no position can mark it.
        self.inherits_until: float = fields.get("inherits_until", 0.0)
        # When a hook last ran for it, and its position then.
        self.seen_at: float = fields.get("seen_at", 0.0)
        self.seen_bytes: int = fields.get("seen_bytes", 0)
        # When it left our sight, and its position then. 0 while it has not.
        self.closed_at: float = fields.get("closed_at", 0.0)
        self.closed_bytes: int = fields.get("closed_bytes", 0)
        self.is_ignored: bool = fields.get("is_ignored", False)
        # By `prompt_mark`, whether each was typed. Only where the transcript does not tell.
        self.prompts: dict[str, bool] = fields.get("prompts", {})
        # Once a hook has missed any of it, only those prompts are known to have been in sight.
        self.is_seen_by_prompts: bool = fields.get("is_seen_by_prompts", False)
        self.other_roots: list[str] = fields.get("other_roots", [])  # of its workspace

    @property
    def missed_until(self) -> float:
        """No hook saw some of what came before this time. 0 if it saw all."""
        return max(self.inherits_until, self.last_gap_ended_at)

    def note_hook(self, position: int) -> None:
        self.seen_at = time.time()
        self.seen_bytes = position
        # The clock may have been ahead at an earlier hook.
        self.inherits_until = min(self.inherits_until, self.seen_at)
        self.last_gap_ended_at = min(self.last_gap_ended_at, self.seen_at)

    def note_prompt(self, prompt: str, *, is_typed: bool) -> None:
        mark = prompt_mark(prompt)
        self.prompts[mark] = self.prompts.pop(mark, False) or is_typed
        if len(self.prompts) > _MOST_PROMPTS:
            del self.prompts[next(iter(self.prompts))]

    def close_if_gone_on(self, modified_at: float) -> None:
        """A killed session fires no last hook, and may be resumed out of our sight."""
        if not self.closed_at and modified_at > self.seen_at + IN_SIGHT_SECS:
            self.closed_at = self.seen_at
            self.closed_bytes = self.seen_bytes

    def place_of(self, folder: str) -> Place | None:
        for noted in (folder, *self.places):
            if noted in self.places and paths.is_same(noted, folder):
                return Place(*self.places[noted])
        return None

    def note_place(self, folder: str, place: Place) -> None:
        self.places[folder] = [place.root, place.aliases]
        if len(self.places) > _MOST_PLACES:
            oldest = next(known for known in self.places if known != self.started_in)
            del self.places[oldest]

    def close(self, position: int) -> None:
        self.closed_at = time.time()
        self.closed_bytes = position

    def reopen(self) -> None:
        self.closed_at = 0.0
        self.closed_bytes = 0

    def note_gap(self, position: int) -> None:
        """Leave out what was written between the closing and now."""
        if not position or self.is_seen_by_prompts:
            self.last_gap_ended_at = time.time()
        if position <= self.closed_bytes or self.is_seen_by_prompts:
            return
        self.gaps.append([self.closed_bytes, position])
        self.last_gap_ended_at = time.time()
        if len(self.gaps) > _MOST_GAPS:
            oldest = self.gaps.pop(0)
            self.gaps[0][0] = oldest[0]


def prompt_mark(prompt: str) -> str:
    """A host may change the white space before it stores a prompt."""
    words = " ".join(prompt.split())
    return f"{crc32(words.encode(errors='replace')):08x}"


def load(home: Home, transcript: str) -> Sighting | None:
    return _read(_file(home, transcript))


def take_over(home: Home, transcript: str) -> Sighting | None:
    """The note that was made before the transcript existed, under a wrong guess at its folder."""
    stem = os.path.basename(_file(home, transcript)).rpartition("-")[0]
    for name in json_names(home.seen):
        if name.rpartition("-")[0] == stem:
            sighting = _read(os.path.join(home.seen, name))
            if sighting and not os.path.exists(sighting.transcript):
                drop(home, sighting.transcript)
                sighting.transcript = transcript
                return sighting
    return None


def load_all(home: Home) -> list[Sighting]:
    found = []
    for name in json_names(home.seen):
        sighting = _read(os.path.join(home.seen, name))
        if sighting:
            found.append(sighting)
    return found


def save(home: Home, sighting: Sighting) -> None:
    if vars(sighting) != quick_json.read(_file(home, sighting.transcript)):
        home.create()
        write_atomic(_file(home, sighting.transcript), quick_json.dumps(vars(sighting)))


def drop(home: Home, transcript: str) -> None:
    """This needs no room on the disk."""
    remove(_file(home, transcript))


def size_of(transcript: str) -> int:
    try:
        return os.path.getsize(transcript)
    except OSError:
        return 0


def modified_at(transcript: str) -> float:
    try:
        return os.path.getmtime(transcript)
    except OSError:
        return 0.0


def short_name(transcript: str) -> str:
    stem = plain_name(os.path.basename(transcript)[-80:])
    return f"{stem}-{crc32(os.fsencode(transcript)):08x}"


def _file(home: Home, transcript: str) -> str:
    return os.path.join(home.seen, short_name(paths.key(transcript)) + ".json")


def _read(file: str) -> Sighting | None:
    try:
        return Sighting(quick_json.read(file))
    except KeyError:
        return None
