"""Read a transcript without the worker."""

import json

from culi_learn.hosts.transcript import Transcript
from culi_learn.signals.builder import WindowBuilder
from culi_learn.signals.window import settled
from culi_learn.transcripts.records import Unreadable, open_transcript


def events_of(path, kind=object, fast=True):
    path, found = str(getattr(path, "path", path)), []
    with open_transcript(path) as file:
        Transcript(file, path).read(found.append, fast=fast)
    return [event for event in found if isinstance(event, kind)]


def windows_of(path):
    builder = WindowBuilder()
    for event in events_of(path):
        builder.feed(event)
    return settled(builder.signals)


def said_in(path):
    return [window.said for window in windows_of(path) if window.kind == "turn"]


def windows_in_pieces(path, cuts):
    """Let the file grow to each cut in turn, keeping only what a cursor would keep."""
    data, signals = path.read_bytes(), []
    offset, state = 0, "[null, null]"
    for cut in [*sorted(cuts), len(data)]:
        path.write_bytes(data[:cut])
        reader_state, builder_state = json.loads(state)
        builder = WindowBuilder(builder_state)
        with open_transcript(str(path)) as file:
            transcript = Transcript(file, str(path), offset, reader_state)
            try:
                transcript.read(builder.feed)
            except Unreadable:
                continue  # nothing recognised so far, so the cursor stays
        signals += builder.signals
        offset, state = (
            transcript.offset,
            json.dumps([transcript.saved(builder.redact), builder.saved()]),
        )
    return settled(signals)
