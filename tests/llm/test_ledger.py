import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from culi_learn.llm.prices import price_of
from culi_learn.system.config import Price
from tests.support.answers import answer, lesson

HAIKU, SONNET = "claude-haiku-5-5", "claude-sonnet-5-6"
TOKENS = {"input_tokens": 1000, "output_tokens": 100}


def charged(world):
    return [usd for (usd,) in world.rows("SELECT charged_usd FROM calls")]


def test_a_backlog_stops_at_the_daily_cap(world, model, monkeypatch, travel):
    monkeypatch.setenv("CULI_DAILY_CALLS", "5")
    model.will({"text": "not JSON"}, {"status": 500})
    for n in range(300):
        session = world.session()
        for k in range(3):
            session.agent("Done.").user(f"no, case {n}.{k}: " + "keep the handlers small " * 15)
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda _: world.culi("learn", world.root / "transcripts"), range(3)))
    assert [run.returncode for run in runs] == [0, 0, 0]
    assert len(model.requests) == 5
    assert 200 < len(world.jobs()) < 300
    assert world.learn().capped
    assert len(model.requests) == 5
    travel(days=1)
    assert world.learn().usage.calls == 5


def test_the_worst_case_must_fit_before_a_call_is_sent(world, model, monkeypatch):
    monkeypatch.setenv("CULI_DAILY_USD", "0.002")  # 4,000 output tokens alone cost this much
    assert world.learn(world.session().corrected()).capped
    assert world.jobs()
    assert not model.requests


@pytest.mark.parametrize(
    "bad",
    [
        {"text": "Sure! Here you go."},
        {"json": {"style": []}},
        answer(lesson(confidence=90)),
        answer(stop_reason="max_tokens"),
        answer(stop_reason="refusal"),
    ],
)
def test_a_bad_answer_escalates_once_and_both_calls_are_charged(world, model, bad):
    model.will(bad | {"usage": TOKENS}, answer(lesson(), usage=TOKENS))
    assert world.learn(world.session().corrected()).created == 1
    assert model.models == [HAIKU, SONNET]
    assert charged(world) == pytest.approx([0.00015, 0.003])


@pytest.mark.parametrize(
    ("refusal", "fix"),
    [
        ({"status": 401}, "ANTHROPIC_API_KEY"),
        ({"status": 402}, "credit"),
        ({"status": 400, "message": "Your credit balance is too low"}, "Add credit"),
        ({"status": 400, "message": "This organization has been disabled."}, "disabled"),
        ({"status": 429}, "rate limit"),
        ({"status": 404}, "cheap_model"),
    ],
)
def test_a_refusal_stops_the_run_and_uses_no_attempt(world, model, refusal, fix):
    model.will(refusal | {"repeat": -1})
    sessions = [world.session(cwd=f"/repo{n}").corrected() for n in range(3)]
    for run in range(1, 5):
        summary = world.learn(*sessions, ignore_caps=True)
        assert summary.backend_down
        assert fix in summary.problem
        assert len(model.requests) == run
    assert len(world.jobs()) == 3
    assert sum(charged(world)) == 0


def test_no_network_is_an_outage_that_costs_nothing(world, model, monkeypatch):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # bound but not listening
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{ours.getsockname()[1]}")
        done = world.culi("learn", world.session().corrected().path)
    assert done.returncode == 1
    assert "Check the network" in done.stderr
    assert charged(world) == [0, 0]
    assert world.jobs()


@pytest.mark.parametrize("cut", [{"truncate": True}, {"stream_error": "overloaded_error"}])
def test_a_broken_stream_is_retried_once_and_keeps_its_reservation(world, model, cut):
    model.will(cut, answer(lesson(), usage=TOKENS))
    assert world.learn(world.session().corrected()).created == 1
    assert model.models == [HAIKU, HAIKU]
    assert charged(world)[0] > 0.002


def test_pings_do_not_extend_our_deadline(world, model, monkeypatch):
    monkeypatch.setenv("CULI_CLI_TIMEOUT_SECS", "1")
    model.will({"pings": 120, "repeat": -1})
    summary = world.learn(world.session().corrected())
    assert (summary.failed, summary.backend_down, len(model.requests)) == (1, False, 2)


def test_automatic_runs_wait_for_the_providers_reset(world, model, travel):
    model.will({"status": 429, "headers": {"retry-after": 7200}})
    world.learn(world.session().corrected())
    travel(minutes=100)
    assert world.learn(automatic=True).backend_down
    assert len(model.requests) == 1
    travel(minutes=21)
    assert world.learn(automatic=True).mined == 1
    assert world.json("status")["outage"] is None


def test_a_new_key_ends_the_back_off(world, model, monkeypatch):
    model.will({"status": 401})
    world.learn(world.session().corrected())
    assert world.learn(automatic=True).backend_down
    assert len(model.requests) == 1
    monkeypatch.setenv("ANTHROPIC_API_KEY", "another-made-up-key")
    assert world.learn(automatic=True).mined == 1


def test_an_unknown_model_is_charged_at_the_top_rate_unless_priced(world, model):
    model.will(answer(usage=TOKENS, repeat=2))
    world.learn(world.session().corrected(), model="mystery")
    world.configure("[prices.mystery]\ninput = 1\noutput = 1\n")
    world.learn(world.session().corrected(), model="mystery")
    assert charged(world) == pytest.approx([0.018, 0.0011])


def test_prices_follow_snapshots_and_announced_changes():
    today = time.strftime("%Y-%m-%d")
    assert price_of(f"{HAIKU}-20261001", {}, today) == Price(0.10, 0.50, 0.01, 0.125)
    assert price_of("gemini-3.8-flash", {}, "2026-12-31").input == 0.75
    assert price_of("gemini-3.8-flash", {}, "2027-01-01").input == 1.50


@pytest.mark.parametrize("project", ["shop", "other"])
def test_a_request_that_always_breaks_off_starves_no_other_job(world, model, project):
    model.will({"match": "kumquat", "truncate": True, "repeat": -1}, answer(lesson()))
    broken = world.session(at=1e9).corrected("no, use kumquat")
    world.learn(broken, world.session(cwd=world.root / project).corrected())
    for _ in range(3):
        world.learn()
    assert world.cards("active")


def test_an_escalation_that_cannot_fit_the_cap_starves_no_other_job(world, model, monkeypatch):
    monkeypatch.setenv("CULI_DAILY_USD", "0.03")
    model.will({"match": "kumquat", "text": "Sure."}, answer(lesson()))
    broken = world.session(at=1e9, cwd=world.root / "other").corrected("no, use kumquat")
    summary = world.learn(broken, world.session().corrected())
    assert (summary.created, summary.failed, summary.capped, summary.usage.calls) == (1, 1, True, 2)
