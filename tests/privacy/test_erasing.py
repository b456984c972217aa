"""Erased words leave the home, and the home does not grow with every session."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from culi_learn.privacy import sightings
from culi_learn.system.home import Home
from culi_learn.system.log import log
from tests.support.answers import PNPM, answer, lesson
from tests.support.world import wait_until


@pytest.mark.parametrize(
    "text", ["Prüfe zanzibar täglich.", 'Say "zanzibar" first.', "zanzibar\\n"]
)
def test_forget_finds_a_card_in_the_log_however_it_was_escaped(world, text):

    card = world.add(text)
    for entry in (text, json.dumps([text]), ascii(json.dumps(text)), "an unrelated entry"):
        log(Home(), entry)
    world.culi("forget", card)
    assert b"zanzibar" not in world.stored_bytes()
    assert "an unrelated entry" in world.log()


def test_a_background_run_logs_no_words_of_a_card(world, model):
    model.will(answer(lesson(conflict="Use npm")))
    world.hook(world.session().corrected().payload())
    assert "Use npm" in wait_until(world.log)
    assert "pnpm" not in world.log()


@pytest.mark.parametrize("command", ["forget", "ignore"])
def test_erasing_is_not_called_done_while_a_reader_holds_the_words(world, command):
    world.learn(world.session().corrected("Never deploy to zanzibar."), backend="offline")
    arguments = [command, world.cards()[0]["id"] if command == "forget" else "."]
    gone = b"zanzibar" if command == "forget" else b"date picker"
    with closing(sqlite3.connect(world.home / "learn.db", isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM cards").fetchall()
        done = world.culi(*arguments)
        assert done.returncode == 1
        assert "still in its file" in done.stderr
        reader.execute("COMMIT")
        world.learn(backend="offline")
        assert gone not in world.stored_bytes()


def test_forgetting_a_fix_rewrites_nobodys_turn(world, model):
    model.will(answer(lesson("Use `uv run pytest`.", "uv run pytest")))
    fixed = world.session().failed("pytest", "pytest: command not found").ran("uv run pytest")
    world.learn(fixed)
    said = "run pytest with -n auto"
    sessions = [world.session(cwd=cwd).corrected(said) for cwd in (None, world.repo("other"))]
    world.learn(*sessions, backend="offline")
    world.culi("forget", world.cards()[0]["id"])
    world.learn()
    assert model.sent.count(said) == 2


def test_forgetting_a_rule_leaves_the_turns_of_other_projects(world, model):
    world.learn(world.session(cwd=world.repo("other")).corrected(PNPM), backend="offline")
    world.culi("forget", world.add(PNPM))
    world.learn()
    assert PNPM in model.sent


def test_ignore_erases_the_commands_that_a_cursor_holds(world, model):
    world.learn(world.session().failed("deploy zanzibar", "no route to zanzibar"))
    assert b"zanzibar" in world.stored_bytes()
    world.culi("ignore", ".")
    assert b"zanzibar" not in world.stored_bytes()


def test_an_idle_cursor_drops_its_commands_and_still_counts_nothing_twice(world, model, travel):
    session = world.session().corrected().failed("deploy zanzibar", "no route to zanzibar")
    world.learn(session)
    travel(days=8)
    world.learn()
    assert b"zanzibar" not in world.stored_bytes()
    world.learn(session)
    assert b"zanzibar" not in world.stored_bytes()
    world.learn(session.user("never edit dist/"))
    assert model.sent.count("we use pnpm here") == 1
    assert model.sent.count("never edit dist/") == 1


@pytest.mark.parametrize("backend", ["anthropic", "offline"])
def test_nothing_stays_of_a_session_that_taught_nothing(world, model, travel, backend):
    card = world.add(PNPM)
    session = world.session()
    world.see(session, "SessionStart", source="startup")
    world.see(session.corrected("make it blue").failed("make", "boom"), "SessionEnd")
    world.learn(backend=backend)
    session.path.unlink()
    travel(days=91)
    world.learn(backend=backend)
    assert session.id.encode() not in world.stored_bytes()
    assert not list(world.home.glob("se*/*"))
    assert world.rows("SELECT * FROM window_hashes") == []
    assert world.json("why", card)["deliveries"] == 1


def test_words_that_a_job_waits_for_are_kept(world, model, travel, monkeypatch):
    monkeypatch.setenv("CULI_DAILY_CALLS", "0")
    world.see(session := world.session(at=time.time() - 60).corrected(), "SessionEnd")
    world.learn()
    travel(days=100)
    world.learn()
    session.path.unlink()
    world.learn(ignore_caps=True)
    assert "we use pnpm here" in model.sent


def test_a_paused_inbox_holds_one_file_for_a_session(world, model):
    world.culi("pause")
    session = world.session().corrected()
    for turn in range(5):
        world.see(session.user(f"now part {turn}"), "Stop")
    assert len(world.jobs()) == 1
    world.culi("resume")
    world.learn()
    assert "now part 4" in model.sent


def test_a_disabled_session_leaves_one_note(world):
    for event in ("SessionStart", "UserPromptSubmit", "Stop"):
        world.tell(event, env={"CULI_DISABLE": "1"})
    assert len(world.jobs("spool")) == 1


def test_old_words_go_while_learning_is_paused(world, model, travel):
    world.learn(world.session().corrected("make it zanzibar blue"))
    world.culi("pause")
    travel(days=31)
    world.learn(automatic=True)
    assert b"zanzibar" not in world.stored_bytes()


def test_a_session_that_goes_on_for_months_is_paid_for_once(world, model, travel):
    world.see(session := world.session().corrected(), "Stop")
    for days in (0, 60, 35):
        travel(days=days)
        sighting = sightings.load(Home(), str(session.path))
        sighting.note_hook(session.path.stat().st_size)  # a hook's process cannot travel
        sightings.save(Home(), sighting)
        world.learn(automatic=True)
    world.see(session.user("never edit dist/"), "SessionEnd")
    world.learn(automatic=True)
    assert "never edit dist/" in model.sent
    assert model.sent.count("we use pnpm here") == 1
