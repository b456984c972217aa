"""Who is blamed for a refusal: the job only for its own text, and else the set-up."""

import json
import socket
import socketserver
import threading
from contextlib import suppress

import pytest

from tests.llm.backends.conftest import attempts, receipts
from tests.support.answers import answer, lesson

BILLING = "Limit reached. Need more? Upgrade at https://example.test/billing."


def charged(world):
    return sum(call["charged_usd"] for call in receipts(world))


def two_projects(world):
    first = world.session(at=1e9, cwd=world.root / "other").corrected("no, use kumquat")
    return first, world.session().corrected()


@pytest.mark.parametrize("name", ["anthropic", "openai", "ollama"])
@pytest.mark.parametrize("status", [400, 403, 405, 422, 451])
def test_a_refusal_in_unknown_words_parks_nothing_and_costs_nothing(world, use, name, status):
    wire = use(name)
    wire.will({"status": status, "message": "Nicht in Ihrer Region.", "repeat": 5})
    sessions = two_projects(world)
    for _ in range(5):
        assert "Nicht in Ihrer Region" in world.learn(*sessions).problem
    assert attempts(world) == [0, 0]
    assert charged(world) == 0
    assert world.learn().mined == 2


@pytest.mark.parametrize("status", [400, 403, 503])
def test_an_error_code_stops_the_run_and_is_named(world, model, status):
    model.will({"status": status, "error_code": "cmek_key_disabled", "repeat": -1})
    summary = world.learn(world.session().corrected())
    assert "cmek_key_disabled" in summary.problem
    assert len(model.requests) == 1
    assert attempts(world) == [0]
    assert charged(world) == 0


def test_a_text_that_alone_is_refused_starves_no_other_job(world, model):
    model.will({"match": "kumquat", "status": 400, "repeat": -1}, answer(lesson()))
    world.learn(*two_projects(world))
    summary = world.learn()
    assert summary.created == 1
    assert summary.failed == 1
    assert not summary.backend_down


def test_a_strong_tier_that_refuses_is_not_the_jobs_fault(world, model):
    model.will({"match": "claude-sonnet", "status": 400, "repeat": -1})
    model.will({"match": "kumquat", "text": "Sure.", "repeat": -1})
    world.learn(*two_projects(world))
    for _ in range(4):
        world.learn(world.session().corrected())
    assert set(attempts(world)) == {0}


@pytest.mark.parametrize("refusal", [{"status": 413}, {"status": 400, "code": "content_filter"}])
def test_a_refusal_of_size_or_content_fails_only_its_job(world, use, refusal):
    use("openai").will(refusal)
    assert not world.learn(world.session().corrected()).backend_down
    assert attempts(world) == [1]


@pytest.mark.parametrize(
    "limit",
    [
        {"message": BILLING, "headers": {"retry-after": 7}},
        {"message": BILLING, "code": "rate_limit_exceeded"},
        {"message": f"{BILLING} Please retry in 31.2s."},
    ],
)
def test_a_short_limit_that_mentions_billing_is_a_rate_limit(world, use, limit):
    use("openai").will({"status": 429, **limit})
    assert "This is a rate limit" in world.learn(world.session().corrected()).problem


def test_a_key_for_several_workspaces_uses_the_pinned_one(world, model, monkeypatch):
    model.workspace = "wrkspc_ours"
    assert "ANTHROPIC_WORKSPACE_ID" in world.learn(world.session().corrected()).problem
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_ours")
    world.culi("install", "--host", "claude", "--yes")
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_of_some_project")
    assert world.learn(automatic=True).mined == 1
    assert "wrkspc_ours" in receipts(world)[-1]["account"]


@pytest.mark.parametrize(
    ("name", "asked"),
    [
        ("anthropic", "claude-haiku-4-5"),
        ("anthropic", "us.anthropic.claude-sonnet-4-5-20250929-v1:0"),
        ("anthropic", "claude-3-haiku-20240307"),
        ("openai", "gpt-4.1-mini"),
        ("openai", "gpt-3.5-turbo"),
        ("openai", "gpt-5-chat-latest"),
        ("openai", "openai/gpt-6-luna"),
        ("openai", "o4-mini"),
    ],
)
def test_a_model_gets_only_the_parameters_that_it_takes(world, use, name, asked):
    wire = use(name)
    wire.will({"text": json.dumps(answer(lesson())["json"])})
    assert world.learn(world.session().corrected(), model=asked).created == 1
    assert wire.models == [asked]
    assert "additionalProperties" in wire.sent  # the schema, in one place or the other


class SocksProxy(socketserver.BaseRequestHandler):
    """Takes a SOCKS5 handshake, then refuses or relays to the one port that it was given."""

    def handle(self):
        self.request.recv(3)
        self.request.sendall(b"\x05\x00")
        self.request.recv(10)
        if self.server.port is None:
            self.request.sendall(b"\x05\x02\x00\x01" + bytes(6))
            return
        self.request.sendall(b"\x05\x00\x00\x01" + bytes(6))
        self.server.has_relayed = True
        with socket.create_connection(("127.0.0.1", self.server.port)) as target:
            threading.Thread(target=relay, args=(self.request, target), daemon=True).start()
            relay(target, self.request)


def relay(source, target):
    with suppress(OSError):  # the other direction has ended, and closed both
        while data := source.recv(65536):
            target.sendall(data)


@pytest.fixture
def socks(monkeypatch):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), SocksProxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.server_address[1]}")
        yield proxy
        proxy.shutdown()


def test_a_socks_proxy_carries_the_call(world, model, socks):
    socks.port = model.server_port
    assert world.learn(world.session().corrected()).mined == 1
    assert socks.has_relayed


@pytest.mark.parametrize("scheme", ["socks5", "socks4", "gopher"])
def test_a_proxy_that_cannot_be_used_costs_nothing(world, model, socks, monkeypatch, scheme):
    socks.port = None
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{socks.server_address[1]}")
    assert "proxy" in world.learn(world.session().corrected()).problem.lower()
    assert attempts(world) == [0]
    assert charged(world) == 0
    assert not model.requests
