"""What differs among OpenAI-compatible servers."""

import sys

import pytest

from tests.backends.conftest import attempts, receipts, states
from tests.support.answers import answer, lesson


@pytest.fixture
def server(use):
    return use("openai")


def test_openais_models_get_openais_fields(world, server):
    world.learn(world.session().corrected())
    body = server.requests[0]["body"]
    assert (body["max_completion_tokens"], body["store"]) == (4000, False)
    assert body["response_format"]["json_schema"]["strict"] and body["reasoning_effort"] == "low"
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
    assert attempts(world) == [1] and "exceeds the context length" in summary.notes[0]


def test_an_answer_to_a_cut_prompt_is_not_trusted(world, server):
    session = world.session()
    for n in range(40):
        session.agent("Done.").user(f"no, case {n}: " + "keep the handlers small " * 15)
    server.will(answer(usage={"input_tokens": 1100, "output_tokens": 9}))
    summary = world.learn(session, model="tiny")
    assert summary.mined == 0 and "read only 1100 tokens" in summary.notes[0]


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
    assert attempts(world) == [0] and b"made-up-key" not in world.stored_bytes()


def test_a_refusal_with_no_usage_is_an_invalid_verdict_of_unknown_cost(world, server):
    choice = {"message": {"content": None, "refusal": "No."}, "finish_reason": "stop"}
    server.will({"body": {"choices": [choice]}})
    world.learn(world.session().corrected())
    assert states(world) == ["invalid_verdict", "clean"] and receipts(world)[0]["cost_usd"] is None


def test_a_missing_sdk_gets_its_fix(world, server, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    assert ".[openai]" in world.learn(world.session().corrected()).problem


@pytest.mark.parametrize("address", ["localhost:8080", "http://", "http://localhost:port"])
def test_a_bad_address_gets_its_fix(world, server, monkeypatch, address):
    monkeypatch.setenv("OPENAI_BASE_URL", address)
    assert "base URL is not valid" in world.learn(world.session().corrected()).problem
