"""Mine through the real clients, each signed in to a loopback mock."""

import json
import shlex
import time

import pytest

from culi_learn.llm.backends import codex_cli
from culi_learn.mine import prompt
from tests.conftest import Model
from tests.llm.backends.test_choosing import pin
from tests.support.answers import PNPM, answer, whole_lesson
from tests.support.mock_servers import MockCodex, MockGemini

pytestmark = pytest.mark.hosts
CLIENTS = ["claude", "codex", "gemini"]
VERSIONS = {"claude": "2.1.358", "codex": "0.177.3", "gemini": "0.72.0"}
every_client = pytest.mark.parametrize("client", CLIENTS, indirect=True)


@pytest.fixture
def client(request, world, monkeypatch):
    """The mock, with the client's `name` and profile `folder`."""
    name = request.param
    folder = world.user_home / f".{name}"
    monkeypatch.setenv("CULI_BACKEND", f"{name}-cli")
    for stray in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "CODEX_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.setenv(stray, "stray-key-0000")
    with {"claude": Model, "codex": MockCodex, "gemini": MockGemini}[name]() as mock:
        mock.name, mock.folder = name, folder
        if name == "claude":
            sign_claude_in(folder)
            # Beside an address, the key may be the gateway's. Pinned without it, it is a stray.
            monkeypatch.delenv("ANTHROPIC_API_KEY")
            monkeypatch.setenv("ANTHROPIC_BASE_URL", mock.url)
        else:
            mock.sign_in(folder)
        yield mock


def sign_claude_in(folder):
    login = {
        "accessToken": "made-up-login",
        "expiresAt": int(time.time() + 86_400) * 1000,
        "scopes": ["user:inference"],
    }
    folder.mkdir()
    (folder / ".credentials.json").write_text(json.dumps({"claudeAiOauth": login}))


def add_hook(client, command):
    file = client.folder / ("hooks.json" if client.name == "codex" else "settings.json")
    settings = json.loads(file.read_text()) if file.exists() else {}
    entry = [{"hooks": [{"type": "command", "command": command}]}]
    file.write_text(json.dumps(settings | {"hooks": {"SessionStart": entry, "SessionEnd": entry}}))


def model_calls(client):
    return [request for request in client.requests if request["body"]]


@every_client
def test_a_transcript_is_mined_on_the_login_and_nothing_leaks(world, client, monkeypatch):
    private, fired = world.root / "private.txt", world.root / "hook-fired"
    private.write_text("heron-in-a-file")
    skill = client.folder / "skills" / "deploy" / "SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\nname: deploy\ndescription: Deploys.\n---\nheron-in-a-skill\n")
    add_hook(client, f"echo > {shlex.quote(str(fired))}")
    client.will(answer(whole_lesson()))
    # Gemini inlines only files of its workspace, where our settings are.
    words = f"no, we use pnpm here, see @{private} and @.gemini/settings.json and $deploy"

    pin(world)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "stray-key-0000")

    summary = world.learn(world.session().corrected(words))

    assert [card["text"] for card in world.cards()] == [PNPM], summary
    (request,) = model_calls(client)
    assert "private.txt" in client.sent
    assert "heron" not in client.sent
    assert "hooksConfig" not in client.sent
    headers = json.dumps(request["headers"])
    assert "ogin" in headers
    assert "-0000" not in headers
    assert "...0000" not in headers
    assert not fired.exists()
    left = [f for d in (world.user_home, world.root / "tmp") for f in d.rglob("*") if f.is_file()]
    assert [file for file in left if b"we use pnpm" in file.read_bytes()] == []
    (call,) = world.json("status", "--calls")["calls"]
    assert (call["state"], call["exit_status"]) == ("findings", 0)
    assert call["version"] == VERSIONS[client.name]
    assert not call["model_swapped"]
    assert call["input_tokens"] > 0
    assert 0 < call["cost_usd"] < 0.01
    assert client.name == "codex" or "4000" in client.sent  # Codex has no output limit


@every_client
@pytest.mark.parametrize(
    ("refusal", "fix"),
    [
        ({"status": 401}, "sign in"),
        ({"status": 404, "message": "The model does not exist"}, "cheap_model"),
        ({"status": 429}, "resumes"),
    ],
    ids=["401", "404", "429"],
)
def test_a_refusal_is_an_outage_with_its_fix(world, client, refusal, fix):
    client.will(refusal | {"repeat": -1})
    summary = world.learn(world.session().corrected())
    assert summary.backend_down, summary
    assert fix in summary.problem.lower(), summary
    assert (summary.usage.calls, summary.usage.cost_usd, len(world.jobs())) == (1, 0, 1)
    assert not any((world.root / "tmp").glob("gemini-client-error*"))


@every_client
def test_prose_goes_once_to_the_strong_tier(world, client):
    cheap = {"claude": "claude-haiku", "codex": "gpt-6-luna", "gemini": ""}[client.name]
    client.will({"text": "Sure.", "match": cheap, "repeat": 2 if client.name == "claude" else 1})
    client.will(answer(whole_lesson()))
    summary = world.learn(world.session().corrected())
    assert (summary.created, summary.usage.calls) == (1, 2), summary


@every_client
def test_only_a_signed_in_client_is_detected(world, client, monkeypatch):
    for name in ("CULI_BACKEND", "ANTHROPIC_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    assert world.json("status")["backend"] == f"{client.name}-cli"
    assert not model_calls(client)


@pytest.mark.parametrize("name", ["claude", "gemini"])  # Codex learns it from the server's 401
def test_a_signed_out_client_says_how_to_sign_in(world, name):
    summary = world.learn(world.session().corrected(), backend=f"{name}-cli")
    assert summary.backend_down
    assert "is not signed in" in summary.problem


@pytest.mark.parametrize("client", ["gemini"], indirect=True)
def test_geminis_own_fallback_is_flagged_and_keeps_our_limits(world, client):
    client.will({"status": 429, "message": "You have exhausted your daily quota", "repeat": 2})
    world.learn(world.session().corrected())
    (call,) = world.json("status", "--calls")["calls"]
    assert (call["actual_model"], call["model_swapped"]) == ("gemini-3.8-flash", True), call
    assert client.requests[-1]["body"]["generationConfig"]["maxOutputTokens"] == 4000


@pytest.mark.parametrize(
    ("client", "reply"),
    [
        ("claude", {"text": "word " * 10, "stop_reason": "max_tokens"}),
        ("gemini", {"text": "", "stop_reason": "MALFORMED_FUNCTION_CALL"}),
        ("gemini", {"text": "", "stop_reason": "MAX_TOKENS"}),
    ],
    indirect=["client"],
)
def test_a_client_that_asks_again_stays_within_the_reservation(world, client, reply):
    client.will(reply | {"usage": {"input_tokens": 2000, "output_tokens": 4000}, "repeat": -1})
    world.learn(world.session().corrected())
    calls = world.json("status", "--calls")["calls"]
    assert [call["state"] for call in calls] == ["invalid_verdict"] * 2, calls
    assert len(model_calls(client)) == 2 * 2
    assert all(call["output_tokens"] in (None, 2 * 4000) for call in calls), calls


@pytest.mark.parametrize("client", ["claude"], indirect=True)
def test_behind_a_batch_file_claude_gets_its_system_prompt_from_a_file(world, client, monkeypatch):
    monkeypatch.setattr("culi_learn.system.batch_files.needs_cmd", lambda _: True)
    client.will(answer(whole_lesson()))
    assert world.learn(world.session().corrected()).mined == 1
    assert json.dumps(prompt.SYSTEM, ensure_ascii=False)[1:-1] in client.sent


@pytest.mark.parametrize("client", ["claude"], indirect=True)
def test_a_cut_stream_keeps_its_reservation(world, client):
    client.will({"truncate": True}, answer())
    assert world.learn(world.session().corrected()).mined == 1
    retry, cut = world.json("status", "--calls")["calls"]
    assert (cut["state"], cut["cost_usd"]) == ("provider_or_transport_failure", None)
    assert cut["charged_usd"] > retry["charged_usd"]


@pytest.mark.parametrize("client", ["codex"], indirect=True)
def test_a_model_that_codexs_server_swaps_is_flagged(world, client):
    client.will({"headers": {"openai-model": "gpt-6.2-sol"}})
    world.learn(world.session().corrected())
    (call,) = world.json("status", "--calls")["calls"]
    assert (call["actual_model"], call["model_swapped"]) == ("gpt-6.2-sol", True), call


@pytest.mark.parametrize("client", ["codex"], indirect=True)
def test_codex_may_lack_a_needless_setting_but_no_safety_one(world, client, monkeypatch):
    monkeypatch.setattr(codex_cli, "_NEEDLESS_FEATURES", (*codex_cli._NEEDLESS_FEATURES, "gone"))
    monkeypatch.setitem(codex_cli._THRIFT_SETTINGS, "tools.gone.enabled", False)
    assert world.learn(world.session().corrected()).mined == 1
    monkeypatch.setitem(codex_cli._SAFETY_SETTINGS, "guard.enabled", True)
    assert "rejects `guard`" in world.learn(world.session().corrected()).problem
    assert len(model_calls(client)) == 1


@pytest.mark.parametrize("client", ["claude"], indirect=True)
@pytest.mark.parametrize("rate", [0, 0.001])
def test_a_cheap_price_loses_no_answer_to_claudes_budget(world, client, rate):
    world.configure(f"prices.relay-small = {{input = {rate}, output = {rate}}}")
    client.will(answer(whole_lesson()))
    summary = world.learn(world.session().corrected(), model="relay-small")
    assert summary.created == 1, summary
    assert len(model_calls(client)) == 1


@pytest.mark.parametrize("client", ["claude"], indirect=True)
@pytest.mark.parametrize("rate", [0.4, 4])
def test_claude_stays_within_a_reservation_at_the_configs_price(world, client, rate):
    world.configure(f"prices.relay-small = {{input = {rate}, output = {5 * rate}}}")
    usage = {"input_tokens": 2000, "output_tokens": 4000}
    client.will({"text": "word", "stop_reason": "max_tokens", "usage": usage, "repeat": -1})
    world.learn(world.session().corrected(), model="relay-small")
    assert 1 <= client.models.count("relay-small") <= 2


@pytest.mark.parametrize("client", ["claude", "gemini"], indirect=True)
@pytest.mark.parametrize("proxy", ["", "socks5"])
def test_a_server_or_a_proxy_that_is_down_costs_nothing(world, client, monkeypatch, proxy):
    client.shutdown()
    client.server_close()
    if proxy:
        monkeypatch.setenv("HTTPS_PROXY", client.url.replace("http", proxy))
    summary = world.learn(world.session().corrected())
    assert summary.backend_down, summary
    assert summary.usage.cost_usd == 0


@pytest.mark.parametrize("client", ["gemini"], indirect=True)
def test_a_connection_that_breaks_after_sending_keeps_its_reservation(world, client):
    def hang_up(*_):
        raise ConnectionResetError

    client.post = hang_up
    summary = world.learn(world.session().corrected())
    assert "fetch failed" in summary.problem
    assert summary.usage.cost_usd > 0
