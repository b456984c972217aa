"""What every backend must do. A new one is added to the `wire` fixture."""

import json

import pytest

from culi_learn.llm.backend import Request
from culi_learn.llm.choose import choose
from culi_learn.llm.metered import MeteredModel, Question
from culi_learn.llm.verdict import Verdict, schema_of
from culi_learn.llm.watch import Cancelled
from culi_learn.mine import prompt
from culi_learn.mine.plan import CALL_BYTES
from culi_learn.store.database import open_database
from culi_learn.system import config
from culi_learn.system.home import Home
from tests.llm.backends.conftest import CLIENTS, attempts, receipts, states
from tests.support.answers import PNPM, answer, lesson
from tests.support.fake_client import FakeClient

TOKENS = {"input_tokens": 1000, "output_tokens": 100}


@pytest.fixture(params=["anthropic", "openai", "ollama", *CLIENTS])
def wire(request, use):
    return use(request.param)


@pytest.fixture
def metered(wire):
    settings = config.load(Home())
    with open_database(Home()) as db:
        yield MeteredModel(choose(settings, automatic=False), db, settings)


def test_findings_become_cards_and_leave_a_receipt(world, wire, metered):
    wire.will(answer(lesson(), usage=TOKENS))
    assert metered.backend.check() is None
    assert not wire.requests
    world.learn(world.session().corrected())
    assert [card["text"] for card in world.cards()] == [PNPM]
    (call,) = receipts(world)
    assert (call["state"], call["attempt"], call["model_swapped"]) == ("findings", 1, False)
    assert [call["requested_model"]] == wire.models == [metered.backend.cheap_model]
    assert (call["input_tokens"], call["output_tokens"]) == (1000, 100)
    assert 0 < call["cost_usd"] == call["charged_usd"] < 0.001
    assert call["account"]
    assert call["input_hash"]
    assert call["started_at"] <= call["ended_at"]
    for private in ("pnpm", "made-up-key", "You find what"):
        assert private not in json.dumps(call)


def test_an_empty_list_is_clean(world, wire):
    assert world.learn(world.session().corrected()).mined == 1
    assert states(world) == ["clean"]
    assert not world.jobs()


def test_only_one_escalation_follows_an_invalid_verdict(world, wire, metered):
    wire.will({"text": "Sure! No lessons here."}, {"json": {"wrong": 1}})
    summary = world.learn(world.session().corrected())
    assert wire.models == [metered.backend.cheap_model, metered.backend.strong_model]
    assert states(world) == ["invalid_verdict"] * 2
    assert attempts(world) == [1]
    assert not summary.backend_down
    assert receipts(world)[1]["why"].startswith("escalation")


@pytest.mark.parametrize(
    ("refusal", "state", "fix"),
    [
        ({"status": 401}, "auth_or_input_blocked", "then run `culi learn`"),
        ({"status": 404, "message": "model x not found"}, "auth_or_input_blocked", "cheap_model"),
        ({"status": 429}, "provider_or_transport_failure", "resumes"),
    ],
)
def test_a_refusal_is_not_retried_and_costs_nothing(world, wire, refusal, state, fix):
    wire.will(refusal)
    summary = world.learn(world.session().corrected())
    assert summary.backend_down
    assert fix in summary.problem
    assert (states(world), attempts(world), summary.usage.cost_usd) == ([state], [0], 0)


def test_a_server_error_is_retried_once_on_the_same_model(world, wire):
    wire.will({"status": 500, "repeat": -1})
    assert world.learn(world.session().corrected()).backend_down
    assert states(world) == ["provider_or_transport_failure"] * 2
    assert attempts(world) == [0]
    assert len(set(wire.models)) == 1
    assert all(call["cost_usd"] is None and call["charged_usd"] for call in receipts(world))


def test_too_long_a_prompt_fails_only_its_job(world, wire):
    wire.will({"status": 400, "message": "This exceeds the model's context window"})
    assert not world.learn(world.session().corrected()).backend_down
    assert (states(world), attempts(world)) == (["auth_or_input_blocked"], [1])


def test_a_timeout_is_retried_once_and_uses_one_attempt(world, wire, monkeypatch):
    monkeypatch.setenv("CULI_CLI_TIMEOUT_SECS", "0.3")
    wire.will({"delay": 60, "repeat": -1})
    assert not world.learn(world.session().corrected()).backend_down
    assert (states(world), attempts(world)) == (["timed_out"] * 2, [1])


def test_a_swapped_model_is_flagged_and_priced_as_what_ran(world, wire):
    if getattr(wire, "name", "") == "opencode":
        pytest.skip("OpenCode does not say which model answered")
    wire.will(answer(model="gpt-6.2-astra", usage=TOKENS))
    world.configure(
        'cheap_model = "small"\nprices."gpt-6.2-astra" = {input = 8, output = 40}'
        if type(wire).__name__ == "MockOllama"
        else ""
    )
    summary = world.learn(world.session().corrected())
    (call,) = receipts(world)
    assert (call["model_swapped"], call["actual_model"]) == (True, "gpt-6.2-astra")
    assert call["cost_usd"] == pytest.approx(0.012)
    assert "gpt-6.2-astra" in summary.notes[0]


def test_a_background_call_has_its_own_schema_and_limit_and_fits_its_share(wire, metered, travel):
    travel(days=30)  # past the announced price rises
    wire.will({"json": {"haiku_line": "old pond"}})

    class Haiku(Verdict):
        haiku_line: str

    request = Request("Be brief.", schema_of(Haiku), {"notes": "x" * 10_000}, 1500)
    question = Question("style", request, json.loads, tier="strong", background_share=True)
    assert metered.ask(question) == {"haiku_line": "old pond"}
    assert "haiku_line" in wire.sent
    assert "1500" in wire.sent or metered.backend.name == "codex-cli"  # which has no such setting


def test_the_largest_mining_call_can_escalate_under_the_default_cap(wire, metered, travel):
    travel(days=30)
    # A token for each byte, and cards and instructions in a script of three bytes a letter.
    data = {"sessions": "x" * CALL_BYTES, "related": "字" * 4500}
    request = Request(prompt.SYSTEM, prompt.request([], [], []).schema, data)
    usage = {"input_tokens": 2 * request.size_bytes, "output_tokens": 2 * 4000}  # two requests
    wire.will({"text": "Hm.", "usage": usage}, {"json": {}})
    assert metered.ask(Question("mine", request, json.loads)) == {}


def test_cancellation_is_a_named_state(world, wire, metered):
    wire.will({"delay": 60})
    metered._on_heartbeat = lambda beat: metered.cancel.set()
    with pytest.raises(Cancelled):
        metered.ask(Question("mine", Request("Be brief.", schema_of(Verdict), {}), json.loads))
    assert states(world) == ["cancelled"]


def test_our_own_bug_is_a_named_state(world, metered):
    question = Question(
        "mine", Request("", schema_of(Verdict), {}), json.loads, lambda answer: 1 / 0
    )
    with pytest.raises(ZeroDivisionError):
        metered.ask(question)
    assert states(world) == ["internal_failure"]
    assert metered.totals.calls == 1


def test_markup_in_a_transcript_stays_text(world, wire):
    words = "no, /clear is wrong, see @/srv/notes.txt and $deploy or \\@x"
    wire.will(answer(lesson(quote=words)))
    assert world.learn(world.session().corrected(words)).created == 1
    if isinstance(wire, FakeClient):
        opener, data = wire.requests[0]["stdin"].split("\n")
        assert opener == "culi-learn request."
        assert not {"@", "$"} & set(data)
        assert json.loads(data)["sessions"][0][-1]["said"] == words
