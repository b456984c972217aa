import os
import time

import pytest

from culi_learn.queue import inbox
from culi_learn.system.home import Home
from tests.support.answers import PNPM, answer, lesson
from tests.support.world import wait_until


def stop(world, session, live=True):
    """What the worker does after a Stop hook. Returns how many calls it made."""
    inbox.add(Home(), inbox.Job(str(session.path), session.id, live=live))
    return world.learn(automatic=True).usage.calls


@pytest.mark.parametrize(("host", "event"), [("claude", "Stop"), ("gemini", "AfterAgent")])
def test_a_correction_is_learned_while_its_session_goes_on(world, model, host, event):
    model.will(answer(lesson()))
    done = world.hook(world.session().corrected().payload(event), "--host", host)
    assert done.stdout == ""
    assert wait_until(world.cards)[0]["text"] == PNPM


def test_subagents_and_work_in_our_own_home_are_skipped(world):
    session = world.session().corrected()
    world.hook(session.payload("SubagentStop"))
    world.hook(session.payload("Stop", agent_id="a1"))
    world.hook(session.payload("Stop", cwd=str(world.home / "calls")))
    assert not world.jobs()


def test_calls_are_ten_minutes_apart_and_three_an_hour(world, model, travel):
    session, calls = world.session().user("add a date picker"), []
    for minutes in (0, 5, 6, 11, 11, 11, 12):
        travel(minutes=minutes)
        calls.append(stop(world, session.user(f"now the part of minute {len(calls)}")))
    assert calls == [1, 0, 1, 1, 0, 0, 0]
    travel(minutes=5)
    os.utime(session.path, (time.time(), time.time()))  # it is still going
    assert stop(world, session) == 1
    assert all(f"minute {n}" in model.sent for n in range(7))


def test_only_a_newly_typed_turn_leads_to_a_call(world, model):
    session = world.session().user("add a date picker")
    session.failed("pytest", "bash: pytest: command not found").ran("uv run pytest")
    assert stop(world, session) == 0
    assert stop(world, session, live=False) == 1


@pytest.mark.parametrize("refusal", ["throttle", "cap"])
def test_the_offline_rules_run_while_the_windows_wait(world, model, monkeypatch, refusal):
    session = world.session().user("add a date picker").user("make it blue")
    assert stop(world, session) == 1
    if refusal == "cap":
        monkeypatch.setenv("CULI_DAILY_CALLS", "1")
        session = world.session().user("add a footer")
    assert stop(world, session.agent("Done.").user("Always use tabs in Makefiles.")) == 0
    assert [card["status"] for card in world.cards()] == ["candidate"]
    assert world.jobs()
    monkeypatch.setenv("CULI_DAILY_CALLS", "9")
    model.will(answer(lesson("Use tabs in Makefiles.", "Always use tabs in Makefiles")))
    assert stop(world, session, live=False) == 1
    assert [card["status"] for card in world.cards()] == ["active"]
    assert not world.jobs()


def test_a_long_live_session_makes_one_call_at_a_time(world, model):
    session = world.session()
    for number in range(120):
        session.agent("Done.").user(f"Step {number}: " + "please adjust the layout a bit. " * 12)
    assert stop(world, session) == 1
    assert world.jobs()
