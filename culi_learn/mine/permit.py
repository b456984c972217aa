"""Which parts of a job's session may be read, and which project they belong to."""

import math
import os
from typing import NamedTuple

from culi_learn.hosts.transcript import source_of
from culi_learn.privacy import sightings
from culi_learn.privacy.exclusions import Excluded
from culi_learn.queue.inbox import Job
from culi_learn.system.home import Home, is_within
from culi_learn.system.place import Place, locate


class Part(NamedTuple):
    until: float  # a position in the session
    was_seen: bool


class Permit:
    """Raises Excluded for a session that nobody asked for and that our hook has not seen."""

    def __init__(self, home: Home, job: Job) -> None:
        self._job = job
        self._sighting = sightings.load(home, job.parent or job.key)
        if job.automatic and self._sighting is None:
            raise Excluded
        # A subagent's sighting is its parent's, whose positions mean nothing in it.
        self._has_positions = source_of(job.key).hook_knows_position and not job.parent
        self.started_in = job.cwd
        self.noted_place: Place | None = None
        if self._sighting:
            self.started_in = self._sighting.started_in
            self.noted_place = self._sighting.place_of(self.started_in)
        elif job.aliases:
            self.noted_place = Place(job.root, job.aliases)

    @property
    def may_be_a_fork(self) -> bool:
        return not (self._sighting and self._sighting.is_fresh)

    @property
    def marks_what_was_inherited(self) -> bool:
        """Whether all that the session did not itself say is left out as unseen."""
        return bool(self._job.automatic and self._sighting and self._sighting.missed_until)

    def note_last_write(self, modified_at: float) -> None:
        if self._sighting and not self._job.parent:
            self._sighting.close_if_gone_on(modified_at)

    def parts(self, *, was_rewritten: bool) -> list[Part]:
        """In order. What lies beyond the last is not read at all."""
        sighting = self._sighting
        if not (sighting and self._job.automatic and self._has_positions):
            return [Part(math.inf, was_seen=True)]
        parts = []
        if not was_rewritten:
            for start, end in sighting.gaps:
                parts.append(Part(start, was_seen=True))
                parts.append(Part(end, was_seen=False))
        if sighting.closed_at:
            parts.append(Part(sighting.closed_bytes, was_seen=True))
        else:
            parts.append(Part(math.inf, was_seen=True))
        return parts

    def seen_since(self, *, was_rewritten: bool) -> float:
        """Where positions cannot mark what the hook missed, time does."""
        sighting = self._sighting
        if not (sighting and self._job.automatic):
            return 0.0
        if was_rewritten or not self._has_positions:
            return sighting.missed_until
        return sighting.inherits_until

    def seen_until(self, modified_at: float) -> float:
        """When a session without positions left our sight, if it has gone on since."""
        sighting = self._sighting
        if not (sighting and self._job.automatic) or self._has_positions or self._job.parent:
            return math.inf
        if 0 < sighting.closed_at < modified_at:
            return sighting.closed_at
        return math.inf

    def home_place(self, started_in: str, remote: str) -> Place:
        """The hook's note is the truth, whatever stands at that path now."""
        if self.noted_place:
            return self.noted_place
        return locate(started_in or self.started_in or os.path.dirname(self._job.key), remote)

    def locate(self, folder: str, remote: str) -> Place:
        """Any folder that the session has worked in."""
        if self._sighting:
            noted = self._sighting.place_of(folder)
            if noted:
                return noted
        found = locate(folder, remote)
        if self.noted_place:
            for checkout in self.noted_place.aliases_of("dir"):
                is_nested = found.root != checkout and is_within(found.root, checkout)
                if is_within(folder, checkout) and not is_nested:
                    return self.noted_place
        return found
