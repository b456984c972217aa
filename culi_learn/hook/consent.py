"""Note that a session may be read, or that it must not be."""

import os
import time

from culi_learn.hosts.moment import Kind, Moment, Start
from culi_learn.privacy import sightings
from culi_learn.privacy.ignore_list import IgnoreList
from culi_learn.privacy.sightings import Sighting
from culi_learn.queue.publish import publish_note
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home, plain_name
from culi_learn.system.place import locate


def see_session(home: Home, moment: Moment) -> Sighting | None:
    """Bring the session's note up to date. A subagent and our own calls get none."""
    if not moment.transcript or moment.in_subagent:
        return None
    if moment.started_in and home.holds(moment.started_in):
        return None
    transcript = os.path.realpath(moment.transcript)
    size = sightings.size_of(transcript)
    sighting = sightings.load(home, transcript)
    if sighting is None and moment.is_seen_by_prompts:
        sighting = sightings.take_over(home, transcript)
    sighting = sighting or _first_sighting(moment, transcript, size)
    sighting.other_roots = sorted({*sighting.other_roots, *moment.other_roots})
    for folder in (sighting.started_in, moment.working_folder, *moment.other_roots):
        if folder and sighting.place_of(folder) is None:
            sighting.note_place(folder, locate(folder))
    roots = (sighting.started_in, *sighting.other_roots)
    if any(_is_ignored(home, sighting, root) for root in roots):
        sighting.is_ignored = True
        if not sighting.closed_at:
            sighting.close(0)
    else:
        _keep_in_sight(sighting, moment, size)
        if moment.kind == Kind.PROMPT and moment.notes_prompts:
            sighting.note_prompt(moment.prompt, is_typed=not moment.is_scripted)
    sightings.save(home, sighting)
    return sighting


def disable_session(home: Home, moment: Moment) -> None:
    if moment.transcript:
        sightings.drop(home, os.path.realpath(moment.transcript))
    # One name, so that a session's every hook does not add a file.
    name = plain_name(moment.session_id[:100]) or sightings.short_name(moment.transcript)
    note: dict[str, object] = {
        "session_id": moment.session_id,
        "transcript_path": moment.transcript,
    }
    publish_note(home, "disabled", note, f"0-{name}")


def _first_sighting(moment: Moment, transcript: str, size: int) -> Sighting:
    sighting = Sighting(
        {"transcript": transcript, "session_id": moment.session_id, "started_in": moment.started_in}
    )
    sighting.note_hook(size)
    sighting.is_seen_by_prompts = moment.is_seen_by_prompts
    if moment.resumes_unannounced and size:
        sighting.note_gap(size)
        return sighting
    if moment.kind != Kind.START:
        return sighting
    has_a_history = moment.start in (Start.RESUMED, Start.FORKED)
    if not has_a_history:
        sighting.is_fresh = not size
    elif moment.is_transcript_rewritten:  # so an offset in it means nothing
        sighting.inherits_until = time.time()
    else:
        sighting.note_gap(size)
        if moment.start == Start.FORKED or not size:
            sighting.inherits_until = time.time()
    return sighting


def _keep_in_sight(sighting: Sighting, moment: Moment, size: int) -> None:
    # Since it was closed, the session may have run under another home, or with no hooks.
    comes_back = moment.kind == Kind.START and moment.start != Start.COMPACTED
    if moment.kind == Kind.PROMPT and moment.resumes_unannounced:
        comes_back = True
    if comes_back:
        sighting.close_if_gone_on(moment.written_at or sightings.modified_at(sighting.transcript))
    if sighting.closed_at and (sighting.is_ignored or comes_back):
        sighting.note_gap(size)
    sighting.is_ignored = False
    sighting.reopen()
    sighting.note_hook(size)
    # A file that is not there yet may still be written, and must not be closed at its start.
    has_begun = size or moment.is_transcript_rewritten
    if moment.kind == Kind.SESSION_END and has_begun:
        sighting.close(size)


def _is_ignored(home: Home, sighting: Sighting, folder: str) -> bool:
    place = sighting.place_of(folder)
    if place is None:
        return False
    try:
        return bool(IgnoreList.read(home).covering(place, folder))
    except UsageError:
        return False  # the worker reads nothing until the list is mended, and then judges
