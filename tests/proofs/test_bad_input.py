"""Seeded fuzzing, and the stated limits under a memory cap."""

import copy
import json
import os
import random
import subprocess
import sys
from functools import partial

import pytest

from culi_learn.hook import main as hook
from culi_learn.hook import queueing
from culi_learn.hosts import registry
from tests.support.answers import PNPM, answer, lesson
from tests.support.other_hosts import HOSTS
from tests.support.systems import limited
from tests.support.world import BIN, complaints

ODD = [None, True, -1, 10**30, 1e308, "", "\0", "\ud83d", "x" * 5000, [], [None], [[]], {}]
ODD += [
    {"type": None},
    {"text": 1},
    "0001-01-01T00:00:00+14:00",
    "9999-12-31T23:59:59Z",
    "/",
    "../..",
]
MEMORY_CAP = 600 * 2**20


def mutated(value, chance):
    """A copy with one part, at any depth, replaced or removed."""
    value = holder = copy.deepcopy(value)
    while holder:
        key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if isinstance(holder[key], dict | list) and holder[key] and chance.random() < 0.75:
            holder = holder[key]
            continue
        if chance.random() < 0.2:
            del holder[key]
        else:
            holder[key] = chance.choice(ODD)
        break
    return value


@pytest.mark.parametrize("host", HOSTS)
def test_no_damaged_record_hides_the_turn_after_it(world, host):
    chance, folder = random.Random(host), world.root / "fuzzed"
    folder.mkdir()
    sample = HOSTS[host](world.root / "sample" / "s.jsonl", world.project)
    sample.corrected().agent("Done.").failed("pytest", "pytest: command not found")
    sample.ran("uv run pytest").edited()
    records = list(sample.records)
    for number in range(150):
        lines = [json.dumps(mutated(r, chance) if chance.random() < 0.4 else r) for r in records]
        cut = chance.randrange(1, len(lines))
        lines[cut] = lines[cut][: chance.choice([None, chance.randrange(len(lines[cut]))])]
        sample.records.clear()
        sample.user(f"and this is turn {number} for sure")
        last = [json.dumps(record) for record in sample.records]
        text = "\n".join([json.dumps(records[0]), *lines[1:], *last, ""])
        (folder / f"{number}.jsonl").write_text(text)
    summary = world.learn(folder, backend="offline")
    assert (summary.failed, world.log()) == (0, ""), summary.notes
    assert len(world.rows("SELECT 1 FROM windows WHERE body LIKE '%for sure%'")) == 150
    for command in ("scan", folder), ("report",), ("cards",):
        assert complaints(world.culi(*command)) == []


def test_no_payload_makes_the_hook_fail_or_say_anything_but_json(world, monkeypatch, capfd):
    world.add(PNPM)
    monkeypatch.setattr(queueing, "detach", lambda *_: None)
    monkeypatch.setattr(hook, "gc", type("Gc", (), {"disable": int, "freeze": int}))
    chance, session = random.Random(2), world.session().corrected()
    fields = {"source": "resume", "prompt": "remember: use pnpm", "error": "npm: not found"}
    fields |= {"tool_input": {"command": "npm i"}, "tool_response": {"error": {"message": "x"}}}
    replies = []
    for _ in range(600):
        host = chance.choice(registry.hosts())
        payload = mutated(session.payload(chance.choice(list(host.hook.kinds)), **fields), chance)
        raw = json.dumps(payload).encode()[: chance.choice([None] * 9 + [30])]
        monkeypatch.setattr(hook, "read_payload", partial(json.loads, raw))
        monkeypatch.setattr(sys, "argv", ["", "--host", host.name])
        assert hook.main() == 0
        out, err = capfd.readouterr()
        assert not err
        assert all(isinstance(json.loads(line), dict) for line in out.splitlines())
        replies.append(out)
    assert any(PNPM in reply for reply in replies)
    assert world.learn(backend="offline").problem is None
    assert not list(world.project.iterdir())
    assert not world.jobs("spool")


def learn_under_the_cap(path):
    cap = limited("RLIMIT_DATA", MEMORY_CAP)
    command = [BIN / "culi", "learn", path, "--json"]
    done = subprocess.run(command, preexec_fn=cap, capture_output=True, timeout=200)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("record", "note"),
    [
        (lambda: b'{"type":"user","message":{"content":"' + b"x" * 65 * 2**20 + b'"}}', "64 MB"),
        (lambda: b'{"type":"user","message":' + b"[" * 10**6 + b"]" * 10**6 + b"}", "1 record"),
        (lambda: b'{"type":"user","message":[' + b"[]," * 20 * 2**20 + b"0]}", "1 record"),
        (lambda: b'{"type":"user","message":{"content":"' + b"log " * 15 * 2**20 + b'"}}', ""),
    ],
    ids=["over 64 MB", "absurd nesting", "millions of values", "just under 64 MB"],
)
def test_a_record_past_a_limit_is_skipped_with_a_note(world, model, record, note):
    model.will(answer(lesson(), repeat=-1))
    session = world.session().user("hello").raw(record() + b"\n").corrected()
    summary = learn_under_the_cap(session.path)
    session.path.unlink()
    assert summary["created"] == 1
    assert note in " ".join(summary["notes"])


@pytest.mark.parametrize("kind", ["fifo", "device"])
def test_what_is_not_a_file_is_skipped_with_a_note(world, model, kind):
    path = world.root / "session.jsonl"
    os.mkfifo(path) if kind == "fifo" else path.symlink_to("/dev/zero")
    assert "not a regular file" in learn_under_the_cap(path)["notes"][0]
    assert not world.jobs()
    assert "not a regular file" in world.culi("scan", path).stderr
    assert world.prompt("remember: be brief", host="codex", transcript_path=str(path)).notice
