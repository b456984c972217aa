"""Where Codex sends a call. It runs without its config, so the route is copied out of that."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from culi_learn.llm.backends.route_variables import AWS, Names, dotenv, settings_text, unreadable
from culi_learn.llm.backends.wire import table, text
from culi_learn.llm.client_route import LOGIN, ClientRoute, holds_credential, host_of

RELAY = "relay"

_LOGIN_ACCOUNT = "the ChatGPT subscription or login that `codex` is signed in to"
_LOGIN_SETTINGS = (
    "cli_auth_credentials_store",
    "forced_login_method",
    "forced_chatgpt_workspace_id",
    "openai_base_url",
    "chatgpt_base_url",
)
_CREDENTIAL_PARAMETER = r"(?i)key|token|secret|sig|auth|pass|code"
_RETRY_SETTINGS = ("request_max_retries", "stream_max_retries")  # more than we reserve for


def find(environment: Mapping[str, str], profile: str) -> ClientRoute:
    file = Path(profile or Path.home() / ".codex", "config.toml")
    config = _config(file)
    options = {key: config[key] for key in _LOGIN_SETTINGS if key in config}
    name = text(config, "model_provider") or "openai"
    if name == "openai":
        route = _login_route(config)
    else:
        provider = table(table(config, "model_providers"), name)
        route = _provider_route(name, provider, environment, dotenv(file.with_name(".env")))
    options |= route.options
    if _has_credential(options):
        gap = (
            f"The provider in {file} has a credential in its address, query or command, which "
            "would show on a command line. Move it to `env_key` or `http_headers`."
        )
        return replace(route, gap=gap)
    return replace(route, options=options)


def _config(file: Path) -> dict[str, Any]:
    try:
        config = tomllib.loads(settings_text(file))
    except ValueError as error:
        raise unreadable(file, error) from None
    return config | table(table(config, "profiles"), text(config, "profile"))


def _login_route(config: dict[str, Any]) -> ClientRoute:
    address = text(config, "openai_base_url")
    if not address:
        return ClientRoute(LOGIN, _LOGIN_ACCOUNT)
    host = host_of(address)
    return ClientRoute(RELAY, f"{_LOGIN_ACCOUNT}, which is sent to {host}", host)


def _provider_route(
    name: str, provider: dict[str, Any], environment: Mapping[str, str], stored: dict[str, str]
) -> ClientRoute:
    key_variable = text(provider, "env_key")
    header_variables = map(str, table(provider, "env_http_headers").values())
    names = Names(secret=(key_variable, *header_variables))
    if name == "amazon-bedrock":
        names += AWS
    inherited = {key: value for key, value in environment.items() if key not in stored}
    variables, secrets = names.pick(inherited)
    stored_variables, stored_secrets = names.pick(stored)
    provider, moved = _without_secrets(provider)
    options: dict[str, object] = {"model_provider": name}
    if provider:
        options["model_providers"] = {name: provider}
    place = name
    if text(provider, "base_url"):
        place = host_of(provider["base_url"])
    route = ClientRoute(
        RELAY,
        f"your account at {place}, through `codex`",
        place,
        variables=variables,
        secrets=secrets,
        stored_variables=stored_variables,
        stored_secrets=stored_secrets | moved,
        options=options,
    )
    if provider.get("requires_openai_auth") and not text(provider, "env_key"):
        return replace(route, account=f"{_LOGIN_ACCOUNT}, which is sent to {place}")
    if key_variable and key_variable not in route.environment:
        gap = (
            f"Codex's provider at {place} takes its key from {key_variable}, which is not set or "
            "was not pinned. Export it where your agent starts, and run `culi install` there."
        )
        return replace(route, gap=gap)
    sign_in = f"Check your key for {place}. If it changed, run `culi install` again."
    return replace(route, sign_in=sign_in)


def _without_secrets(provider: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """The provider goes on a command line, so its token and headers move to variables."""
    provider = {key: value for key, value in provider.items() if key not in _RETRY_SETTINGS}
    moved = {}
    token = provider.pop("experimental_bearer_token", None)
    if token and "env_key" not in provider:
        provider["env_key"] = "CULI_PROVIDER_TOKEN"
        moved["CULI_PROVIDER_TOKEN"] = str(token)
    headers = {}
    for number, (header, value) in enumerate(table(provider, "http_headers").items()):
        headers[header] = f"CULI_PROVIDER_HEADER_{number}"
        moved[headers[header]] = str(value)
    provider.pop("http_headers", None)
    if headers:
        provider["env_http_headers"] = headers | table(provider, "env_http_headers")
    return provider, moved


def _has_credential(options: dict[str, Any]) -> bool:
    values = [text(options, "openai_base_url"), text(options, "chatgpt_base_url")]
    for provider in table(options, "model_providers").values():
        values.append(text(provider, "base_url"))
        values.append(" ".join(map(str, table(provider, "auth").get("args", ()))))
        for name, value in table(provider, "query_params").items():
            if re.search(_CREDENTIAL_PARAMETER, name):
                return True
            values.append(str(value))
    return any(map(holds_credential, values))
