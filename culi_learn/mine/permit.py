"""Which parts of a job's transcript may be read, and which project they belong to."""

import math
import os
from collections.abc import Iterator
from typing import NamedTuple

from culi_learn.privacy import sightings
from culi_learn.privacy.exclusions import Excluded
from culi_learn.queue.inbox import Job
from culi_learn.system.home import Home, is_within
from culi_learn.system.place import Place, locate


class Part(NamedTuple):
    until_bytes: float
    was_seen: bool


class Permit:
    """Raises Excluded for a session that nobody asked for and that our hook has not seen."""

    def __init__(self, home: Home, job: Job) -> None:
        self._job = job
        self._sighting = sightings.load(home, job.parent or job.key)
        if job.automatic and self._sighting is None:
            raise Excluded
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

    def parts(self, *, was_rewritten: bool) -> Iterator[Part]:
        sighting = self._sighting
        if not (sighting and self._job.automatic) or self._job.parent:
            yield Part(math.inf, was_seen=True)
            return
        if not was_rewritten:
            for start, end in sighting.gaps:
                yield Part(start, was_seen=True)
                yield Part(end, was_seen=False)
        if sighting.closed_at:
            yield Part(sighting.closed_bytes, was_seen=True)
        else:
            yield Part(math.inf, was_seen=True)

    def seen_since(self, *, was_rewritten: bool) -> float:
        """Where bytes cannot mark what the hook missed, time does."""
        sighting = self._sighting
        if not (sighting and self._job.automatic):
            return 0.0
        if was_rewritten or self._job.parent:
            return max(sighting.inherits_until, sighting.last_gap_ended_at)
        return sighting.inherits_until

    def home_place(self, started_in: str, remote: str) -> Place:
        """The hook's note is the truth, whatever stands at that path now."""
        if self.noted_place:
            return self.noted_place
        return locate(started_in or self.started_in or os.path.dirname(self._job.key), remote)

    def locate(self, folder: str, remote: str) -> Place:
        """Any folder that the session has worked in."""
        if self._sighting and (noted := self._sighting.place_of(folder)):
            return noted
        found = locate(folder, remote)
        if self.noted_place:
            for checkout in self.noted_place.aliases_of("dir"):
                is_nested = found.root != checkout and is_within(found.root, checkout)
                if is_within(folder, checkout) and not is_nested:
                    return self.noted_place
        return found
