"""Where Claude Code sends a call: to its login, to a gateway, or to a cloud."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from culi_learn.llm.backends.route_variables import (
    AWS,
    AZURE,
    GOOGLE_CLOUD,
    Names,
    settings_text,
    unreadable,
)
from culi_learn.llm.backends.wire import table
from culi_learn.llm.client_route import LOGIN, PROXY, ClientRoute, host_of

GATEWAY = "gateway"

_LOGIN_ACCOUNT = "the Claude subscription or login that `claude` is signed in to"
_ON = ("1", "true", "yes", "on")
_EVERY_ROUTE = Names(
    paths=("CLAUDE_SECURESTORAGE_CONFIG_DIR", "CLAUDE_CODE_CLIENT_CERT", "CLAUDE_CODE_CLIENT_KEY"),
    secret=("CLAUDE_CODE_CLIENT_KEY_PASSPHRASE",),
)
_LOGIN = Names(secret=("CLAUDE_CODE_OAUTH_TOKEN",))
_MODELS = Names(plain=("ANTHROPIC_DEFAULT_*_MODEL", "ANTHROPIC_DEFAULT_*_CAPABILITIES"))
_ADDRESS = Names(plain=("ANTHROPIC_BASE_URL", "CLAUDE_CODE_USE_GATEWAY"))
_GATEWAY_CREDENTIALS = Names(secret=("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS"))
_STORED_KEY = Names(secret=("ANTHROPIC_API_KEY",))  # never taken from the environment


@dataclass(frozen=True)
class _Cloud:
    kind: str
    title: str
    switch: str
    address: str  # the variable that puts a gateway in front of it
    places: tuple[str, ...]  # the variables that say whose account it is, and where
    names: Names


_CLOUDS = (
    _Cloud(
        kind="bedrock",
        title="Amazon Bedrock",
        switch="CLAUDE_CODE_USE_BEDROCK",
        address="ANTHROPIC_BEDROCK_BASE_URL",
        places=("AWS_REGION", "AWS_PROFILE"),
        names=AWS + Names(("ANTHROPIC_BEDROCK_REGION_PREFIX", "ANTHROPIC_BEDROCK_SERVICE_TIER")),
    ),
    _Cloud(
        kind="foundry",
        title="Microsoft Foundry",
        switch="CLAUDE_CODE_USE_FOUNDRY",
        address="ANTHROPIC_FOUNDRY_BASE_URL",
        places=("ANTHROPIC_FOUNDRY_RESOURCE",),
        names=AZURE + Names(secret=("ANTHROPIC_FOUNDRY_API_KEY", "ANTHROPIC_FOUNDRY_AUTH_TOKEN")),
    ),
    _Cloud(
        kind="anthropic-aws",
        title="Claude Platform on AWS",
        switch="CLAUDE_CODE_USE_ANTHROPIC_AWS",
        address="ANTHROPIC_AWS_BASE_URL",
        places=("ANTHROPIC_AWS_WORKSPACE_ID", "AWS_REGION", "AWS_PROFILE"),
        names=AWS + Names(secret=("ANTHROPIC_AWS_API_KEY",)),
    ),
    _Cloud(
        kind="mantle",
        title="Amazon Bedrock (Mantle)",
        switch="CLAUDE_CODE_USE_MANTLE",
        address="ANTHROPIC_BEDROCK_MANTLE_BASE_URL",
        places=("AWS_REGION", "AWS_PROFILE"),
        names=AWS,
    ),
    _Cloud(
        kind="vertex",
        title="Google Vertex AI",
        switch="CLAUDE_CODE_USE_VERTEX",
        address="ANTHROPIC_VERTEX_BASE_URL",
        places=("ANTHROPIC_VERTEX_PROJECT_ID", "CLOUD_ML_REGION"),
        names=GOOGLE_CLOUD + Names(("VERTEX_REGION_*",)),
    ),
)
CLOUD_KINDS = tuple(cloud.kind for cloud in _CLOUDS)


def find(environment: Mapping[str, str], profile: str) -> ClientRoute:
    settings = _settings(Path(profile or Path.home() / ".claude", "settings.json"))
    written = table(_state(profile), "env") | table(settings, "env")
    stored = {name: _as_text(value) for name, value in written.items()}
    given = {**environment, **stored}  # as in the client, its settings win
    clouds = [cloud for cloud in _CLOUDS if given.get(cloud.switch, "").lower() in _ON]
    address = given.get("ANTHROPIC_BASE_URL", "")
    has_stored_key = bool(stored.get("ANTHROPIC_API_KEY") or settings.get("apiKeyHelper"))
    if clouds:
        route = _cloud_route(clouds[0], given)
        names = _cloud_names(clouds, given)
    elif not address or host_of(address) == "api.anthropic.com":
        route = ClientRoute(LOGIN, _LOGIN_ACCOUNT)
        names = _LOGIN
    elif given.get("ANTHROPIC_AUTH_TOKEN") or has_stored_key:
        route = _gateway_route(host_of(address))
        names = _ADDRESS + _GATEWAY_CREDENTIALS + _MODELS
    else:
        route = _proxy_route(host_of(address), given)
        names = _ADDRESS + _GATEWAY_CREDENTIALS + _MODELS + _LOGIN
    names += _EVERY_ROUTE
    inherited = {name: value for name, value in environment.items() if name not in stored}
    variables, secrets = names.pick(inherited)
    # Passed on too, because the client skips a settings file that has one invalid value.
    stored_variables, stored_secrets = (names + _STORED_KEY).pick(stored)
    return replace(
        route,
        variables=variables,
        secrets=secrets,
        stored_variables=stored_variables,
        stored_secrets=stored_secrets,
    )


def _cloud_route(cloud: _Cloud, given: Mapping[str, str]) -> ClientRoute:
    places = [given[name] for name in cloud.places if given.get(name)]
    if given.get(cloud.address):
        places.append(host_of(given[cloud.address]))
    place = ", ".join(places)
    account = f"your {cloud.title} account, through `claude`"
    if place:
        account += f" ({place})"
    sign_in = (
        f"Renew your credentials for {cloud.title} and check that `claude` works in a terminal. "
        "If they are in the environment, run `culi install` again."
    )
    return ClientRoute(cloud.kind, account, place, sign_in=sign_in)


def _cloud_names(clouds: list[_Cloud], given: Mapping[str, str]) -> Names:
    names = _MODELS + Names(("CLAUDE_CODE_SKIP_*_AUTH",))
    for cloud in clouds:
        names += cloud.names + Names((cloud.switch, cloud.address, *cloud.places))
        if given.get(cloud.address):
            names += _GATEWAY_CREDENTIALS
    return names


def _gateway_route(host: str) -> ClientRoute:
    account = f"your account at the gateway {host}, through `claude`"
    sign_in = f"Check your token for {host}. If it changed, run `culi install` again."
    return ClientRoute(GATEWAY, account, host, sign_in=sign_in)


def _proxy_route(host: str, given: Mapping[str, str]) -> ClientRoute:
    route = ClientRoute(PROXY, f"{_LOGIN_ACCOUNT}, which is sent to {host}", host)
    if not given.get("ANTHROPIC_API_KEY"):
        return route
    gap = (
        f"ANTHROPIC_API_KEY is never passed to `claude`, so your login would go to {host} in its "
        "place. If it is that gateway's key, use `culi install --backend anthropic`, or export it "
        "as ANTHROPIC_AUTH_TOKEN. If it is not, unset it and run `culi install`."
    )
    return replace(route, gap=gap)


def _settings(file: Path) -> dict[str, Any]:
    try:
        settings = json.loads(settings_text(file).strip() or "{}")
    except ValueError as error:
        raise unreadable(file, error) from None
    if not isinstance(settings, dict):
        raise unreadable(file, ValueError("it is not a JSON object"))
    return settings


def _state(profile: str) -> object:
    """The client's own record, which can hold an `env` too. It is rewritten all the time."""
    try:
        return json.loads(Path(profile or Path.home(), ".claude.json").read_bytes())
    except (OSError, ValueError):
        return {}


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    return json.dumps(value)
