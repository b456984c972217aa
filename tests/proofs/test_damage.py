import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from culi_learn.store import database, schema
from tests.support.answers import PNPM, answer, lesson
from tests.support.systems import not_on_windows

FORMAT_1 = Path(__file__).parent / "format-1"


def scribble(file):
    data = bytearray(file.read_bytes())
    data[40_000:60_000] = b"\xa5" * 20_000
    file.write_bytes(data)


def from_the_future(file):
    with closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda file: file.write_bytes(b""), "is damaged"),
        (lambda file: file.write_bytes(b"shopping list " * 999), "is damaged"),
        (lambda file: file.write_bytes(file.read_bytes()[:30_000]), "is damaged"),
        (scribble, "is damaged"),
        (from_the_future, "newer release"),
    ],
    ids=["empty", "text", "cut", "scribbled", "newer"],
)
def test_a_bad_database_stops_the_run_and_is_left_untouched(world, model, damage, cause):
    world.add(PNPM)
    file = world.home / "learn.db"
    damage(file)
    before = file.read_bytes()
    for command in (["learn", world.session().corrected().path], ["remember", "x"]):
        done = world.culi(*command)
        assert done.returncode == 1
        assert cause in done.stderr
        assert "Traceback" not in done.stderr
    assert "learning has stopped" in world.start().notice
    assert file.read_bytes() == before
    assert world.jobs()
    assert not model.requests


@pytest.mark.parametrize("backup", [False, True])
def test_replacing_the_database_resets_no_cap(world, model, monkeypatch, travel, backup):
    monkeypatch.setenv("CULI_DAILY_CALLS", "2")
    file = world.home / "learn.db"
    world.learn(world.session().corrected())
    earlier = file.read_bytes()
    world.learn(world.session().corrected())
    file.write_bytes(earlier) if backup else file.unlink()
    assert world.learn(world.session().corrected()).capped
    assert len(model.requests) == 2
    travel(days=1)
    assert world.learn().usage.calls == 1


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\xff\xfe",
        b"[]",
        b'{"transcript_path": 7}',
        b'{"transcript_path": "a\\u0000"}',
        b"[" * 99999,
    ],
    ids=lambda content: str(content[:24]),
)
def test_a_corrupt_job_is_parked_and_a_corrupt_note_stops_nothing(world, model, content):
    model.will(answer(lesson()))
    world.learn()
    for name in ("inbox/0.json", "spool/0.remember.json", "noticed.json", "stopped.json"):
        (world.home / name).write_bytes(content)
    (world.home / "spent.json").write_bytes(content)
    summary = world.learn(world.session().corrected())
    assert (summary.parked, summary.created) == (1, 1)
    assert world.jobs("inbox/failed")[0].read_bytes() == content


def test_a_home_of_format_1_opens_whole(world):
    shutil.copytree(FORMAT_1, world.home)
    cards = {card["text"]: card for card in world.json("cards")}
    assert cards.keys() == {PNPM, "Be brief.", "Use tabs."}
    pnpm = cards[PNPM]
    assert (pnpm["status"], pnpm["guards"], pnpm["deliveries"]) == ("active", ["npm"], 1)
    assert pnpm["evidence"][0]["quote"] == "no, we use pnpm here"
    assert PNPM in world.start(cwd="/made-up/shop").context
    assert world.json("status", "--calls")["calls"][0]["state"] == "findings"


@not_on_windows("its queued job names a path on Linux")
def test_what_waited_in_a_home_of_format_1_is_mined(world, model):
    shutil.copytree(FORMAT_1, world.home)
    assert world.learn().mined == 1
    assert "never edit dist/" in model.sent
    assert len(world.cards()) == 3


def test_a_home_of_format_2_opens_whole(world):
    shutil.copytree(FORMAT_1.with_name("format-2"), world.home)
    guarded, pinned = world.json("cards")
    assert guarded["when"]["words"] == ["codegen"]
    assert (guarded["check"], guarded["strength"]) == ({"path": ["generated/"]}, "once")
    assert (pinned["scope"], pinned["qualifier"], pinned["pinned"]) == ("dir", "web", True)
    assert "vitest" in world.start(cwd="/made-up/shop").context


@pytest.mark.parametrize("version", [1, 2])
def test_each_format_is_still_made_by_its_steps(world, version):
    """A released step never changes: a change to the schema is a new step."""
    home = FORMAT_1.with_name(f"format-{version}")
    layout = "SELECT sql FROM sqlite_master ORDER BY name"
    stored = sqlite3.connect(shutil.copy(home / "learn.db", world.root))
    with closing(stored), closing(sqlite3.connect(":memory:")) as fresh:
        fresh.executescript(";".join(schema.STEPS[:version]))
        assert fresh.execute(layout).fetchall() == stored.execute(layout).fetchall()


def test_a_migration_happens_whole_or_not_at_all(world, monkeypatch):
    shutil.copytree(FORMAT_1, world.home)
    step = "ALTER TABLE cards ADD COLUMN colour TEXT DEFAULT 'red'"
    monkeypatch.setattr(database, "STEPS", (*schema.STEPS, step + "; SELECT nonsense"))
    with pytest.raises(sqlite3.OperationalError):
        world.learn(backend="offline")
    monkeypatch.setattr(database, "STEPS", (*schema.STEPS, step))
    world.learn(backend="offline")
    assert world.rows("SELECT DISTINCT colour FROM cards") == [("red",)]
    assert world.rows("PRAGMA user_version") == [(len(schema.STEPS) + 1,)]


@pytest.mark.parametrize(("has_run", "advice"), [(True, "so is what"), (False, "folders again")])
def test_the_advice_on_damage_says_whether_exclusions_are_safe(world, has_run, advice):
    shutil.copytree(FORMAT_1, world.home)
    if has_run:
        world.learn(backend="offline")
    scribble(world.home / "learn.db")
    assert advice in world.culi("learn").stderr
