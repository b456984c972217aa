"""Read a transcript without the worker."""

import json
from contextlib import ExitStack
from unittest.mock import patch

from culi_learn.hosts.transcript import open_session
from culi_learn.signals.builder import WindowBuilder
from culi_learn.signals.window import settled
from culi_learn.transcripts.records import Records
from culi_learn.transcripts.source import START, Bookmark, Unreadable


def events_of(path, kind=object, fast=True):
    """Without `fast`, every line is parsed whole and then fitted, as an odd one is."""
    found = []
    with ExitStack() as stack:
        if not fast:
            stack.enter_context(patch.object(Records, "decode", _parse_and_fit))
        reading = stack.enter_context(open_session(str(getattr(path, "path", path))))
        reading.read(found.append)
    return [event for event in found if isinstance(event, kind)]


def _parse_and_fit(records, block, shape):
    return [shape.fit(parsed) for parsed in records.parse(block)]


def windows_of(path):
    builder = WindowBuilder()
    for event in events_of(path):
        builder.feed(event)
    return settled(builder.signals)


def said_in(path):
    return [window.said for window in windows_of(path) if window.kind == "turn"]


def windows_in_pieces(path, cuts):
    """Let the file grow to each cut in turn, keeping only what a cursor would keep."""
    data = path.read_bytes()
    signals = []
    stored = json.dumps([START, None])
    for cut in [*sorted(cuts), len(data)]:
        path.write_bytes(data[:cut])
        bookmark, builder_state = json.loads(stored)
        builder = WindowBuilder(builder_state)
        try:
            with open_session(str(path), Bookmark(*bookmark)) as reading:
                reading.read(builder.feed)
                bookmark = reading.bookmark(builder.redact)
        except Unreadable:
            continue  # nothing recognised so far, so the cursor stays
        signals += builder.signals
        stored = json.dumps([bookmark, builder.saved()])
    return settled(signals)
