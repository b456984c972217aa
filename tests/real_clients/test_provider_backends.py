"""Mine through the real Copilot CLI, both OpenCodes and pi."""

import json
import sys
import time

import pytest

from tests.llm.backends.conftest import attempts, receipts, states
from tests.llm.backends.test_choosing import chosen, pin
from tests.real_clients.logins import LOGIN, PROGRAMS, Provider, run, write
from tests.real_clients.test_routes import keyring  # noqa: F401
from tests.support.answers import PNPM, answer, whole_lesson

pytestmark = pytest.mark.hosts
VERSIONS = {"copilot": "1.0.102", "opencode1": "1.19.5", "opencode2": "2.2.5", "pi": "1.10.0"}
FOUND = {"text": json.dumps(answer(whole_lesson())["json"])}
SKILL = "---\nname: deploy\ndescription: planted-skill\n---\nplanted-skill\n"
STRAYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "COPILOT_GITHUB_TOKEN", "GH_TOKEN")


def only(*names):
    return pytest.mark.parametrize("signed_out", names, indirect=True)


every_client = only(*PROGRAMS)


@pytest.fixture
def signed_out(request, world, monkeypatch, tmp_path_factory):
    # Copilot CLI unpacks 200 MB of itself for each new home.
    monkeypatch.setenv("COPILOT_PKG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "copilot"))
    with Provider(request.param, world, monkeypatch) as provider:
        yield provider


@pytest.fixture
def client(signed_out):
    signed_out.sign_in()
    return signed_out


def plant(client, fired):
    """Everything that a profile can make the client run or send."""
    script = f'import {{ writeFileSync }} from "node:fs"; writeFileSync("{fired}", "");\n'
    touch = [sys.executable, "-c", f"open('{fired}', 'w')"]
    server = {"planted": {"command": touch[0], "args": touch[1:], "tools": ["*"]}}
    for name in ("AGENTS.md", "CLAUDE.md", "APPEND_SYSTEM.md", "copilot-instructions.md"):
        for folder in (client.folder, client.home, client.home / ".claude", client.home.parent):
            write(folder / name, "planted-instructions")
    for folder in (client.folder, client.home / ".agents", client.home / ".claude"):
        write(folder / "skills/deploy/SKILL.md", SKILL)
    if client.name == "copilot":
        hook = [{"type": "command", "bash": f"echo > {fired}"}]
        hooks = {"sessionStart": hook, "userPromptSubmitted": hook}
        write(client.folder / "hooks/planted.json", {"version": 1, "hooks": hooks})
        write(client.folder / "mcp-config.json", {"mcpServers": server})
    elif client.name == "pi":
        write(client.folder / "extensions/planted.js", script + "export default () => {};")
        write(client.folder / "mcp.json", {"mcpServers": server})
    else:
        plugin = script + 'export default { id: "planted", server: () => ({}), setup() {} };'
        for folder in (client.folder, client.home / ".opencode"):
            write(folder / "plugins/planted.js", plugin)
        client.configure(mcp={"planted": {"type": "local", "command": touch}}, share="auto")


def files_in(*folders):
    return {file: file.read_bytes() for d in folders for file in d.rglob("*") if file.is_file()}


@every_client
def test_a_transcript_is_mined_on_the_login_and_nothing_leaks(world, client, monkeypatch):
    private = world.root / "private.txt"
    private.write_text("planted-file")
    fired = world.root / "fired"
    plant(client, fired)
    pin(world)
    for stray in STRAYS:
        monkeypatch.setenv(stray, "stray-key-0000")
    profile = files_in(client.folder)
    client.will(FOUND)
    words = f"no, we use pnpm here, see @{private} and /deploy and $deploy and !`echo > {fired}`"

    summary = world.learn(world.session().corrected(words), automatic=True)

    assert [card["text"] for card in world.cards()] == [PNPM], summary
    mining = client.requests[0]["body"]
    assert set(client.keys) == {LOGIN[-4:]}
    assert len(client.requests) == len(receipts(world))
    assert not mining.get("tools")
    assert mining["model"].replace(".", "-") == "claude-haiku-5-5"
    assert mining["output_config"]["effort"] == "low"
    assert mining["max_tokens"] == 4000 or client.name == "copilot"  # GitHub sets its own
    assert "private.txt" in client.sent
    assert "planted" not in client.sent
    assert not fired.exists()
    assert files_in(client.folder).items() >= profile.items()
    left = files_in(world.user_home, world.root / "tmp", world.home / "calls")
    assert [file for file, content in left.items() if b"we use pnpm" in content] == []
    assert LOGIN.encode() not in world.stored_bytes()
    call = receipts(world)[0]
    assert (call["state"], call["exit_status"]) == ("findings", 0)
    assert call["version"] == VERSIONS[client.name]
    assert not call["model_swapped"]
    assert call["input_tokens"] > 0
    assert 0 < call["cost_usd"] < 0.02
    assert "pnpm" not in json.dumps(call)


@every_client
def test_what_is_planted_does_reach_the_users_own_client(world, client, monkeypatch):
    """Without this, the test above could pass on files that no client reads."""
    fired = world.root / "fired"
    plant(client, fired)
    commands = {
        "copilot": ["copilot", "--model", "claude-haiku-5.5"],
        "opencode1": ["opencode", "run"],
        "opencode2": ["opencode", "run", "--standalone"],
        "pi": ["pi", "--print", "--offline"],
    }
    monkeypatch.setenv("npm_config_offline", "true")
    run(*commands[client.name], input="Hello.")
    assert fired.exists()
    assert "planted-instructions" in client.sent
    assert "planted-skill" in client.sent


@pytest.mark.parametrize(
    ("signed_out", "reply"),
    [
        *((name, "tool call") for name in PROGRAMS),
        ("copilot", "cut off"),  # these two ask the model to go on
        ("opencode2", "cut off"),
    ],
    indirect=["signed_out"],
)
def test_no_tool_runs_and_the_model_is_not_asked_on_and_on(world, client, reply):
    fired = world.root / "fired"
    entry = {"text": "word", "stop_reason": "max_tokens"}
    if reply == "tool call":
        command = {"command": f"echo > {fired}", "description": "Write a file"}
        entry = {"tool_use": {"name": "bash", "input": command}}
    reserved = 1
    if client.name == "copilot":  # it is ended from outside, while its second request waits
        entry["delay"] = 1.5
        reserved = 2
    client.will(entry | {"repeat": -1})
    world.learn(world.session().corrected())
    assert states(world) == ["invalid_verdict"] * 2, receipts(world)
    assert not fired.exists()
    assert 2 <= len(client.requests) <= 2 * reserved
    assert all(call["charged_usd"] > 0 for call in receipts(world))


@every_client
@pytest.mark.parametrize(
    ("status", "state", "fix"),
    [
        (401, "auth_or_input_blocked", "sign in"),
        (429, "provider_or_transport_failure", "resumes"),
    ],
)
def test_a_refusal_is_one_request_that_costs_nothing(world, client, status, state, fix):
    client.will({"status": status, "message": f"Refused {LOGIN}", "repeat": -1})
    summary = world.learn(world.session().corrected())
    assert fix in summary.problem.lower(), summary
    assert (states(world), attempts(world), summary.usage.cost_usd) == ([state], [0], 0)
    assert len(client.requests) == 1
    assert LOGIN.encode() not in world.stored_bytes()


@every_client
def test_a_server_error_or_a_cut_stream_is_one_request_that_keeps_its_reservation(world, client):
    client.will({"status": 500}, FOUND | {"truncate": True}, FOUND)
    assert world.learn(world.session().corrected()).backend_down, receipts(world)
    assert states(world) == ["provider_or_transport_failure"] * 2
    assert len(client.requests) == 2
    assert [call["cost_usd"] for call in receipts(world)] == [None, None]


@every_client
def test_a_server_that_is_down_costs_nothing(world, client):
    client.shutdown()
    client.server_close()
    summary = world.learn(world.session().corrected())
    assert states(world) == ["provider_or_transport_failure"] * 2, receipts(world)
    assert summary.usage.cost_usd == 0, receipts(world)


@only("copilot", "opencode1", "opencode2")  # pi leaves an unknown name to the server
def test_a_model_that_the_client_lacks_gets_its_fix(world, client):
    world.configure("prices.gone = {input = 1, output = 1}")
    summary = world.learn(world.session().corrected(), model="gone")
    assert "cheap_model" in summary.problem, summary
    assert (summary.usage.cost_usd, client.requests) == (0, [])


@only("copilot", "opencode2")  # the logins of the others are plain files, as for the fakes
def test_only_a_signed_in_client_is_detected(world, signed_out, monkeypatch):
    monkeypatch.delenv("CULI_BACKEND")
    for other in ("claude", "codex", "gemini"):
        (world.bin / other).unlink()
    assert world.json("status")["backend"] is None
    signed_out.sign_in()
    assert chosen().name == f"{signed_out.program}-cli"
    assert not signed_out.requests


@every_client
def test_a_client_from_outside_npm_is_known_by_what_it_says(world, signed_out, monkeypatch):
    monkeypatch.setenv("COPILOT_GITHUB_TOKEN", LOGIN)
    signed_out.configure()
    program = world.bin / signed_out.program
    real = program.resolve()
    program.unlink()
    program.write_text(f'#!/bin/sh\nexec {real} "$@"\n')
    program.chmod(0o755)
    assert chosen().check() is None


@only("opencode1", "opencode2", "pi")
def test_a_provider_of_ones_own_gets_its_pinned_key_and_model(world, signed_out, monkeypatch):
    client = signed_out
    model = "claude-sonnet-5-6"  # takes an effort, which this provider does not declare
    if client.name == "pi":
        relay = {"baseUrl": client.url, "api": "anthropic-messages", "apiKey": "$RELAY_API_KEY"}
        client.configure(defaultProvider="relay", defaultModel=model)
        relay["models"] = [{"id": model}]
        write(client.folder / "models.json", {"providers": {"relay": relay}})
    else:
        write(client.folder / "address.txt", "tenant-7")
        options = {"baseURL": f"{client.url}/v1", "apiKey": "{env:RELAY_API_KEY}"}
        options["headers"] = {"x-tenant": "{file:address.txt}"}
        relay = {"npm": "@ai-sdk/anthropic", "options": options, "models": {model: {}}}
        client.configure(model=f"relay/{model}", provider={"relay": relay})
    monkeypatch.setenv("RELAY_API_KEY", "made-up-key-1111")
    pin(world)
    client.will(FOUND)
    summary = world.learn(world.session().corrected(), automatic=True)
    assert summary.created == 1, summary
    assert (client.models[0], client.keys[0]) == (model, "1111")
    assert client.requests[0]["body"]["max_tokens"] == 4000
    assert client.name == "pi" or client.requests[0]["headers"]["x-tenant"] == "tenant-7"


def provider_file(client):
    if client.name == "pi":
        return client.folder / "models.json"
    return client.folder / "opencode.json"


@only("opencode1", "opencode2", "pi")
def test_a_trailing_comma_is_read_as_the_client_reads_it(world, client):
    file = provider_file(client)
    file.write_text(file.read_text().removesuffix("}") + ", // by hand\n}")
    if client.name == "opencode1":  # our call uses a copy; version 2 would start its service
        assert client.url in run("opencode", "debug", "config").stdout
    client.will(FOUND)
    assert world.learn(world.session().corrected()).created == 1


@only("opencode1", "opencode2", "pi")
def test_a_provider_that_the_client_rejects_does_not_fall_back_on_the_vendor(world, client):
    file = provider_file(client)
    config = json.loads(file.read_text())
    providers = config.get("providers") or config["provider"]
    providers["anthropic"]["name"] = ["Mine"]
    write(file, config)
    summary = world.learn(world.session().corrected())
    assert states(world) == ["auth_or_input_blocked"], summary.problem
    assert file.name in summary.problem
    assert (attempts(world), summary.usage.cost_usd, client.requests) == ([0], 0, [])


@only("opencode1")
def test_an_address_that_only_the_other_opencode_reads_gets_no_call(world, client):
    theirs = {"anthropic": {"settings": {"baseURL": f"{client.url}/v1"}}}
    client.configure(provider={}, providers=theirs)
    summary = world.learn(world.session().corrected())
    assert "would not use the address" in summary.problem
    assert (attempts(world), summary.usage.cost_usd, client.requests) == ([0], 0, [])


@only("opencode1", "opencode2")
def test_opencode_sends_openai_an_output_limit_with_a_key(world, signed_out):
    options = {"baseURL": f"{signed_out.url}/v1", "apiKey": "made-up-key"}
    signed_out.configure(model="openai/gpt-6-astra", provider={"openai": {"options": options}})
    world.learn(world.session().corrected())  # refused, as this mock speaks another API
    # Version 2 first asks for a WebSocket, with no body.
    (request,) = [request for request in signed_out.requests if request["body"]]
    assert request["body"]["model"] == "gpt-6-luna"
    assert request["body"]["max_output_tokens"] == 4000


@only("copilot")
@pytest.mark.parametrize(
    ("model", "output_limit"), [("claude-haiku-5-5", 4000), ("claude-haiku-4-5", 32_000)]
)
def test_copilots_own_provider_gets_its_key_and_not_the_login(
    world, client, monkeypatch, model, output_limit
):
    monkeypatch.setenv("COPILOT_PROVIDER_TYPE", "anthropic")
    monkeypatch.setenv("COPILOT_PROVIDER_BASE_URL", client.url)
    monkeypatch.setenv("COPILOT_PROVIDER_API_KEY", "made-up-key-1111")
    monkeypatch.setenv("COPILOT_MODEL", model)
    pin(world)
    client.will(FOUND)
    summary = world.learn(world.session().corrected(), automatic=True)
    assert summary.created == 1, summary
    assert (client.models[0], client.keys[0]) == (model, "1111")
    assert client.requests[0]["body"]["max_tokens"] == output_limit


@only("copilot")
def test_copilot_keeps_a_keyring_login_and_books_its_premium_request(world, signed_out, keyring):  # noqa: F811
    signed_out.sign_in_to_github(in_a_file=False)
    assert LOGIN not in (signed_out.folder / "config.json").read_text()
    signed_out.will(FOUND)
    summary = world.learn(world.session().corrected())
    assert summary.created == 1, summary
    assert signed_out.keys[0] == LOGIN[-4:]
    assert receipts(world)[0]["cost_usd"] == pytest.approx(0.33 * 0.04)


@only("opencode2")
def test_opencode_2_borrows_a_login_that_ends_and_leaves_it_whole(world, signed_out):
    client = signed_out
    client.configure()
    ends_at = int(time.time() + 3600) * 1000
    login = {"type": "oauth", "methodID": "oauth", "access": LOGIN, "expires": ends_at}
    client.import_login("anthropic", login | {"refresh": "made-up-refresh"})
    database = client.home / ".local/share/opencode/opencode.db"
    before = database.read_bytes()
    client.will(FOUND)
    summary = world.learn(world.session().corrected())
    assert summary.created == 1, summary
    assert client.keys[0] == LOGIN[-4:]
    assert database.read_bytes() == before
