"""A field of the wrong type, or a null, costs nothing but itself."""

import copy
import json
from typing import Any

import msgspec
import pytest

from culi_learn.transcripts import events
from culi_learn.transcripts.shapes import Fields
from tests.support.other_hosts import HOSTS
from tests.support.reading import events_of, said_in

ODD = [None, 1.5, 10**30, [None], {"type": []}, "odd"]
# Without these, a record no longer says what it is or what happened.
ESSENTIAL = frozenset(
    "type role payload item message content text id call_id tool_use_id name input arguments "
    "command args toolCalls status history_mode source isSidechain toolCallId "
    "data toolName".split()
)


def paths_in(value, path=()):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield (*path, key)
            yield from paths_in(inner, (*path, key))
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield from paths_in(inner, (*path, index))


def with_odd_value(records, path, odd):
    records = holder = copy.deepcopy(records)
    for step in path[:-1]:
        holder = holder[step]
    holder[path[-1]] = odd
    return records


def story(path):
    """What was said and run."""
    told = []
    for event in events_of(path, events.Turn | events.AgentText | events.ToolCall):
        told.append(event.target if isinstance(event, events.ToolCall) else event.text)
    return told


@pytest.mark.parametrize("host", HOSTS)
def test_no_odd_field_costs_its_record(world, host):
    session = HOSTS[host](world.root / "t" / "s.jsonl", "/repo").corrected().agent("Done.")
    whole = story(session)
    assert whole == ["add a date picker", "npm install dayjs", "no, we use pnpm here", "Done."]
    paths = [path for path in paths_in(session.records) if path[-1] not in ESSENTIAL]
    if not paths:
        pytest.skip("its records have only what they need")
    for path in paths:
        for odd in ODD:
            records = with_odd_value(session.records, path, odd)
            session.path.write_text("".join(json.dumps(record) + "\n" for record in records))
            assert story(session) == whole, (path, odd)


def typed_fields(kind):
    """The names of all fields that any host's records give a type."""
    names = {field.encode_name for field in msgspec.structs.fields(kind) if field.type is not Any}
    for subclass in kind.__subclasses__():
        names |= typed_fields(subclass)
    return names


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("odd", [None, 1.5])
def test_a_record_with_every_other_field_odd_is_read(world, host, odd):
    session = HOSTS[host](world.root / "t" / "s.jsonl", "/repo").corrected().agent("Done.")
    whole = events_of(session)
    extra = dict.fromkeys(typed_fields(Fields) - ESSENTIAL, odd)
    lines = []
    for record in session.records:
        record = json.loads(json.dumps(record), object_hook=lambda fields: extra | fields)
        lines.append(json.dumps(record) + "\n")
    session.path.write_text("".join(lines))
    assert {"git", "usage", "tokens"} < extra.keys()
    assert events_of(session) == whole


def test_an_odd_block_costs_no_other_block(world):
    call = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "make"}}
    content = [None, 7, {"type": "text", "text": []}, call, {"type": "text", "text": "Built."}]
    session = world.session().user("build it").record("assistant", message={"content": content})
    session.user([None, {"type": "tool_result", "tool_use_id": "t1", "content": [3, "ok"]}])
    assert story(session) == ["build it", "Built.", "make"]
    assert events_of(session, events.ToolCall)[0].output == "ok"


@pytest.mark.parametrize("odd", [None, "many", -1, 2**70])
def test_an_odd_count_costs_no_other_count(world, odd):
    usage = {"input_tokens": odd, "cache_read_input_tokens": 90, "output_tokens": 5}
    session = world.session().user("hello").record("assistant", message={"id": "m", "usage": usage})
    assert events_of(session, events.TokenUsage) == [events.TokenUsage("m", 90, 5)]


@pytest.mark.parametrize("odd", [1, "true", ["yes"]])
def test_an_odd_flag_still_marks_a_machines_words(world, odd):
    session = world.session().user("hello there").user("always lint", isMeta=odd)
    assert said_in(session) == ["hello there"]
