"""Cards and guards keep working when the home or the database does not."""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from culi_learn.privacy.forget import forget
from culi_learn.store import snapshot
from culi_learn.store.check import Strength
from culi_learn.store.database import open_database
from culi_learn.system.home import Home
from tests.support.answers import PNPM
from tests.support.crowd import checked, placed, run
from tests.support.systems import limited
from tests.support.world import BIN, Reply

FORMAT_1 = Path(__file__).parents[1] / "proofs" / "format-1"


@pytest.fixture
def card(world):
    return checked(world, PNPM, pattern=["npm"])


def on_a_full_disk(world, event, **fields):
    payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(world.project), **fields}
    done = subprocess.run(
        [BIN / "culi-hook"],
        input=json.dumps(payload).encode(),
        capture_output=True,
        preexec_fn=limited("RLIMIT_FSIZE", 0),
    )
    return Reply(json.loads(done.stdout or "{}"))


def no_room(*_):
    raise OSError("No space left on device")


def is_current(world):
    times = {(world.home / name).stat().st_mtime_ns for name in ("learn.db", "cards.snapshot")}
    return len(times) == 1


def make_unwritable(world):
    """Permissions do not bind root, so a file stands where each folder was."""
    for name in ("sessions", "spool", "seen"):
        shutil.rmtree(world.home / name)
        (world.home / name).touch()


def test_a_database_that_shuts_readers_out_stops_neither_cards_nor_guards(world, card):
    with closing(sqlite3.connect(world.home / "learn.db", isolation_level=None)) as holder:
        holder.execute("PRAGMA locking_mode = EXCLUSIVE")
        holder.execute("BEGIN EXCLUSIVE")
        assert PNPM in world.start().context
        assert run(world, "npm install").denial
        os.utime(world.home / "cards.snapshot", (0, 0))  # as a writer does just before it commits
        assert run(world, "npm install").denial


def test_a_full_disk_stops_neither_cards_nor_guards(world, card):
    assert PNPM in on_a_full_disk(world, "SessionStart").context
    assert on_a_full_disk(world, "PreToolUse", tool_input={"command": "npm i"}).denial


def test_a_remember_that_cannot_be_stored_says_so(world, card):
    notice = on_a_full_disk(world, "UserPromptSubmit", prompt="remember: Use tabs.").notice
    assert "nothing was remembered" in notice
    assert str(world.home) in notice


def test_with_nowhere_to_note_a_retry_once_only_tells(world):
    checked(world, PNPM, Strength.ONCE, pattern=["npm"])
    reply = on_a_full_disk(world, "PreToolUse", tool_input={"command": "npm i"})
    assert not reply.denial
    assert PNPM in reply.context


def test_a_session_is_remembered_though_the_home_cannot_be_written(world):
    checked(world, PNPM, Strength.ONCE, pattern=["npm"])
    placed(world, "Be terse.", commands=["git commit"])
    make_unwritable(world)
    assert run(world, "npm i").denial
    assert not run(world, "npm i").denial
    assert "Be terse." in run(world, "git commit").context
    assert run(world, "git commit") == {}


@pytest.mark.parametrize("damage", ["gone", "empty", "cut", "inside", "another format"])
def test_without_a_sound_snapshot_hooks_take_the_slow_way(world, card, damage):
    file = world.home / "cards.snapshot"
    whole = file.read_bytes()
    times = (file.stat().st_mtime_ns,) * 2
    damaged = {
        "gone": whole,
        "empty": b"",
        "cut": whole[:-9],
        "inside": whole[:80] + b"\xff" * (len(whole) - 80),
        "another format": whole.replace(b"snapshot-", b"snapshot+", 1),
    }
    file.write_bytes(damaged[damage])
    os.utime(file, ns=times)
    if damage == "gone":
        file.unlink()
    assert run(world, "npm install").denial
    assert PNPM in world.start().context
    world.learn(backend="offline")
    assert b"pnpm" in file.read_bytes()
    assert is_current(world)


def test_a_damaged_database_leaves_the_last_guards_on(world, card):
    (world.home / "learn.db").write_bytes(b"not a database" * 500)
    assert run(world, "npm install").denial


def test_a_restored_database_counts_at_once(world, card):
    backup = shutil.copy2(world.home / "learn.db", world.root)
    world.culi("reject", card)
    shutil.copy2(backup, world.home / "learn.db")
    assert run(world, "npm install").denial
    world.learn(backend="offline")
    assert is_current(world)
    assert run(world, "npm install").denial


def test_a_database_that_was_moved_away_takes_its_cards_along(world, card):
    (world.home / "learn.db").unlink()
    assert world.start() == {}


def test_a_change_counts_while_its_writer_is_still_at_work(world, card):
    with open_database(Home()) as db:
        db.cards.save(replace(db.cards.get(card), status="rejected"))
        assert is_current(world)
        assert not run(world, "npm install").denial


def test_a_change_that_could_not_be_published_counts_too(world, card, monkeypatch):
    monkeypatch.setattr(snapshot, "write_atomic", no_room)
    with open_database(Home()) as db:
        db.cards.save(replace(db.cards.get(card), status="rejected"))
    assert not run(world, "npm install").denial


@pytest.mark.parametrize("command", [["learn", "--backend", "offline"], ["cards"], ["status"]])
def test_the_snapshot_stays_current_through_other_commands(world, card, command):
    world.start()
    assert world.culi(*command).returncode == 0
    assert is_current(world)


def test_a_guard_of_format_1_holds_before_and_after_the_upgrade(world):
    shutil.copytree(FORMAT_1, world.home)
    before = (world.home / "learn.db").read_bytes()
    assert run(world, "npm install", cwd="/made-up/shop").denial
    assert (world.home / "learn.db").read_bytes() == before
    world.learn(backend="offline")
    assert world.rows("PRAGMA user_version") == [(2,)]
    assert run(world, "npm install", cwd="/made-up/shop").denial


def test_every_key_is_read_back(world):
    values = {f"key {n} 字": [n, "é" * (n % 7)] for n in range(500)}
    Home().create()
    snapshot.write(Home().snapshot, values, revision=-(2**63))
    with closing(snapshot.Snapshot(Home().snapshot)) as stored:
        assert {key: stored.get(key) for key in values} == values
        assert stored.get("key 500") is None
        assert stored.revision == -(2**63)


def test_with_no_snapshot_and_no_room_the_database_is_still_read(world, card):
    (world.home / "cards.snapshot").unlink()
    assert on_a_full_disk(world, "PreToolUse", tool_input={"command": "npm i"}).denial


def test_a_forgotten_card_leaves_the_snapshot_though_no_new_one_fits(world, card, monkeypatch):
    other = world.add("Deploy to zanzibar.")
    monkeypatch.setattr(snapshot, "write_atomic", no_room)
    with open_database(Home()) as db:
        forget(Home(), db, db.cards.get(other))
    assert not (world.home / "cards.snapshot").exists()
    assert run(world, "npm install").denial


def test_a_publish_that_fails_leaves_the_old_snapshot_outdated(world, card, monkeypatch):
    def fail_after_another_writer_has_marked_it(*_):
        modified_ns = (world.home / "learn.db").stat().st_mtime_ns
        os.utime(world.home / "cards.snapshot", ns=(modified_ns, modified_ns))
        raise PermissionError("it is open in another process")

    with open_database(Home()) as db:
        monkeypatch.setattr(snapshot, "write", fail_after_another_writer_has_marked_it)
        with db.transaction():
            db.cards.save(replace(db.cards.get(card), text="Use bun."))
        assert not is_current(world)
