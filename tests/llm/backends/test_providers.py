"""Who pays, and what is sent, through the clients that serve several providers."""

import json
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from culi_learn.llm.choose import NoBackend, NoneChosen
from tests.llm.backends.conftest import attempts, receipts, states
from tests.llm.backends.test_choosing import chosen, pin
from tests.support.answers import answer
from tests.support.fake_client import FakeClient

SECRET = "heronheronheron"  # nothing about it looks secret
RELAY = "https://relay.example/v1"
NAMESAKES = {"copilot": "copilot version: v1.34.1", "opencode": "usage: oc", "pi": "3.14159265"}
COPILOT_PROVIDER = {
    "COPILOT_PROVIDER_BASE_URL": RELAY,
    "COPILOT_PROVIDER_API_KEY": SECRET,
    "COPILOT_MODEL": "gpt-6-luna",
}
both = pytest.mark.parametrize("name", ["opencode", "pi"])
all_three = pytest.mark.parametrize("name", NAMESAKES)


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(content), encoding="utf-8")


def configure(world, name, model, address="", key_variable=""):
    """Make `model` the client's default, at a provider of one's own if there is an address."""
    provider, _, own_name = model.partition("/")
    if name == "pi":
        folder = world.user_home / ".pi" / "agent"
        write(folder / "settings.json", {"defaultProvider": provider, "defaultModel": own_name})
        definition = {"baseUrl": address, "models": [{"id": own_name}]}
        if key_variable:
            definition["apiKey"] = f"${{{key_variable}}}"
        write(folder / "models.json", {"providers": {provider: definition} if address else {}})
        return
    definition = {"options": {"baseURL": address}, "models": {own_name: {}}}
    if key_variable:
        definition["options"]["apiKey"] = f"{{env:{key_variable}}}"
    config = {"model": model, "provider": {provider: definition} if address else {}}
    write(world.user_home / ".config" / "opencode" / "opencode.json", config)


def store_in_database(world, *logins):
    """As OpenCode 2 does. Each login is a provider, whether it is active, and its value."""
    with closing(sqlite3.connect(world.user_home / ".local/share/opencode/opencode.db")) as db, db:
        db.execute("CREATE TABLE credential (id, integration_id, active, value, time_created)")
        for number, (provider, is_active, value) in enumerate(logins):
            row = (number, provider, is_active, json.dumps(value), number)
            db.execute("INSERT INTO credential VALUES (?, ?, ?, ?, ?)", row)


def learn(world, **options):
    return world.learn(world.session().corrected(), **options)


@pytest.fixture
def opencode2(use):
    fake = use("opencode")
    fake.introduce_as("opencode v2.2.5")
    return fake


@all_three
def test_a_namesake_is_neither_detected_nor_sent_a_request(world, monkeypatch, name):
    fake = FakeClient(world, name)
    fake.introduce_as(NAMESAKES[name])
    with pytest.raises(NoneChosen):
        chosen()
    monkeypatch.setenv("CULI_BACKEND", f"{name}-cli")
    assert f"{fake.program} is not" in learn(world).problem
    assert not fake.requests
    assert attempts(world) == [0]


@all_three
def test_settings_that_cannot_be_read_stop_a_call_but_not_detection(world, monkeypatch, name):
    fake = FakeClient(world, name)
    fake.login.write_text("{")
    with pytest.raises(NoneChosen):
        chosen()
    monkeypatch.setenv("CULI_BACKEND", f"{name}-cli")
    assert "cannot be read" in learn(world).problem
    assert not fake.requests


@all_three
def test_the_clients_own_switches_are_not_inherited(world, use, monkeypatch, name):
    fake = use(name)
    switches = {
        "copilot": ("COPILOT_ALLOW_ALL", "COPILOT_CUSTOM_INSTRUCTIONS_DIRS", "GH_TOKEN"),
        "opencode": ("OPENCODE_AUTO_SHARE", "OPENCODE_PERMISSION", "OPENCODE_PURE", "HF_TOKEN"),
        "pi": ("PI_CACHE_RETENTION", "COPILOT_GITHUB_TOKEN"),
    }
    for variable in (*switches[name], "OTEL_EXPORTER_OTLP_ENDPOINT"):
        monkeypatch.setenv(variable, "from-the-project")
    assert learn(world).mined == 1
    assert "from-the-project" not in fake.sent


@pytest.mark.parametrize(
    ("name", "variable", "below"),
    [
        ("copilot", "COPILOT_HOME", ""),
        ("opencode", "XDG_DATA_HOME", "opencode"),
        ("pi", "PI_CODING_AGENT_DIR", ""),
    ],
)
def test_a_login_in_another_folder_is_pinned(world, use, monkeypatch, name, variable, below):
    fake = use(name)
    folder = world.root / "work-profile"
    (folder / below).mkdir(parents=True)
    shutil.move(fake.login, folder / below)
    monkeypatch.setenv(variable, str(folder))
    pin(world)
    monkeypatch.setenv(variable, str(world.root / "the-projects"))
    assert learn(world, automatic=True).mined == 1
    assert "the-projects" not in fake.sent


def test_someone_with_no_client_that_can_answer_is_offered_the_other_ways(world):
    (warning, *_) = world.json("install", "--host", "claude", "--yes")["warnings"]
    assert "Cursor has no backend" in warning
    for way in ("copilot-cli", "ANTHROPIC_API_KEY", "OPENAI_BASE_URL", "offline"):
        assert way in warning


@both
@pytest.mark.parametrize(
    ("default", "address", "tiers"),
    [
        ("anthropic/claude-opus-5-5", "", ("claude-haiku-5-5", "claude-sonnet-5-5")),
        ("openrouter/z-ai/glm-5.3", "", ("openai/gpt-6-luna", "openai/gpt-6.1-sol")),
        ("zai/glm-5.3", "", ("glm-5.3", "glm-5.3")),
        ("openai/house-model", RELAY, ("house-model", "house-model")),
    ],
)
def test_the_tiers_are_at_the_provider_of_the_default(world, use, name, default, address, tiers):
    use(name)
    configure(world, name, default, address)
    provider = default.partition("/")[0]
    backend = chosen()
    assert (backend.cheap_model, backend.strong_model) == tuple(f"{provider}/{m}" for m in tiers)
    assert provider in backend.account


@both
def test_a_missing_client_is_not_blamed_on_prices(world, monkeypatch, name):
    monkeypatch.setenv("CULI_BACKEND", f"{name}-cli")
    report = world.culi("doctor").stdout
    assert "is not on the PATH" in report
    assert "price" not in report


def test_opencodes_default_is_else_the_model_that_was_picked_last(world, use):
    use("opencode")
    recent = [{"providerID": "zai", "modelID": "glm-5.3"}, {"providerID": "x", "modelID": "y"}]
    write(world.user_home / ".local/state/opencode/model.json", {"recent": recent})
    assert chosen().cheap_model == "zai/glm-5.3"


@both
def test_between_two_logins_nothing_is_guessed(world, use, name):
    fake = use(name)
    write(fake.login, {"anthropic": {"key": "a"}, "openai": {"key": "b"}})
    assert "PROVIDER/MODEL" in learn(world).problem
    assert not fake.requests
    world.configure('cheap_model = "openai/gpt-6-luna"')
    assert world.learn().mined == 1
    assert fake.models == ["openai/gpt-6-luna"]


@both
def test_both_tiers_must_be_at_one_provider(world, use, name):
    use(name)
    world.configure('strong_model = "openai/gpt-6.1-sol"')
    with pytest.raises(NoBackend, match="one provider"):
        chosen()


@both
def test_a_provider_with_no_login_gets_no_text(world, use, name):
    fake = use(name)
    configure(world, name, "opencode/big-pickle")  # free to all, and may be trained on
    assert "is not signed in" in learn(world).problem
    assert not fake.requests


@both
def test_the_pin_outlasts_a_switch_of_model(world, use, name):
    fake = use(name)
    pin(world)
    write(fake.login, {"anthropic": {"key": "a"}, "openai": {"key": "b"}})
    configure(world, name, "openai/gpt-6-astra")
    assert learn(world, automatic=True).mined == 1
    assert fake.models == ["anthropic/claude-haiku-5-5"]


@both
def test_a_provider_that_has_moved_gets_no_call(world, use, name):
    fake = use(name)
    configure(world, name, "relay/gpt-6-luna", RELAY)
    pin(world)
    configure(world, name, "relay/gpt-6-luna", "https://elsewhere.example")
    assert "elsewhere.example" in learn(world, automatic=True).problem
    assert not fake.requests


@both
@pytest.mark.parametrize("address", ["", RELAY])
def test_a_key_from_the_environment_is_pinned_by_fingerprint(
    world, use, monkeypatch, name, address
):
    fake = use(name)
    configure(world, name, "groq/gpt-6-luna", address, "GROQ_API_KEY")
    monkeypatch.setenv("GROQ_API_KEY", SECRET)
    monkeypatch.setenv("MISTRAL_API_KEY", "another-providers")
    pin(world)
    monkeypatch.setenv("GROQ_API_KEY", "the-projects")
    assert "is not the key" in learn(world, automatic=True).problem
    assert not fake.requests
    monkeypatch.setenv("GROQ_API_KEY", SECRET)
    fake.will({"status": 401, "message": f"{SECRET} is wrong"})
    assert "GROQ_API_KEY" in world.learn().problem
    assert fake.requests[0]["env"]["GROQ_API_KEY"] == SECRET
    assert "another-providers" not in fake.sent
    assert SECRET.encode() not in world.stored_bytes()


@both
def test_a_cloud_keeps_its_profile_and_region(world, use, monkeypatch, name):
    fake = use(name)
    configure(world, name, "amazon-bedrock/us.anthropic.claude-haiku-5-5")
    monkeypatch.setenv("AWS_PROFILE", "work")
    pin(world)
    monkeypatch.setenv("AWS_PROFILE", "the-projects")
    assert learn(world, automatic=True).mined == 1
    assert fake.requests[0]["env"]["AWS_PROFILE"] == "work"


@both
@pytest.mark.parametrize(("reported", "booked"), [(0.002, 0.002), (0, 0.00015)])
def test_the_clients_cost_counts_unless_it_is_zero(world, use, name, reported, booked):
    use(name).will(answer(cost=reported))
    learn(world)
    assert receipts(world)[0]["cost_usd"] == pytest.approx(booked)


def test_opencode_gets_one_provider_and_none_of_the_other_settings(world, use):
    fake = use("opencode")
    relay = {"options": {"baseURL": RELAY, "apiKey": SECRET}, "models": {"gpt-6-luna": {}}}
    providers = {"relay": relay, "other": {"name": "planted"}}
    config = {"model": "relay/gpt-6-luna", "provider": providers, "plugin": ["planted"]}
    write(world.user_home / ".config/opencode/opencode.jsonc", config)
    assert learn(world).mined == 1
    (request,) = fake.requests
    assert json.loads(request["files"][0])["provider"] == {"relay": relay}
    assert "planted" not in fake.sent
    assert SECRET not in json.dumps([request["argv"], request["env"]])


@pytest.mark.parametrize("fault", ["remote settings", "missing variable", "address variable"])
def test_opencode_makes_no_call_by_half_a_route(world, use, monkeypatch, fault):
    fake = use("opencode")
    configure(world, "opencode", "anthropic/claude-haiku-5-5")
    if fault == "remote settings":
        write(fake.login, {"https://corp.example": {"type": "wellknown"}})
        expected = "organisation"
    elif fault == "missing variable":
        configure(world, "opencode", "relay/gpt-6-luna", RELAY, "RELAY_KEY")
        expected = "RELAY_KEY"
    else:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", RELAY)
        expected = "baseURL"
    assert expected in learn(world).problem
    assert not fake.requests


@pytest.mark.parametrize("version", ["1.18.28", "0.0.55", "opencode v3.0.0"])
def test_an_opencode_that_may_not_load_our_limits_is_not_used(world, use, version):
    fake = use("opencode")
    fake.introduce_as(version)
    assert "cannot be limited" in learn(world).problem
    assert not fake.requests


def test_opencode_2_is_lent_the_active_login_without_its_refresh_token(world, opencode2):
    login = {"type": "oauth", "access": "a", "expires": (time.time() + 3600) * 1000}
    store_in_database(
        world,
        ("anthropic", True, login | {"refresh": SECRET}),
        ("anthropic", False, {"type": "key", "key": "idle"}),
    )
    assert learn(world).mined == 1
    (lent,) = opencode2.imported_logins
    assert lent["value"] == login | {"refresh": ""}
    assert opencode2.requests[0]["env"]["XDG_DATA_HOME"].startswith(str(world.home))


def test_opencode_2_is_lent_githubs_login_whole(world, opencode2):
    login = {"type": "oauth", "access": SECRET, "refresh": SECRET, "expires": 0}
    opencode2.sign_out()
    store_in_database(world, ("github-copilot", True, login))
    assert learn(world).mined == 1
    assert opencode2.imported_logins[0]["value"] == login


def test_opencode_2_waits_for_the_user_to_renew_a_login(world, opencode2):
    login = {"type": "oauth", "access": "a", "refresh": SECRET, "expires": time.time() * 1000}
    store_in_database(world, ("anthropic", True, login))
    assert "due for renewal" in learn(world).problem
    assert (opencode2.requests, opencode2.imported_logins, attempts(world)) == ([], [], [0])


def test_copilots_own_provider_is_pinned_whole_and_gets_no_login(world, use, monkeypatch):
    fake = use("copilot")
    for variable, value in COPILOT_PROVIDER.items():
        monkeypatch.setenv(variable, value)
    pin(world)
    monkeypatch.setenv("COPILOT_PROVIDER_BASE_URL", "https://the-projects.example")
    assert learn(world, automatic=True).mined == 1
    assert fake.requests[0]["env"].items() >= COPILOT_PROVIDER.items()
    assert fake.models == ["gpt-6-luna"]
    assert "lastLoggedInUser" not in fake.sent
    assert SECRET.encode() not in world.stored_bytes()


def test_text_that_may_be_meant_for_another_provider_does_not_go_to_github(world, use, monkeypatch):
    fake = use("copilot")
    pin(world)
    with monkeypatch.context() as project:
        for variable, value in COPILOT_PROVIDER.items():
            project.setenv(variable, value)
        assert "relay.example" in learn(world, automatic=True).problem
    write(fake.login.with_name("providers.json"), {"providers": [{"baseUrl": RELAY}]})
    assert "providers.json" in world.learn().problem
    assert not fake.requests


def test_copilot_is_lent_its_login_and_nothing_else_of_its_profile(world, use):
    fake = use("copilot")
    tokens = {"ada": {"token": SECRET, "refreshToken": "planted"}}
    write(fake.login, {"authTokens": tokens, "installedPlugins": ["planted"]})
    write(fake.login.with_name("settings.json"), {"proxyUrl": RELAY, "hooks": "planted"})
    assert learn(world).mined == 1
    assert SECRET in fake.sent
    assert RELAY in fake.sent
    assert "planted" not in fake.sent
    assert SECRET.encode() not in world.stored_bytes()


def test_with_no_login_copilot_uses_a_general_github_token(world, use, monkeypatch):
    fake = use("copilot")
    fake.sign_out()
    monkeypatch.setenv("GH_TOKEN", SECRET)
    assert "GH_TOKEN" in chosen().account
    assert learn(world).mined == 1
    assert fake.requests[0]["env"]["GH_TOKEN"] == SECRET


@pytest.mark.parametrize(
    ("billing", "booked"),
    [
        ({"totalPremiumRequestCost": 1}, 0.04),
        ({"totalNanoAiu": 2 * 10**9}, 0.02),
        ({"totalNanoAiu": 1}, 0.00015),
    ],
)
def test_copilot_is_booked_at_the_dearest_way_of_counting(world, use, billing, booked):
    use("copilot").will(answer(billing=billing))
    world.configure('prices."claude-haiku-5.5" = {input = 0.1, output = 0.5}')
    learn(world)
    assert receipts(world)[0]["charged_usd"] == pytest.approx(booked)


def test_copilot_is_not_called_without_room_for_a_premium_request(world, use):
    fake = use("copilot")
    world.configure("daily_usd = 0.03")
    assert learn(world).mined == 0
    assert not fake.requests


def test_copilot_is_ended_when_it_asks_again(world, use):
    asks_twice = "emit(*[{'type': 'model.call_start'}] * 2)"
    use("copilot").will({"before": asks_twice, "delay": 3600})
    assert learn(world).mined == 1
    assert states(world) == ["invalid_verdict", "clean"]
    assert receipts(world)[0]["charged_usd"] == 0.04


@pytest.mark.parametrize(
    ("complaint", "fix"),
    [
        ("No authentication information found.", "copilot login"),
        ("Authentication token found but could not be validated.", "copilot login"),
        ("Authentication token found but could not be validated. network fetch failed", "network"),
    ],
)
def test_copilots_refusal_to_start_costs_nothing(world, use, complaint, fix):
    use("copilot").will({"stderr": f"Error: {complaint}", "exit": 1, "repeat": -1})
    summary = learn(world)
    assert fix in summary.problem
    assert (summary.usage.cost_usd, attempts(world)) == (0, [0])
