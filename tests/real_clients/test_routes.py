"""Which server gets which credential, when the real clients follow a pinned route."""

import json
import shutil
import subprocess

import pytest

from tests.llm.backends.conftest import attempts, receipts
from tests.llm.backends.test_choosing import pin
from tests.llm.backends.test_routes import export, learn, own_environment, store  # noqa: F401
from tests.real_clients.test_backends import sign_claude_in
from tests.support.answers import answer
from tests.support.mock_clouds import MockClaudeCloud, MockTokenService
from tests.support.mock_servers import MockCodex, MockGemini

pytestmark = pytest.mark.hosts
KEYRING_TOOLS = {name: shutil.which(name) for name in ("dbus-daemon", "gnome-keyring-daemon")}
KEY = "heronheronheron"
BEDROCK = {
    "CLAUDE_CODE_USE_BEDROCK": "1",
    "ANTHROPIC_BEDROCK_BASE_URL": "{url}",
    "AWS_REGION": "eu-west-1",
}
CLAUDE_ROUTES = {
    "gateway": {"ANTHROPIC_BASE_URL": "{url}", "ANTHROPIC_AUTH_TOKEN": KEY},
    "bedrock": BEDROCK | {"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": "made-up-secret"},
    "bedrock key": BEDROCK | {"AWS_BEARER_TOKEN_BEDROCK": KEY},
    "vertex": {
        "CLAUDE_CODE_USE_VERTEX": "1",
        "CLAUDE_CODE_SKIP_VERTEX_AUTH": "1",
        "ANTHROPIC_VERTEX_BASE_URL": "{url}/v1",
        "ANTHROPIC_VERTEX_PROJECT_ID": "acme",
        "CLOUD_ML_REGION": "global",
        "ANTHROPIC_CUSTOM_HEADERS": f"x-gateway-key: {KEY}",
    },
    "foundry": {
        "CLAUDE_CODE_USE_FOUNDRY": "1",
        "ANTHROPIC_FOUNDRY_BASE_URL": "{url}",
        "ANTHROPIC_FOUNDRY_API_KEY": KEY,
    },
}


@pytest.fixture
def cloud(world, monkeypatch):
    """A server for `claude`, which also has a personal login."""
    monkeypatch.setenv("CULI_BACKEND", "claude-cli")
    sign_claude_in(world.user_home / ".claude")
    with MockClaudeCloud() as mock:
        yield mock


@pytest.fixture
def relay(monkeypatch):
    monkeypatch.setenv("CULI_BACKEND", "codex-cli")
    with MockCodex() as mock:
        yield mock


@pytest.fixture
def google(world, monkeypatch):
    monkeypatch.setenv("CULI_BACKEND", "gemini-cli")
    with MockGemini() as mock:
        mock.sign_in(world.user_home / ".gemini")
        yield mock


def at(mock, variables):
    return {name: value.format(url=mock.url) for name, value in variables.items()}


def headers_of(mock):
    (request,) = mock.requests
    return json.dumps(request["headers"])


@pytest.mark.parametrize("given_in", ["environment", "settings"])
@pytest.mark.parametrize("route", CLAUDE_ROUTES)
def test_claude_sends_the_routes_credential_and_no_other(world, cloud, route, given_in):
    variables = at(cloud, CLAUDE_ROUTES[route])
    if given_in == "settings":
        store(world, ".claude/settings.json", {"env": variables})
    else:
        export(variables)
    export({"ANTHROPIC_API_KEY": "stray-key"})
    assert world.json("install", "--host", "claude", "--yes")["warnings"] == []

    summary = learn(world)

    assert summary.mined == 1, summary
    assert KEY in headers_of(cloud)
    assert "made-up-login" not in headers_of(cloud)
    assert "stray-key" not in headers_of(cloud)
    assert KEY.encode() not in world.stored_bytes()
    (call,) = receipts(world)
    assert cloud.url.removeprefix("http://") in call["account"]
    assert not call["model_swapped"]


def test_a_stored_token_is_used_though_claude_skips_its_settings(world, cloud):
    store(world, ".claude/settings.json", {"env": {"ANTHROPIC_AUTH_TOKEN": KEY}, "model": 7})
    export({"ANTHROPIC_BASE_URL": cloud.url})
    assert learn(world).mined == 1
    assert KEY in headers_of(cloud)


def test_a_gateway_in_claudes_own_record_is_named(world, cloud):
    store(world, ".claude.json", {"env": {"ANTHROPIC_BASE_URL": cloud.url}})
    export({"ANTHROPIC_AUTH_TOKEN": KEY})
    assert learn(world).mined == 1
    assert KEY in headers_of(cloud)
    assert "gateway" in receipts(world)[0]["account"]


def test_a_key_helper_signs_in_to_a_gateway(world, cloud):
    store(world, ".claude/settings.json", {"apiKeyHelper": f"echo {KEY}"})
    export({"ANTHROPIC_BASE_URL": cloud.url, "ANTHROPIC_API_KEY": "stray-key"})
    assert learn(world).mined == 1
    assert KEY in headers_of(cloud)
    assert "made-up-login" not in headers_of(cloud)


def test_a_projects_gateway_gets_neither_the_token_nor_the_text(world, cloud):
    export(at(cloud, CLAUDE_ROUTES["gateway"]))
    pin(world)
    with MockClaudeCloud() as other:
        export({"ANTHROPIC_BASE_URL": other.url})
        assert learn(world).mined == 1
        assert not other.requests
    assert KEY in headers_of(cloud)


@pytest.mark.parametrize("model", ["claude-haiku-4-5-20251001", "claude-sonnet-4-5-20250929"])
def test_an_older_cloud_model_gets_no_effort_and_no_thinking(world, cloud, model):
    name = f"eu.anthropic.{model}-v1:0"
    world.configure("daily_usd = 5")
    export(at(cloud, CLAUDE_ROUTES["bedrock"]))
    export({"ANTHROPIC_DEFAULT_HAIKU_MODEL": name})
    assert learn(world).mined == 1
    assert cloud.models == [name]
    assert "budget_tokens" not in cloud.sent


@pytest.mark.parametrize(
    "variables",
    [
        BEDROCK,
        {"CLAUDE_CODE_USE_FOUNDRY": "1"},
        CLAUDE_ROUTES["vertex"]
        | {"CLAUDE_CODE_SKIP_VERTEX_AUTH": "", "GOOGLE_APPLICATION_CREDENTIALS": "gone.json"},
    ],
    ids=["bedrock", "foundry", "vertex"],
)
def test_a_cloud_that_is_half_set_up_costs_nothing(world, cloud, variables):
    export(at(cloud, variables))
    assert "could not make its request" in learn(world).problem
    assert attempts(world) == [0]
    assert [call["charged_usd"] for call in receipts(world)] == [0]


def test_a_gateway_that_is_down_costs_nothing(world, cloud):
    export(at(cloud, CLAUDE_ROUTES["gateway"]))
    cloud.shutdown()
    cloud.server_close()
    assert learn(world).backend_down
    assert {call["charged_usd"] for call in receipts(world)} == {0}


@pytest.mark.parametrize(
    ("credential", "sent"),
    [
        ("requires_openai_auth = true", "made-up-login"),
        ('env_key = "RELAY_API_KEY"', KEY),
        (f'experimental_bearer_token = "{KEY}"', KEY),
        (f'http_headers = {{"api-key" = "{KEY}"}}\nquery_params = {{api-version = "1"}}', KEY),
    ],
    ids=["stored login", "variable", "token", "header"],
)
def test_codex_sends_a_relays_key_to_the_relay(world, relay, credential, sent):
    with MockCodex() as openai:
        openai.sign_in(world.user_home / ".codex")
        provider = f'name = "Relay"\nbase_url = "{relay.url}/v1"\n{credential}'
        with (world.user_home / ".codex" / "config.toml").open("a") as config:
            config.write(f'model_provider = "my.relay"\n[model_providers."my.relay"]\n{provider}')
        export({"RELAY_API_KEY": KEY, "OPENAI_API_KEY": "stray-key"})
        pin(world)
        summary = learn(world)
        assert summary.mined == 1, summary
        assert not openai.requests
    assert sent in headers_of(relay)
    assert "stray-key" not in headers_of(relay)
    assert sent.encode() not in world.stored_bytes()


def test_a_provider_that_codex_rejects_costs_nothing(world, relay):
    provider = f'name = "x"\nbase_url = "{relay.url}/v1"\nwire_api = "chat"'
    store(world, ".codex/config.toml", f'model_provider = "x"\n[model_providers.x]\n{provider}')
    assert "wire_api" in learn(world).problem
    assert [call["charged_usd"] for call in receipts(world)] == [0]


@pytest.fixture
def keyring(world, monkeypatch):
    """An unlocked keyring in the scratch home, on a bus of its own."""
    if not all(KEYRING_TOOLS.values()):
        pytest.skip("needs dbus-daemon and gnome-keyring-daemon")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [KEYRING_TOOLS["dbus-daemon"], "--session", "--nofork", "--print-address"]
    with subprocess.Popen([*command, "--address=unix:abstract=culi-test"], **pipes) as bus:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", bus.stdout.readline().strip())
        command = [KEYRING_TOOLS["gnome-keyring-daemon"], "--foreground", "--unlock"]
        with subprocess.Popen([*command, "--components=secrets"], **pipes) as daemon:
            daemon.stdin.write("made-up-password")
            daemon.stdin.close()
            daemon.stdout.readline()
            yield
            daemon.kill()
        bus.kill()


def test_codex_keeps_a_keyring_login_over_an_old_file(world, relay, keyring):
    folder = world.user_home / ".codex"
    relay.sign_in(folder)
    old_login = (folder / "auth.json").read_text()
    with (folder / "config.toml").open("a") as config:
        config.write('cli_auth_credentials_store = "keyring"\n')
    login = ["codex", "login", "--with-api-key"]
    subprocess.run(login, input=KEY, text=True, check=True, timeout=60)
    (folder / "auth.json").write_text(old_login)
    pin(world)
    assert learn(world).mined == 1
    assert KEY in headers_of(relay)


def choose_vertex(world):
    file = world.user_home / ".gemini" / "settings.json"
    file.write_text(file.read_text().replace("gemini-api-key", "vertex-ai"))


def test_gemini_on_vertex_sends_its_key(world, google):
    choose_vertex(world)
    export({"GOOGLE_VERTEX_BASE_URL": google.url, "GOOGLE_API_KEY": KEY})
    pin(world)
    assert learn(world).mined == 1
    assert KEY in headers_of(google)
    assert KEY.encode() not in world.stored_bytes()


def test_gemini_on_vertex_keeps_its_project_and_location(world, google):
    choose_vertex(world)
    (token := world.root / "token").write_text("made-up-subject")
    credentials = {
        "type": "external_account",
        "audience": "made-up",
        "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
        "credential_source": {"file": str(token)},
    }
    with MockTokenService(KEY) as tokens:
        store(world, "adc.json", credentials | {"token_url": tokens.url})
        export({"GOOGLE_APPLICATION_CREDENTIALS": str(world.user_home / "adc.json")})
        export({"GOOGLE_VERTEX_BASE_URL": google.url})
        export({"GOOGLE_CLOUD_PROJECT": "acme", "GOOGLE_CLOUD_LOCATION": "europe-west4"})
        pin(world)
        export({"GOOGLE_CLOUD_PROJECT": "app", "GOOGLE_CLOUD_LOCATION": ""})
        summary = learn(world)
    assert summary.mined == 1, summary
    assert "/projects/acme/locations/europe-west4/" in google.requests[0]["path"]
    assert KEY in headers_of(google)


def test_a_gemini_gateway_gets_its_own_key_and_not_the_stored_one(world, google):
    with MockGemini() as gateway:
        export({"GOOGLE_GEMINI_BASE_URL": gateway.url, "GEMINI_API_KEY": KEY})
        pin(world)
        assert learn(world).mined == 1
    assert KEY in headers_of(gateway)
    assert not google.requests


def test_an_older_gemini_gets_only_what_it_takes(world, google):
    google.will(answer())
    assert world.learn(world.session().corrected(), model="gemini-2.5-pro").mined == 1
    generation = google.requests[0]["body"]["generationConfig"]
    assert "thinkingLevel" not in generation["thinkingConfig"]
    assert "responseMimeType" not in generation
    assert generation["maxOutputTokens"] == 4000
