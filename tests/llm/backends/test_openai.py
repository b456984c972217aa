"""What differs among OpenAI-compatible servers."""

import json
import sys

import pytest

from culi_learn.llm.backend import Request
from culi_learn.llm.backends.openai_options import GOOGLE, OPENAI, OPENROUTER, options_for
from culi_learn.llm.verdict import Verdict, schema_of
from tests.llm.backends.conftest import attempts, receipts, states
from tests.support.answers import answer, lesson


@pytest.fixture
def server(use):
    return use("openai")


def test_openais_models_get_openais_fields(world, server):
    world.learn(world.session().corrected())
    body = server.requests[0]["body"]
    assert (body["max_completion_tokens"], body["store"]) == (4000, False)
    assert body["response_format"]["json_schema"]["strict"]
    assert body["reasoning_effort"] == "low"
    assert not {"temperature", "max_tokens"} & body.keys()


def test_a_local_server_from_the_config_needs_no_key_and_is_free(world, server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    monkeypatch.delenv("OPENAI_BASE_URL")
    world.configure(f'openai_base_url = "{server.url}/v1/"\ncheap_model = "tiny"\ndaily_usd = 0')
    server.will({"text": '{"less', "stop_reason": "length"}, answer(lesson()))
    summary = world.learn(world.session().corrected())
    assert (summary.created, summary.usage.cost_usd, server.models) == (1, 0, ["tiny"] * 2)
    assert server.requests[0]["body"]["max_tokens"] == 4000


def test_ollama_is_told_never_to_truncate(world, use):
    ollama = use("ollama")
    ollama.will({"status": 400, "body": {"error": "the input length exceeds the context length"}})
    summary = world.learn(world.session().corrected())
    body = ollama.requests[0]["body"]
    assert (body["truncate"], body["shift"], body["options"]["num_ctx"]) == (False, False, 8192)
    assert attempts(world) == [1]
    assert "exceeds the context length" in summary.notes[0]


def test_an_answer_to_a_cut_prompt_is_not_trusted(world, server):
    session = world.session()
    for n in range(40):
        session.agent("Done.").user(f"no, case {n}: " + "keep the handlers small " * 15)
    world.configure("prices.tiny = {input = 0, output = 0}")
    server.will(answer(usage={"input_tokens": 1100, "output_tokens": 9}))
    summary = world.learn(session, model="tiny")
    assert summary.mined == 0
    assert "read only 1100 tokens" in summary.notes[0]


@pytest.mark.parametrize(
    ("reply", "fix"),
    [
        ({"status": 429, "code": "insufficient_quota"}, "Add credit"),
        ({"body": {"error": {"code": 402, "message": "Top up"}}}, "Add credit"),
        ({"status": 400, "body": [{"error": {"message": "API key not valid."}}]}, "valid key"),
        ({"status": 401, "message": "Incorrect API key provided: made-up-key"}, "valid key"),
        ({"body": {"hello": "world"}}, "Check the base URL"),
        ({"body": '{"choices": ['}, "Check the"),
    ],
)
def test_each_servers_own_errors_are_understood(world, server, reply, fix):
    server.will(reply | {"repeat": -1})
    assert fix in world.learn(world.session().corrected()).problem
    assert attempts(world) == [0]
    assert b"made-up-key" not in world.stored_bytes()


def test_a_refusal_with_no_usage_is_an_invalid_verdict_of_unknown_cost(world, server):
    choice = {"message": {"content": None, "refusal": "No."}, "finish_reason": "stop"}
    server.will({"body": {"choices": [choice]}})
    world.learn(world.session().corrected())
    assert states(world) == ["invalid_verdict", "clean"]
    assert receipts(world)[0]["cost_usd"] is None


def test_a_missing_sdk_gets_its_fix(world, server, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    assert ".[openai]" in world.learn(world.session().corrected()).problem


@pytest.mark.parametrize("address", ["localhost:8080", "http://", "http://localhost:port"])
def test_a_bad_address_gets_its_fix(world, server, monkeypatch, address):
    monkeypatch.setenv("OPENAI_BASE_URL", address)
    assert "base URL is not valid" in world.learn(world.session().corrected()).problem


def options(model, server):
    return options_for(Request("Be brief.", schema_of(Verdict), {}), model, server)


def test_implicit_caching_is_turned_off_where_it_would_cost_more():
    assert options("gpt-6-luna", OPENAI)["prompt_cache_options"] == {"mode": "explicit"}
    assert "prompt_cache_options" not in options("gpt-5.5", OPENAI)
    assert "prompt_cache_options" not in options("gpt-6-luna", "relay.example")


def test_openrouters_names_take_an_effort_and_openrouters_fields():
    sent = options("openai/gpt-6-luna", OPENROUTER)
    assert sent["reasoning_effort"] == "low"
    assert sent["provider"] == {"require_parameters": True}
    assert sent["max_tokens"] == 4000
    assert "store" not in sent


def test_google_gets_an_effort_only_for_a_model_that_thinks():
    assert "reasoning_effort" in options("gemini-2.5-flash", GOOGLE)
    assert "reasoning_effort" not in options("gemini-2.0-flash", GOOGLE)
    assert "reasoning_effort" not in options("gemma-3-27b-it", GOOGLE)


@pytest.mark.parametrize(("model", "think"), [("qwen3:8b", False), ("gpt-oss:20b", "low")])
def test_ollama_thinks_as_little_as_the_model_allows(world, use, model, think):
    ollama = use("ollama")
    summary = world.learn(world.session().corrected(), model=model)
    assert ollama.requests[0]["body"]["think"] == think
    assert summary.usage.cost_usd == 0


def test_ollamas_cloud_models_get_no_schema_and_are_neither_local_nor_free(world, use):
    ollama = use("ollama")
    ollama.will(answer(lesson(), model="big:120b"))
    assert world.learn(world.session().corrected(), model="big:120b-cloud").created == 1
    (call,) = receipts(world)
    assert "ollama.com" in call["account"]
    assert call["charged_usd"] > 0


def test_a_local_ollama_gets_no_key_and_stays_free(world, use, monkeypatch):
    ollama = use("ollama")
    monkeypatch.setattr("culi_learn.llm.backends.ollama.PORT", ollama.server_port)
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    summary = world.learn(world.session().corrected(), model="qwen3:8b")
    assert summary.usage.cost_usd == 0
    assert "made-up-key" not in ollama.requests[0]["headers"]["authorization"]


@pytest.mark.parametrize("model", ["gpt-4o-mini", "team-default"])
def test_a_keyed_call_through_loopback_is_not_free(world, server, model):
    world.learn(world.session().corrected(), model=model)
    (call,) = receipts(world)
    assert call["charged_usd"] > 0
    assert "nobody" not in call["account"]


def test_a_closed_model_is_not_free_behind_a_proxy_that_holds_the_key(world, server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    world.learn(world.session().corrected(), model="claude-haiku-4-5")
    (call,) = receipts(world)
    assert call["charged_usd"] > 0
    assert "nobody" not in call["account"]


def test_cache_writes_are_booked_at_their_own_price(world, server):
    details = {"cached_tokens": 200, "cache_write_tokens": 700}
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "prompt_tokens_details": details}
    choice = {"message": {"content": json.dumps(answer()["json"])}, "finish_reason": "stop"}
    server.will({"body": {"choices": [choice], "usage": usage}})
    world.learn(world.session().corrected())
    (call,) = receipts(world)
    assert call["cache_write_tokens"] == 700
    assert call["cost_usd"] == pytest.approx((100 * 0.1 + 200 * 0.01 + 700 * 0.125 + 50) / 1e6)
