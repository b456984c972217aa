"""What a client may spend, and what is booked when it could not reach its server."""

import json

import pytest

from culi_learn.llm.backend import Request
from culi_learn.llm.choose import choose
from culi_learn.llm.metered import MeteredModel, Question
from culi_learn.llm.prices import cost_usd
from culi_learn.llm.verdict import Verdict, schema_of
from culi_learn.store.database import open_database
from culi_learn.system import config
from culi_learn.system.config import Price
from culi_learn.system.home import Home
from tests.llm.backends.conftest import attempts, receipts, states
from tests.support.answers import answer, lesson

REQUEST = Request("Be brief.", schema_of(Verdict), {})
CALL = "POST http://127.0.0.1:9/v1beta/models/small:streamGenerateContent?alt=sse"
REFUSED = f"UNDICI 7: request to {CALL} errored - connect ECONNREFUSED 127.0.0.1:9\n"
SENT = f"UNDICI 7: sending request to {CALL}\n"
BROKE_OFF = f"{SENT}UNDICI 7: request to {CALL} errored - other side closed\n"
FETCH_FAILED = json.dumps({"error": {"message": "TypeError: fetch failed", "code": 1}}, indent=2)


@pytest.mark.parametrize(
    ("model", "configured", "budgeted"),
    [
        ("relay-small", Price(0.4, 1.6), Price(0.4, 1.6)),
        ("relay-large", Price(3, 15), Price(2, 10)),
        ("claude-haiku-5-5", Price(0.01, 0.05), Price(0.01, 0.05)),
        ("claude-haiku-5-5", Price(1, 5), Price(0.1, 0.5)),
    ],
)
def test_claudes_budget_is_one_request_at_the_lower_price(
    world, claude, model, configured, budgeted
):
    world.configure(
        f'cheap_model = "{model}"\n'
        f'prices."{model}" = {{input = {configured.input}, output = {configured.output}}}'
    )
    settings = config.load(Home())
    with open_database(Home()) as db:
        metered = MeteredModel(choose(settings, automatic=False), db, settings)
        metered.ask(Question("mine", REQUEST, json.loads))
    budget = budget_of(claude)
    assert budget == pytest.approx(cost_usd(REQUEST.most_usage, budgeted), abs=1e-6)
    assert budget < metered.worst_case_usd(REQUEST, model)


def budget_of(claude):
    argv = claude.requests[0]["argv"]
    return float(argv[argv.index("--max-budget-usd") + 1])


def test_a_free_model_gets_a_budget_that_claude_takes(world, claude):
    world.configure("prices.local = {input = 0, output = 0}")
    world.learn(world.session().corrected(), model="local")
    assert budget_of(claude) > 0


@pytest.mark.parametrize(
    ("given", "state", "cause"),
    [
        (answer(lesson())["json"], "findings", None),
        (
            {"__unparsedToolInput": {"raw": '{"lessons": ['}},
            "invalid_verdict",
            "the answer ended with error_max_budget_usd",
        ),
    ],
)
def test_an_answer_past_the_budget_is_used_if_it_is_whole(world, claude, given, state, cause):
    block = {"type": "tool_use", "name": "StructuredOutput", "input": given}
    said = {"type": "assistant", "message": {"content": [block]}}
    result = {"type": "result", "subtype": "error_max_budget_usd", "is_error": True}
    claude.will({"stdout": f"{json.dumps(said)}\n{json.dumps(result)}\n", "exit": 1})
    world.learn(world.session().corrected())
    assert states(world)[0] == state
    assert receipts(world)[0]["cause"] == cause


def test_a_request_that_never_left_gemini_is_an_outage_and_costs_nothing(world, use, travel):
    use("gemini").will({"stderr": REFUSED + FETCH_FAILED, "exit": 1, "repeat": -1})
    world.learn(world.session().corrected())
    travel(days=1)
    summary = world.learn()
    assert summary.backend_down
    assert "ECONNREFUSED" in summary.problem
    assert attempts(world) == [0]
    assert {receipt["charged_usd"] for receipt in receipts(world)} == {0}
    assert "UNDICI" not in receipts(world)[0]["log"]


@pytest.mark.parametrize("trace", ["", BROKE_OFF, BROKE_OFF + REFUSED])
def test_a_request_that_may_have_left_gemini_keeps_its_reservation(world, use, trace):
    use("gemini").will({"stderr": trace + FETCH_FAILED, "exit": 1})
    world.learn(world.session().corrected())
    assert receipts(world)[0]["charged_usd"] > 0
