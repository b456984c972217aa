"""Which parts of a job's session may be read, and which project they belong to."""

import math
import os
from dataclasses import replace
from typing import NamedTuple

from culi_learn.hosts import discovery
from culi_learn.hosts.transcript import source_of, stamp_of
from culi_learn.privacy import sightings
from culi_learn.privacy.excluding_builder import ExcludingBuilder
from culi_learn.privacy.exclusions import Excluded, Exclusions
from culi_learn.privacy.sightings import Sighting
from culi_learn.queue.inbox import Job
from culi_learn.system.home import Home
from culi_learn.system.paths import inside, is_within
from culi_learn.system.place import Place, locate
from culi_learn.transcripts.source import Reading, Stamp

_LAST_WRITES_SECS = 60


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
        self._goes_by_prompts = bool(self._sighting and self._sighting.is_seen_by_prompts)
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

    @property
    def has_gaps(self) -> bool:
        return bool(self._sighting and self._sighting.gaps)

    @property
    def noted_prompts(self) -> dict[str, bool]:
        if self._sighting is None:
            return {}
        return self._sighting.prompts

    def check_start(self, excluded: Exclusions) -> None:
        """Raises Excluded if it started in an ignored folder, or its workspace has one."""
        if self.started_in:
            excluded.check_place(self.started_in, self.home_place("", ""))
        if self._sighting:
            for root in self._sighting.other_roots:
                excluded.check_place(root, self.locate(root, ""))

    def allows_only_noted_prompts(self, modified_at: float) -> bool:
        sighting = self._sighting
        if not (sighting and self._job.automatic and self._goes_by_prompts):
            return False
        return bool(sighting.missed_until) or 0 < sighting.closed_at < modified_at

    def note_last_write(self, modified_at: float) -> None:
        if self._sighting and not self._job.parent:
            self._sighting.close_if_gone_on(modified_at)

    def parts(self, *, was_rewritten: bool) -> list[Part]:
        """In order. What lies beyond the last is not read at all."""
        sighting = self._sighting
        if not (sighting and self._job.automatic and self._has_positions) or self._goes_by_prompts:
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
        if not (sighting and self._job.automatic) or self._goes_by_prompts:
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
                is_nested = bool(inside(found.root, checkout))
                if is_within(folder, checkout) and not is_nested:
                    return self.noted_place
        return found


def read_what_was_seen(
    reading: Reading,
    builder: ExcludingBuilder,
    permit: Permit,
    stamp: Stamp,
    *,
    from_start: bool = False,
) -> None:
    """`from_start` is for a reading with no bookmark by which to notice a rewritten session."""
    may_be_rewritten = reading.was_rewritten or (from_start and permit.has_gaps)
    builder.seen_since = permit.seen_since(was_rewritten=may_be_rewritten)
    builder.noted_prompts = permit.noted_prompts
    builder.reads_only_noted = permit.allows_only_noted_prompts(stamp.modified_at)
    builder.is_folder_noted = permit.noted_place is not None
    builder.seen_until = permit.seen_until(stamp.modified_at)
    parts = permit.parts(was_rewritten=reading.was_rewritten)
    for part in parts:
        if reading.position < part.until:
            builder.out_of_sight = not part.was_seen
            if builder.out_of_sight:
                builder.mute()
            reading.read(builder.feed, part.until)
    if parts[-1].until < stamp.size:
        builder.has_missed = True


def subagents_in_sight(session: Job, sighting: Sighting) -> list[tuple[Job, Stamp]]:
    since = sighting.last_gap_ended_at
    if sighting.is_fresh:
        since = max(since, sighting.first_seen_ns / 1e9 - _LAST_WRITES_SECS)
    try:
        keys = discovery.subagents_of(sighting.transcript, sighting.session_id, since)
    except (OSError, ValueError):
        return []  # out of reach, or the session's id can be no part of a path
    found = []
    for key in keys:
        stamp = stamp_of(key)
        if stamp is None:
            continue
        if session.live or stamp.modified_at <= sighting.closed_at + _LAST_WRITES_SECS:
            found.append((replace(session, transcript_path=key, parent=sighting.transcript), stamp))
    return found
