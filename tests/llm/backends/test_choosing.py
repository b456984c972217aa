"""Who pays."""

import json

import pytest

from culi_learn.llm.backends import client
from culi_learn.llm.choose import NoBackend, choose, choose_afresh
from culi_learn.setup import pinning
from culi_learn.system import config
from culi_learn.system.home import Home
from tests.conftest import Model
from tests.llm.backends.conftest import CLIENTS, MAKERS_CLIENTS
from tests.support.fake_client import FakeClient

PROFILES = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME", "gemini": "GEMINI_CLI_HOME"}
STRAYS = (
    *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS", "OPENAI_API_KEY"),
    *("CODEX_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY", "CLAUDE_CODE_USE_BEDROCK"),
    *("GOOGLE_APPLICATION_CREDENTIALS", "OPENROUTER_API_KEY"),
)


def chosen(automatic=False):
    return choose(config.load(Home(), automatic=automatic), automatic=automatic)


def pin(world):
    """Do what `culi install` does to the config."""
    settings = config.load(Home())
    backend = choose_afresh(settings, Home())
    pinning.pin(Home(), settings, backend.name, backend.pin)


@pytest.mark.parametrize("name", CLIENTS)
def test_a_stray_key_does_not_change_who_pays(world, use, monkeypatch, name):
    fake = use(name)
    (world.project / ".env").write_text("ANTHROPIC_API_KEY=app-key-1\n")
    for variable in STRAYS:
        monkeypatch.setenv(variable, "app-key-1")
    assert world.learn(world.session().corrected(), automatic=True).mined == 1
    assert "app-key-1" not in fake.sent
    status = world.json("status")
    assert status["backend"] == f"{name}-cli"
    assert "subscription" in status["payer"]


@pytest.mark.parametrize("backend", ["anthropic", "openai"])
def test_a_missing_key_never_falls_back_to_a_login(world, claude, monkeypatch, backend):
    monkeypatch.setenv("CULI_BACKEND", backend)
    (world.project / ".env").write_text(f"{backend.upper()}_API_KEY=app-key-1\n")
    assert "_API_KEY is not set" in world.learn(world.session().corrected()).problem
    assert world.jobs()
    assert not claude.requests
    assert "API account" in world.json("status")["payer"]


def test_manual_runs_detect_a_key_and_then_a_signed_in_client(world, monkeypatch):
    fakes = {name: FakeClient(world, name) for name in CLIENTS}
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-key")
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    with pytest.raises(NoBackend):
        chosen(automatic=True)
    for expected, take_away in (
        ("anthropic", lambda: monkeypatch.delenv("ANTHROPIC_API_KEY")),
        ("openai", lambda: monkeypatch.delenv("OPENAI_API_KEY")),
        ("claude-cli", fakes["claude"].sign_out),
        ("codex-cli", fakes["codex"].sign_out),
        ("gemini-cli", fakes["gemini"].sign_out),
        ("copilot-cli", fakes["copilot"].sign_out),
        ("opencode-cli", fakes["opencode"].sign_out),
        ("pi-cli", fakes["pi"].sign_out),
    ):
        assert chosen().name == expected
        take_away()
    with pytest.raises(NoBackend, match="claude-cli"):
        chosen()
    assert not world.home.exists()
    assert not any(fake.requests for fake in fakes.values())


def test_a_probe_that_hangs_proves_nothing(claude, monkeypatch):
    monkeypatch.setattr(client, "_PROBE_SECS", 0.2)
    claude.program.write_text("#!/bin/sh\nsleep 3600\n")
    assert chosen().check() is None


@pytest.mark.parametrize("name", MAKERS_CLIENTS)
def test_a_pinned_client_ignores_the_projects_environment(world, use, monkeypatch, name):
    fake = use(name)
    monkeypatch.setenv(PROFILES[name], str(world.root / "work-profile"))
    pin(world)
    (impostor := world.project / name).write_text("#!/bin/sh\nexit 9\n")
    impostor.chmod(0o755)
    monkeypatch.setenv("PATH", f"{world.project}:{world.bin}")
    monkeypatch.setenv("CULI_BACKEND", "anthropic")
    for variable in (
        *(PROFILES[name], "CLAUDE_CODE_OAUTH_TOKEN", "GOOGLE_CLOUD_PROJECT"),
        *("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"),
    ):
        monkeypatch.setenv(variable, "from-the-project")
    assert world.learn(world.session().corrected(), automatic=True).mined == 1
    assert fake.requests[0]["env"][PROFILES[name]] == str(world.root / "work-profile")
    assert "from-the-project" not in fake.sent
    fake.program.unlink()
    assert "is gone" in world.learn(world.session().corrected(), automatic=True).problem
    assert world.jobs()


@pytest.mark.parametrize("automatic", [True, False])
@pytest.mark.parametrize("name", ["anthropic", "openai"])
def test_a_pinned_key_goes_only_to_the_pinned_endpoint(world, use, monkeypatch, name, automatic):
    server, prefix = use(name), name.upper()
    pin(world)
    monkeypatch.setenv(f"{prefix}_CUSTOM_HEADERS", "authorization: Bearer zzzz\nx-api-key: zzzz")
    for variable in ("ANTHROPIC_AUTH_TOKEN", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(variable, "zzzz")
    with Model() as other:
        monkeypatch.setenv(f"{prefix}_BASE_URL", other.url)
        assert world.learn(world.session().corrected(), automatic=automatic).mined == 1
        pin(world)
        assert chosen(automatic).pin.endpoint == other.url
        assert not other.requests
    headers = server.requests[0]["headers"]
    assert headers["authorization"].endswith("-key")
    assert "zzzz" not in json.dumps(headers)
    assert b"made-up-key" not in world.stored_bytes()


@pytest.mark.parametrize(
    ("pinned", "now", "cause"),
    [
        ("made-up-key", "app-key-1", "not the key"),
        ("made-up-key", "", "is not set for this run"),
        ("", "app-key-1", "was not set when"),
    ],
)
def test_automatic_runs_wait_for_the_pinned_key(world, model, monkeypatch, pinned, now, cause):
    monkeypatch.setenv("ANTHROPIC_API_KEY", pinned)
    pin(world)
    monkeypatch.setenv("ANTHROPIC_API_KEY", now)
    problem = world.learn(world.session().corrected(), automatic=True).problem
    assert cause in problem
    assert "culi install" in problem
    assert world.jobs()
    assert not model.requests


def test_a_pinned_local_server_gets_no_stray_key(world, use, monkeypatch):
    server = use("openai")
    monkeypatch.delenv("OPENAI_API_KEY")
    pin(world)
    monkeypatch.setenv("OPENAI_API_KEY", "app-key-1")
    assert world.learn(world.session().corrected(), automatic=True).mined == 1
    assert "app-key-1" not in json.dumps(server.requests)
