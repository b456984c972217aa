"""Note that a session may be read, or that it must not be."""

import os
import time

from culi_learn.hook.payload import Payload
from culi_learn.privacy import sightings
from culi_learn.privacy.ignore_list import IgnoreList
from culi_learn.privacy.sightings import Sighting
from culi_learn.queue.publish import publish_note
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home, plain_name
from culi_learn.system.place import locate

_WITH_A_HISTORY = ("resume", "fork")


def see_session(home: Home, payload: Payload) -> Sighting | None:
    """Bring the session's note up to date. A subagent and our own calls get none."""
    if not payload.transcript_path or payload.in_subagent:
        return None
    if payload.cwd and home.holds(payload.cwd):
        return None
    transcript = os.path.realpath(payload.transcript_path)
    size = sightings.size_of(transcript)
    sighting = sightings.load(home, transcript) or _first_sighting(payload, transcript, size)
    for folder in (sighting.started_in, payload.working_folder):
        if folder and folder not in sighting.places:
            sighting.note_place(folder, locate(folder))
    if _is_ignored(home, sighting):
        sighting.is_ignored = True
        if not sighting.closed_at:
            sighting.close(0)
    else:
        _keep_in_sight(sighting, payload, size)
    sightings.save(home, sighting)
    return sighting


def disable_session(home: Home, payload: Payload) -> None:
    if payload.transcript_path:
        sightings.drop(home, os.path.realpath(payload.transcript_path))
    session = {"session_id": payload.session_id, "transcript_path": payload.transcript_path}
    # One name, so that a session's every hook does not add a file.
    name = plain_name(payload.session_id[:100]) or sightings.short_name(payload.transcript_path)
    publish_note(home, "disabled", {**session}, f"0-{name}")


def _first_sighting(payload: Payload, transcript: str, size: int) -> Sighting:
    sighting = Sighting(
        {"transcript": transcript, "session_id": payload.session_id, "started_in": payload.cwd}
    )
    if payload.event != "SessionStart":
        return sighting
    source = payload.text("source")
    if source not in _WITH_A_HISTORY:
        sighting.is_fresh = not size
    elif transcript.endswith(".json"):  # rewritten whole, so an offset in it means nothing
        sighting.inherits_until = time.time()
    else:
        sighting.note_gap(size)
        if source == "fork" or not size:
            sighting.inherits_until = time.time()
    return sighting


def _keep_in_sight(sighting: Sighting, payload: Payload, size: int) -> None:
    # Since it was closed, the session may have run under another home, or with no hooks.
    if sighting.closed_at and (sighting.is_ignored or payload.event == "SessionStart"):
        sighting.note_gap(size)
    sighting.is_ignored = False
    sighting.reopen()
    if payload.event == "SessionEnd" and size:
        sighting.close(size)


def _is_ignored(home: Home, sighting: Sighting) -> bool:
    place = sighting.place_of(sighting.started_in)
    try:
        return bool(place and IgnoreList.read(home).covering(place, sighting.started_in))
    except UsageError:
        return False  # the worker reads nothing until the list is mended, and then judges
