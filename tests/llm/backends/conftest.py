from contextlib import ExitStack

import pytest

from culi_learn.cli.state import snapshot
from culi_learn.reports.calls import latest_calls
from culi_learn.system.home import Home
from tests.support.fake_client import FakeClient
from tests.support.mock_servers import MockOllama, MockOpenAI

MAKERS_CLIENTS = ["claude", "codex", "gemini"]
CLIENTS = [*MAKERS_CLIENTS, "copilot", "opencode", "pi"]


def receipts(world):
    """Oldest first."""
    with snapshot(Home(world.home)) as db:
        return latest_calls(db)[::-1]


def states(world):
    return [receipt["state"] for receipt in receipts(world)]


def attempts(world):
    return [used for (used,) in world.rows("SELECT attempts FROM transcripts ORDER BY path")]


@pytest.fixture
def use(world, monkeypatch, request):
    """Choose a backend, and return the scripted other end of its wire."""

    def choose(name):
        if name == "anthropic":
            return request.getfixturevalue("model")
        if name in CLIENTS:
            monkeypatch.setenv("CULI_BACKEND", f"{name}-cli")
            return FakeClient(world, name)
        mock = servers.enter_context(MockOllama() if name == "ollama" else MockOpenAI())
        monkeypatch.setenv("CULI_BACKEND", "openai")
        monkeypatch.setenv("OPENAI_BASE_URL", f"{mock.url}/v1")
        if name == "ollama":
            world.configure(
                'cheap_model = "small"\nstrong_model = "large"\n'
                "prices.small = {input = 0.1, output = 0.5}\n"
                "prices.large = {input = 2, output = 10}\n"
            )
        else:
            monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
        return mock

    with ExitStack() as servers:
        yield choose


@pytest.fixture
def claude(use):
    return use("claude")
