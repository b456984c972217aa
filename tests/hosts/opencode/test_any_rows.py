"""Seeded: any history, read at any moments, and any damage to its rows."""

import json
import random
import time

import pytest

from culi_learn.hosts.opencode.sessions import SESSIONS
from culi_learn.signals.builder import WindowBuilder
from culi_learn.signals.window import settled
from culi_learn.transcripts.source import START, Bookmark
from tests.proofs.test_bad_input import ODD, mutated
from tests.support.reading import windows_of
from tests.support.world import complaints

WORDS = ["no, use pnpm here", "add a date picker", "never push to main", "ok", '"from a run"']
STEPS = [
    lambda session, chance: session.user(chance.choice(WORDS)),
    lambda session, chance: session.user(f"{chance.choice(WORDS)} {chance.random()}"),
    lambda session, chance: session.agent(f"Shall I go on with {chance.random()}?"),
    lambda session, chance: session.agent("On it.", meanwhile=lambda: session.user("and lint it")),
    lambda session, chance: session.agent("Cut off", is_finished=False).agent("Back."),
    lambda session, chance: session.failed("pytest", "pytest: command not found"),
    lambda session, chance: session.ran("uv run pytest"),
    lambda session, chance: session.edited(),
    lambda session, chance: session.rejected("rm x", chance.choice(["", "no, use git rm"])),
    lambda session, chance: session.interrupted("make test"),
    lambda session, chance: session.compacted("So far."),
    lambda session, chance: session.synthetic("A shell line has run.").agent("Seen."),
]
UNDOING = [
    lambda session, chance: session.undo().user("this one instead, please"),
    lambda session, chance: session.undo().redo(),
]


@pytest.fixture
def session(world, version):
    """It does not wait for the clock."""
    return version(world.project, at=time.time() - 1000)


class Follower:
    """Reads a session again and again, and keeps only what a cursor would keep."""

    def __init__(self, session):
        self.session = session
        self.signals = []
        self.stored = json.dumps([START, None])

    def read(self):
        bookmark, state = json.loads(self.stored)
        with SESSIONS.open(self.session.key, Bookmark(*bookmark)) as reading:
            if reading.was_rewritten:
                state = None
            builder = WindowBuilder(state)
            reading.read(builder.feed)
            self.stored = json.dumps([reading.bookmark(builder.redact), builder.saved()])
        self.signals += builder.signals


def followed(session, chance, steps):
    """The windows from readings between any two of the client's writes."""
    follower = Follower(session)
    how_often = chance.choice([0.1, 0.5, 1])

    def perhaps_read():
        if chance.random() < how_often:
            follower.read()

    with session.running():
        session.after_write = perhaps_read
        session.user("hello there")
        for _ in range(20):
            chance.choice(steps)(session, chance)
        follower.read()
    return settled(follower.signals)


@pytest.mark.parametrize("seed", range(12))
def test_reading_in_pieces_gives_the_windows_of_reading_whole(session, seed):
    assert followed(session, random.Random(seed), STEPS) == windows_of(session)


@pytest.mark.parametrize("seed", range(12))
def test_with_undo_the_turns_are_the_same_and_no_fix_is_lost(session, seed):
    """A fix that was seen to work stays true, though its messages are taken back."""
    in_pieces = followed(session, random.Random(seed), STEPS + 2 * UNDOING)
    whole = windows_of(session)
    turns = [window for window in in_pieces if window.kind == "turn"]
    assert turns == [window for window in whole if window.kind == "turn"]
    assert all(window in in_pieces for window in whole)


def damaged(data, chance):
    if chance.random() < 0.85:
        return json.dumps(mutated(json.loads(data), chance))
    return chance.choice([data[: len(data) // 2], b"\xff\x00", "[" * 5000, 7, "[]"])


def test_no_damaged_row_hides_the_turn_after_it(world, session):
    chance = random.Random(session.generation)
    odd_columns = [value for value in ODD if value in (-1, 1e308, "", "\0", "/", "../..")]
    odd_columns += [b"\xff", "[1]", '{"messageID": 1}']
    asked = {"questions": [{"question": "Which?", "options": [{"label": "Yarn"}]}]}
    sample = session.corrected().tool("question", asked, "", {"answers": [["uv"]]})
    with sample.running():
        for step in STEPS:
            step(sample, chance)
    for number in range(40):
        session = sample.fork()
        with session.running():
            for table in session.copied_tables:
                own_rows = f"SELECT id, data FROM {table} WHERE session_id = ?"
                for row, data in session.sql(own_rows, session.id):
                    if chance.random() < 0.4:
                        statement = f"UPDATE {table} SET data = ? WHERE id = ?"
                        session.sql(statement, damaged(data, chance), row)
            session.set(
                chance.choice(["revert", "permission", "directory"]), chance.choice(odd_columns)
            )
            session.agent("Done.").user(f"and this is turn {number} for sure")
    summary = world.learn(sample.file, backend="offline")
    assert (summary.failed, world.log()) == (0, ""), summary.notes
    assert len(world.rows("SELECT 1 FROM windows WHERE body LIKE '%turn % for sure%'")) == 40
    for command in ("scan",), ("report",), ("cards",):
        assert complaints(world.culi(*command)) == []


def test_no_damaged_page_stops_the_worker(world, session):
    chance = random.Random(session.generation)
    session.user("hello")
    with session.running():
        for step in 3 * STEPS:
            step(session, chance)
    whole = session.file.read_bytes()
    session.file.unlink()
    for number in range(60):
        data = bytearray(whole)
        for _ in range(chance.choice([1, 20, 200])):
            data[chance.randrange(len(data))] = chance.randrange(256)
        session.file.with_name(f"opencode-{number}.db").write_bytes(data)
    summary = world.learn(from_start=True, backend="offline")
    assert summary.problem is None
    assert 0 < summary.parked < summary.jobs
    assert "Traceback" not in world.log()
    assert world.json("scan")["hosts"]["opencode"]
