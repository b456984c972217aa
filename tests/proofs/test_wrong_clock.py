"""A clock that is wrong for a while does no lasting harm."""

import os
import time

import pytest

from culi_learn.privacy import sightings
from culi_learn.system.home import Home
from tests.support.answers import PNPM, answer, lesson

HOUR = 3600
NPM = "Use npm, not pnpm, in this repository."


def states(world):
    return [(card["status"], pytest.approx(card["confidence"], 0.01)) for card in world.cards()]


@pytest.mark.parametrize("days", [45, 170, 365, 3650, -365])
@pytest.mark.parametrize("has_run", [True, False])
def test_a_run_on_the_wrong_day_ages_no_card(world, travel, days, has_run):
    world.add("Inferred.", stated=False, confidence=0.8)
    world.add("Waiting.", status="candidate", confidence=0.7)
    if has_run:
        world.learn(backend="offline")
    for step in (days, -days):
        travel(days=step)
        world.learn(backend="offline")
    assert states(world) == [("active", 0.8), ("candidate", 0.7)]
    travel(days=31)
    assert world.learn(backend="offline").retired == 1  # real time still counts


def test_a_card_from_a_run_a_year_behind_is_fresh_afterwards(world, model, travel):
    model.will(answer(lesson(explicit=False)))
    world.learn()
    travel(days=-365)
    world.learn(world.session().corrected())
    travel(days=365)
    world.learn()
    assert states(world) == [("candidate", 0.9)]


def test_a_run_years_ahead_drops_no_waiting_work_and_no_receipt(world, model, travel):
    model.will(answer(style=[{"text": "Terse", "quote": "we use"}]))
    world.learn(world.session().corrected())
    world.learn(world.session().corrected("never edit dist/"), backend="offline")
    world.see(unplugged := world.session().corrected("never edit build/"), "SessionEnd")
    unplugged.path.rename(world.root / "hidden")
    travel(days=1000)
    world.learn(backend="offline")
    travel(days=-1000)
    (world.root / "hidden").rename(unplugged.path)
    world.learn()
    assert "never edit dist/" in model.sent
    assert "never edit build/" in model.sent
    assert world.json("status")["today"]["calls"] == 2
    assert len(world.rows("SELECT * FROM observations")) == 1


@pytest.mark.parametrize("mined", ["before", "after"])
@pytest.mark.parametrize("file_time_too", [True, False])
def test_a_rule_dated_ahead_yields_to_a_later_remember(world, model, mined, file_time_too):
    model.will(answer(lesson()))
    session = world.session(at=time.time() + 8 * HOUR).corrected()
    if file_time_too:
        os.utime(session.path, (session.at, session.at))
    if mined == "before":
        world.learn(session)
    world.culi("remember", NPM)
    world.learn(session)
    assert [card["text"] for card in world.cards("active")] == [NPM]


@pytest.mark.parametrize("ahead", [30, 8 * HOUR])
def test_a_card_that_is_stored_with_a_future_time_yields_to_a_remember(world, ahead):
    world.add(PNPM, said_at=time.time() + ahead)
    world.prompt(f"remember: {NPM}")
    assert [card["text"] for card in world.cards("active")] == [NPM]


def test_turns_dated_ahead_keep_their_order(world, model):
    session = world.session(at=time.time() + 8 * HOUR).corrected().user("back to npm, not pnpm")
    model.will(answer(lesson(NPM, "back to npm, not pnpm"), lesson()))
    world.learn(session)
    assert [card["text"] for card in world.cards("active")] == [NPM]


def test_a_call_dated_ahead_does_not_throttle_its_session(world, model, travel):
    session = world.session().corrected()
    world.see(session, "Stop")
    travel(minutes=30)
    world.learn(automatic=True)
    travel(minutes=-30)
    world.see(session.user("never edit dist/"), "Stop")
    assert world.learn(automatic=True).usage.calls == 1


def test_a_remine_dated_ahead_does_not_block_the_next(world, model, travel):
    session = world.session().corrected()
    for step in (365, -365):
        travel(days=step)
        assert world.learn(session, from_start=True).usage.calls == 1


def test_a_cap_that_was_reached_a_year_ahead_is_no_news_today(world, model, travel, monkeypatch):
    monkeypatch.setenv("CULI_DAILY_CALLS", "0")
    travel(days=365)
    assert world.learn(world.session().corrected()).capped
    assert not world.start().notice


def test_a_fork_that_was_noted_hours_ahead_is_still_learned_from(world, model):
    session = world.session()
    world.see(session, "SessionStart", source="fork")
    sighting = sightings.load(Home(), str(session.path))
    sighting.inherits_until += 8 * HOUR
    sightings.save(Home(), sighting)
    world.see(session, "UserPromptSubmit", prompt="add a date picker")
    session.at = time.time()
    world.see(session.corrected(), "SessionEnd")
    world.learn(automatic=True)
    assert "pnpm" in model.sent
