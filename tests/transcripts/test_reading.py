"""Positions and bookmarks in a session's file."""

import pytest

from culi_learn.hosts.transcript import open_session
from culi_learn.transcripts import events, records
from culi_learn.transcripts.source import Bookmark


def texts(found):
    return [event.text for event in found if isinstance(event, events.Turn)]


@pytest.mark.parametrize("block_bytes", [1, 300, 2**18])
def test_a_reading_takes_just_the_lines_that_start_before_a_position(
    world, monkeypatch, block_bytes
):
    monkeypatch.setattr(records, "_BLOCK_BYTES", block_bytes)
    session = world.session()
    ends = []
    for number in range(12):
        ends.append(session.user(f"turn {number}").path.stat().st_size)
    for lines, end in enumerate(ends, start=1):
        for until in (end - 100, end - 1, end):
            found = []
            with open_session(str(session.path)) as reading:
                reading.read(found.append, until)
                assert reading.position == end
                assert len(texts(found)) == lines
                reading.read(found.append)
            assert texts(found) == [f"turn {number}" for number in range(12)]


def test_a_damaged_line_costs_none_of_the_lines_around_it(world):
    session = world.session()
    for number in range(200):
        session.user(f"turn {number}")
        if number % 50 == 49:
            session.raw('{"type":"user","message":{"content":"cut o\n')
    found = []
    with open_session(str(session.path)) as reading:
        reading.read(found.append)
    assert texts(found) == [f"turn {number}" for number in range(200)]
    assert reading.notes == ["skipped 4 records (not valid JSON, or nested too deeply)"]


def test_a_bookmark_in_the_first_releases_form_carries_on(world):
    path = world.root / "s.jsonl"
    read = b'{"type":"queue-operation","operation":"enqueue","content":"use uv"}\n'
    path.write_bytes(
        read + b'{"type":"user","uuid":"u1","message":{"content":"use uv"}}\n'
        b'{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t1"}]}}\n'
    )
    memory = {
        "host": "claude",
        "context": ["s1", "/repo", "main", ""],
        "calls": {"t1": ["shell", "make", 7]},
        "early_results": {},
        "done": {},
        "queued": [[2344927141, "s1:2344927141"]],
        "prompts": {},
    }
    stored = Bookmark(len(read), "df30f6d016eeb8d8982beba1", memory)
    found = []
    with open_session(str(path), stored) as reading:
        reading.read(found.append)
    assert not reading.was_rewritten
    assert found == [
        events.Echo("s1:2344927141", events.Turn("u1", "", "use uv")),
        events.ToolCall("t1", "", "shell", "make", 7, False, "", 0),
    ]
