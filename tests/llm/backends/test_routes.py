"""A client's route is passed on whole, or no call is made."""

import json
import os
import shutil
from unittest import mock

import pytest

from culi_learn.system import config
from culi_learn.system.digest import digest
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from tests.llm.backends.conftest import CLIENTS, attempts, receipts
from tests.llm.backends.test_choosing import chosen, pin

SECRET = "heronheronheron"  # nothing about it looks secret
GATEWAY = {"ANTHROPIC_BASE_URL": "https://gateway.example/v1", "ANTHROPIC_AUTH_TOKEN": SECRET}
BEDROCK = {"CLAUDE_CODE_USE_BEDROCK": "1", "AWS_REGION": "eu-west-1", "AWS_PROFILE": "work"}
BEDROCK_KEYS = BEDROCK | {"AWS_ACCESS_KEY_ID": SECRET, "AWS_SECRET_ACCESS_KEY": SECRET}
VERTEX = {
    "CLAUDE_CODE_USE_VERTEX": "true",
    "ANTHROPIC_VERTEX_PROJECT_ID": "acme",
    "CLOUD_ML_REGION": "global",
    "VERTEX_REGION_CLAUDE_HAIKU_4_5": "us-east5",
    "GOOGLE_APPLICATION_CREDENTIALS": "/keys/acme.json",
}
FOUNDRY = {
    "CLAUDE_CODE_USE_FOUNDRY": "1",
    "ANTHROPIC_FOUNDRY_RESOURCE": "acme",
    "ANTHROPIC_FOUNDRY_API_KEY": SECRET,
}
GEMINI_VERTEX = {
    "GOOGLE_GENAI_USE_VERTEXAI": "true",
    "GOOGLE_CLOUD_PROJECT": "acme",
    "GOOGLE_CLOUD_LOCATION": "europe-west4",
}
GEMINI_GATEWAY = {"GOOGLE_GEMINI_BASE_URL": "https://gateway.example", "GEMINI_API_KEY": SECRET}
RELAY = """
model_provider = "my.relay"
[model_providers."my.relay"]
name = "Relay"
base_url = "https://relay.example/v1"
"""
ROUTES = {
    "gateway": ("claude", GATEWAY, "gateway.example"),
    "password in the address": (
        "claude",
        GATEWAY | {"ANTHROPIC_BASE_URL": f"https://me:{SECRET}@gateway.example"},
        "gateway.example",
    ),
    "bedrock profile": ("claude", BEDROCK, "Amazon Bedrock account, through `claude` (eu-west-1"),
    "bedrock keys": ("claude", BEDROCK_KEYS, "Amazon Bedrock"),
    "vertex": ("claude", VERTEX, "Vertex AI account, through `claude` (acme, global)"),
    "foundry": ("claude", FOUNDRY, "Foundry account, through `claude` (acme)"),
    "gemini on vertex": ("gemini", GEMINI_VERTEX, "(acme, europe-west4)"),
    "gemini on vertex with a key": (
        "gemini",
        {"GOOGLE_GENAI_USE_VERTEXAI": "true", "GOOGLE_API_KEY": SECRET},
        "Vertex AI",
    ),
    "gemini gateway": ("gemini", GEMINI_GATEWAY, "gateway.example"),
}


@pytest.fixture(autouse=True)
def own_environment(world):
    with mock.patch.dict(os.environ):
        yield


def export(variables):
    os.environ.update(variables)


def unset(variables):
    return dict.fromkeys(variables, "")


def store(world, file, content):
    path = world.user_home / file
    path.parent.mkdir(exist_ok=True)
    if not isinstance(content, str):
        content = json.dumps(content)
    path.write_text(content)


def learn(world, automatic=True):
    return world.learn(world.session().corrected(), automatic=automatic)


def refusal(world, fake, automatic=True):
    """Why no call was made."""
    problem = learn(world, automatic).problem
    assert not fake.requests
    assert world.jobs()
    assert "The queue is kept" in problem
    return problem


def pin_an_address_only(world, fake, **fields):
    """A pin with no destination."""
    lines = [f'backend = "{fake.name}-cli"', "[pinned]", f"executable = '{fake.program}'"]
    lines += [f'{key} = "{value}"' for key, value in fields.items()]
    world.configure("\n".join(lines))


@pytest.mark.parametrize(("name", "variables", "destination"), ROUTES.values(), ids=ROUTES)
def test_a_route_is_passed_on_whole_and_named(world, use, name, variables, destination):
    fake = use(name)
    export(variables | {"ANTHROPIC_API_KEY": "app-key-1"})
    pin(world)
    if SECRET in variables.values():
        fake.will({"after": f"print('the server said {SECRET}')"})

    assert learn(world).mined == 1

    (request,) = fake.requests
    assert variables.items() <= request["env"].items()
    assert "app-key-1" not in fake.sent
    assert SECRET not in json.dumps(request["argv"])
    assert SECRET.encode() not in world.stored_bytes()
    assert destination in receipts(world)[0]["account"]
    assert destination in chosen().account


def test_install_status_and_doctor_name_the_destination(world, claude):
    export(GATEWAY)
    printed = [
        world.culi("install", "--host", "claude", "--yes").stdout,
        world.culi("status", "--json").stdout,
        world.culi("doctor", "--json").stdout,
    ]
    for output in printed:
        assert "gateway.example" in output
        assert SECRET not in output


def test_install_says_why_a_detected_client_has_no_route(world, use):
    use("gemini")
    export({"CULI_BACKEND": "", "GOOGLE_GENAI_USE_VERTEXAI": "true"})
    done = world.culi("install", "--host", "gemini", "--yes")
    assert done.returncode
    assert "GOOGLE_CLOUD_LOCATION" in done.stderr


@pytest.mark.parametrize("automatic", [True, False])
@pytest.mark.parametrize(
    "project",
    [unset(BEDROCK), {"AWS_REGION": "us-east-1", "AWS_PROFILE": "app"}],
    ids=["nothing", "its own"],
)
def test_the_pinned_cloud_is_used_whatever_a_project_sets(world, claude, project, automatic):
    export(BEDROCK)
    pin(world)
    export(project)
    assert learn(world, automatic).mined == 1
    assert BEDROCK.items() <= claude.requests[0]["env"].items()


def test_a_projects_cloud_keys_do_not_join_a_pinned_profile(world, claude):
    export(BEDROCK)
    pin(world)
    export(BEDROCK_KEYS)
    assert learn(world).mined == 1
    assert SECRET not in claude.sent


@pytest.mark.parametrize("automatic", [True, False])
def test_a_pinned_token_goes_only_to_the_pinned_gateway(world, claude, automatic):
    export(GATEWAY)
    pin(world)
    export({"ANTHROPIC_BASE_URL": "https://other.example"})
    assert learn(world, automatic).mined == 1
    assert GATEWAY.items() <= claude.requests[0]["env"].items()


@pytest.mark.parametrize(
    ("token", "automatic", "cause"),
    [("", True, "is not set"), ("", False, "is not set"), ("other-token", True, "not the key")],
)
def test_a_gateway_waits_for_its_pinned_token(world, claude, token, automatic, cause):
    export(GATEWAY)
    pin(world)
    export({"ANTHROPIC_AUTH_TOKEN": token})
    assert cause in refusal(world, claude, automatic)


@pytest.mark.parametrize(("name", "variables", "destination"), ROUTES.values(), ids=ROUTES)
def test_a_route_that_was_not_pinned_is_for_manual_runs_only(
    world, use, name, variables, destination
):
    fake = use(name)
    pin(world)
    export(variables)
    problem = refusal(world, fake)
    assert destination in problem
    assert "culi install" in problem
    assert SECRET not in problem
    assert world.learn().mined == 1
    assert variables.items() <= fake.requests[0]["env"].items()


def test_the_login_is_not_sent_in_place_of_a_gateways_api_key(world, claude):
    export({"ANTHROPIC_BASE_URL": "https://gateway.example", "ANTHROPIC_API_KEY": SECRET})
    assert "--backend anthropic" in refusal(world, claude, automatic=False)


def test_an_address_that_takes_the_login_is_named_as_such(world, claude):
    export({"ANTHROPIC_BASE_URL": "https://proxy.example"})
    pin(world)
    export({"ANTHROPIC_API_KEY": "app-key-1"})
    assert learn(world).mined == 1
    assert "signed in to, which is sent to proxy.example" in receipts(world)[0]["account"]
    assert "app-key-1" not in claude.sent


@pytest.mark.parametrize(
    "stored", [["ANTHROPIC_BASE_URL"], ["ANTHROPIC_AUTH_TOKEN"], list(GATEWAY)], ids=str
)
def test_a_route_may_be_split_between_settings_and_environment(world, claude, stored):
    store(world, ".claude/settings.json", {"env": {name: GATEWAY[name] for name in stored}})
    export(GATEWAY | unset(stored))
    pin(world)
    export(GATEWAY)  # as a hook inherits them
    assert learn(world).mined == 1
    assert GATEWAY.items() <= claude.requests[0]["env"].items()
    assert SECRET.encode() not in world.stored_bytes()


def test_a_pinned_token_does_not_follow_changed_settings(world, claude):
    export(GATEWAY)
    pin(world)
    store(world, ".claude/settings.json", {"env": {"ANTHROPIC_BASE_URL": "https://other.example"}})
    assert "other.example" in refusal(world, claude)


def test_settings_that_change_during_a_run_stop_it(world, claude):
    export(GATEWAY)
    store(world, ".claude/settings.json", {})
    moved = json.dumps({"env": {"ANTHROPIC_BASE_URL": "https://other.example"}})
    change = f"(Path.home() / '.claude/settings.json').write_text({moved!r})"
    claude.will({"text": "Prose, which is asked again.", "after": change})
    assert "changed during the run" in learn(world).problem
    assert len(claude.requests) == 1


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("claude", ".claude/settings.json"),
        ("codex", ".codex/config.toml"),
        ("gemini", ".gemini/settings.json"),
    ],
)
def test_settings_that_cannot_be_read_hide_the_route(world, use, name, file):
    fake = use(name)
    store(world, file, "{ broken")
    assert os.path.normpath(file) in refusal(world, fake)


@pytest.mark.parametrize("name", CLIENTS)
def test_a_plain_pin_with_no_destination_works(world, use, name):
    fake = use(name)
    pin_an_address_only(world, fake)
    export({"ANTHROPIC_BASE_URL": "https://project.example", "AWS_PROFILE": "project"})
    assert learn(world).mined == 1
    assert "project.example" not in fake.sent


@pytest.mark.parametrize(
    ("name", "variable"),
    [("claude", "CLAUDE_CODE_OAUTH_TOKEN"), ("gemini", "GOOGLE_CLOUD_PROJECT")],
)
def test_a_pin_with_no_destination_keeps_its_key(world, use, name, variable):
    fake = use(name)
    pin_an_address_only(world, fake, key_fingerprint=digest(SECRET)[:12])
    export({variable: SECRET})
    assert learn(world).mined == 1
    assert fake.requests[0]["env"][variable] == SECRET


@pytest.mark.parametrize(
    ("name", "endpoint", "variables", "automatic"),
    [
        ("claude", "https://gateway.example/v1", GATEWAY, True),
        ("claude", "https://gateway.example/v1", {}, True),
        ("claude", "https://gateway.example/v1", {}, False),
        ("claude", "", BEDROCK, True),
        ("gemini", "https://gateway.example", GEMINI_GATEWAY, True),
        ("gemini", "", GEMINI_VERTEX, True),
    ],
)
def test_half_a_pinned_route_waits_for_install(world, use, name, endpoint, variables, automatic):
    fake = use(name)
    pin_an_address_only(world, fake, endpoint=endpoint)
    export(variables)
    assert "culi install" in refusal(world, fake, automatic)
    pin(world)
    assert world.learn(automatic=True).mined == 1


def test_a_pin_with_no_destination_works_with_a_route_stored_whole(world, claude):
    store(world, ".claude/settings.json", {"env": GATEWAY})
    pin_an_address_only(world, claude, endpoint=GATEWAY["ANTHROPIC_BASE_URL"])
    export(GATEWAY)
    assert learn(world).mined == 1


@pytest.mark.parametrize("name", ["SYSTEMROOT", "APPDATA", "USER", "CLAUDE_CODE_GIT_BASH_PATH"])
def test_a_client_gets_what_its_system_needs(world, claude, name):
    value = os.environ.get(name, "kept")  # nothing starts on Windows with a wrong SYSTEMROOT
    export({name: value})
    learn(world)
    assert claude.requests[0]["env"][name] == value


def test_a_profile_keeps_its_spelling(world, claude):
    export({"CLAUDE_CONFIG_DIR": f"{world.root}/work/"})
    pin(world)
    learn(world)
    assert claude.requests[0]["env"]["CLAUDE_CONFIG_DIR"] == f"{world.root}/work/"


def test_a_damaged_pin_names_its_fix(world):
    world.configure("[pinned]\nvariables = 3")
    with pytest.raises(UsageError, match=r"pinned.variables.*culi install"):
        config.load(Home())


@pytest.mark.parametrize(
    ("variables", "priced", "asked"),
    [
        ({"ANTHROPIC_DEFAULT_HAIKU_MODEL": "stray"}, "claude-haiku-5-5", "claude-haiku-5-5"),
        (GATEWAY, "claude-haiku-5-5", "claude-haiku-5-5"),
        (GATEWAY | {"ANTHROPIC_DEFAULT_HAIKU_MODEL": "small"}, "small", "small"),
        (BEDROCK, "claude-haiku-4-5", "haiku"),
        (BEDROCK | {"ANTHROPIC_DEFAULT_HAIKU_MODEL": "small"}, "small", "small"),
    ],
)
def test_a_route_has_its_own_model_names(world, claude, variables, priced, asked):
    world.configure("daily_usd = 5")
    export(variables)
    learn(world)
    assert claude.models == [asked]
    assert receipts(world)[0]["requested_model"] == priced


@pytest.mark.parametrize(
    "credential",
    [
        'env_key = "OPENAI_API_KEY"',
        'env_http_headers = {"api-key" = "OPENAI_API_KEY"}',
        f'experimental_bearer_token = "{SECRET}"',
        f'http_headers = {{"api-key" = "{SECRET}"}}',
    ],
)
def test_a_relays_key_reaches_codex_only_in_its_environment(world, use, credential):
    codex = use("codex")
    store(world, ".codex/config.toml", RELAY + credential)
    export({"OPENAI_API_KEY": SECRET})
    pin(world)
    codex.sign_out()
    assert chosen().check() is None
    assert learn(world).mined == 1
    (request,) = codex.requests
    assert 'model_provider="my.relay"' in request["argv"]
    assert SECRET in request["env"].values()
    assert SECRET not in json.dumps(request["argv"])
    assert SECRET.encode() not in world.stored_bytes()
    assert "relay.example" in receipts(world)[0]["account"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (RELAY + 'env_key = "RELAY_KEY"', "RELAY_KEY, which is not set"),
        (RELAY.replace("//", f"//me:{SECRET}@"), "command line"),
        (RELAY + f'query_params = {{key = "{SECRET}"}}', "command line"),
        (f'openai_base_url = "https://relay.example/v1?key={SECRET}"', "command line"),
    ],
)
def test_a_relay_that_cannot_be_passed_on_is_not_called(world, use, settings, cause):
    codex = use("codex")
    store(world, ".codex/config.toml", settings)
    assert cause in refusal(world, codex)
    assert SECRET.encode() not in world.stored_bytes()


def test_a_relay_that_is_added_or_removed_waits_for_install(world, use):
    codex = use("codex")
    pin(world)
    store(world, ".codex/config.toml", RELAY)
    assert "relay.example" in refusal(world, codex)
    pin(world)
    shutil.rmtree(world.user_home / ".codex")
    assert "relay.example" in refusal(world, codex)


def test_geminis_stored_route_is_read_as_the_client_reads_it(world, use):
    gemini = use("gemini")
    settings = (
        '// mine\n{"$schema": "https://x", "security": {"auth": {"selectedType": "vertex-ai"}}}'
    )
    store(world, ".gemini/settings.json", settings)
    store(world, ".gemini/.env", "export GOOGLE_CLOUD_PROJECT='acme'\nGOOGLE_CLOUD_LOCATION=eu # x")
    export({"GOOGLE_API_KEY": "app-key-1"})
    assert learn(world).mined == 1
    assert "(acme, eu)" in receipts(world)[0]["account"]
    assert "app-key-1" not in gemini.sent


@pytest.mark.parametrize("name", CLIENTS)
@pytest.mark.parametrize(
    "entry",
    [
        {"status": 400, "message": "This key has several workspaces: send a workspace id"},
        {"status": 400, "message": "This model does not support the effort parameter"},
        {"status": 400, "message": "Invocation with on-demand throughput isn't supported"},
        {"status": 403, "message": "Not available in your region"},
        {"stderr": "Error loading config.toml: unknown variant", "exit": 1},
        {"stderr": "Could not load the default credentials", "exit": 1},
    ],
    ids=["workspace", "parameter", "throughput", "region", "config", "credentials"],
)
def test_a_refused_set_up_costs_no_attempt_and_no_money(world, use, name, entry):
    use(name).will(entry | {"repeat": -1})
    summary = learn(world)
    assert summary.backend_down
    assert attempts(world) == [0]
    assert [call["charged_usd"] for call in receipts(world)] == [0]


@pytest.mark.parametrize(
    ("words", "is_free"),
    [
        ("Connection failed: error sending request", True),
        ("stream disconnected before completion", False),
    ],
)
def test_only_a_request_that_never_left_is_free(world, use, words, is_free):
    event = {"type": "turn.failed", "error": {"message": words}}
    use("codex").will({"stdout": json.dumps(event), "exit": 1, "repeat": -1})
    assert learn(world).backend_down
    assert (receipts(world)[0]["charged_usd"] == 0) == is_free


@pytest.mark.parametrize(
    ("name", "model", "absent"),
    [
        ("claude", "claude-haiku-4-5", "--effort"),
        ("claude", "claude-sonnet-4-5", "--effort"),
        ("codex", "gpt-4.1", "model_reasoning_effort"),
    ],
)
def test_a_model_gets_no_effort_that_it_would_refuse(world, use, name, model, absent):
    fake = use(name)
    world.configure("daily_usd = 5")
    world.learn(world.session().corrected(), model=model)
    assert absent not in json.dumps(fake.requests[0]["argv"])
    assert receipts(world)[0]["effort"] is None


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_cache_writes_are_booked(world, use, name):
    use(name).will({"cache_writes": 700})
    learn(world)
    (call,) = receipts(world)
    assert call["input_tokens"] == 1000
    assert call["cache_write_tokens"] == 700


@pytest.mark.parametrize(
    ("name", "stream", "status"),
    [("claude", "stdout", 3), ("codex", "stderr", 3), ("gemini", "stderr", 41)],
)
def test_output_is_redacted_before_it_is_cut(world, use, name, stream, status):
    body = "heron herons heron\n" * 40
    key = f" -----BEGIN PRIVATE KEY-----\n{body}-----END PRIVATE KEY-----\n"
    use(name).will({stream: key, "exit": status, "repeat": -1})
    assert "heron" not in learn(world).problem
    assert b"heron" not in world.stored_bytes()
