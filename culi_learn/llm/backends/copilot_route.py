"""Where Copilot CLI sends a call: to GitHub, or to a provider of the user's own."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from culi_learn.llm.backends.route_variables import Names, credentials_in, json_settings
from culi_learn.llm.backends.wire import items, table, text
from culi_learn.llm.client_route import LOGIN, PROXY, ClientRoute, host_of
from culi_learn.system import executables

PROVIDER = "provider"
MODEL_VARIABLES = ("COPILOT_PROVIDER_MODEL_ID", "COPILOT_MODEL", "COPILOT_PROVIDER_WIRE_MODEL")

_LOGIN_FIELDS = ("loggedInUsers", "lastLoggedInUser", "authTokens", "copilotTokens")
_OTHER_ADDRESSES = ("COPILOT_API_URL", "COPILOT_DEBUG_GITHUB_API_URL")
_LOGIN = Names(
    plain=("COPILOT_GH_HOST", "GH_HOST", *_OTHER_ADDRESSES),
    paths=("GH_CONFIG_DIR",),
    secret=("COPILOT_GITHUB_TOKEN",),
)
_GENERAL_TOKENS = Names(secret=("GH_TOKEN", "GITHUB_TOKEN"))
_PROVIDER = Names(
    plain=("COPILOT_PROVIDER_*", "COPILOT_MODEL", "COPILOT_OFFLINE"),
    secret=("COPILOT_PROVIDER_API_KEY*", "COPILOT_PROVIDER_*_TOKEN", "COPILOT_PROVIDER_HEADERS"),
)


def find(environment: Mapping[str, str], profile: str, configured_model: str) -> ClientRoute:
    address = environment.get("COPILOT_PROVIDER_BASE_URL", "")
    if address:
        return _provider_route(host_of(address), environment, configured_model)
    route = _login_route(environment, stored_login(profile))
    providers = environment.get("COPILOT_PROVIDERS_CONFIG") or folder_of(profile) / "providers.json"
    if _lists_any(Path(providers)) or "COPILOT_PROVIDER_GHES_HOST" in environment:
        gap = (
            f"Copilot CLI has providers of your own, in {providers} or COPILOT_PROVIDER_GHES_HOST, "
            "so your text may not be meant for GitHub. Name one with COPILOT_PROVIDER_BASE_URL "
            "and run `culi install`, or choose another backend."
        )
        return replace(route, gap=gap)
    return route


def folder_of(profile: str) -> Path:
    return Path(profile or Path.home() / ".copilot")


def stored_login(profile: str) -> dict[str, Any]:
    """The part of `config.json` that says who is signed in. The token may be in a keychain."""
    config = json_settings(folder_of(profile) / "config.json")
    return {name: _without_renewal(config[name]) for name in _LOGIN_FIELDS if config.get(name)}


def _lists_any(file: Path) -> bool:
    settings = json_settings(file)
    return any(items(settings, name) or table(settings, name) for name in settings)


def _without_renewal(value: object) -> object:
    """Renewing a copy of a login would use up the refresh token, and sign the user out."""
    if not isinstance(value, dict):
        return value
    kept = {}
    for name, inner in value.items():
        if not re.fullmatch(r"(?i)refresh_?token", name):
            kept[name] = _without_renewal(inner)
    return kept


def _login_route(environment: Mapping[str, str], login: dict[str, Any]) -> ClientRoute:
    names = _LOGIN
    if not login:  # beside a login, such a token is some project's
        names += _GENERAL_TOKENS
    variables, secrets = names.pick(environment)
    account = "the GitHub Copilot subscription that `copilot` is signed in to"
    if secrets:
        account = f"the GitHub Copilot subscription of {', '.join(secrets)}"
    route = ClientRoute(
        LOGIN,
        account,
        variables=variables,
        secrets=secrets,
        hidden=credentials_in(login),
        lacks_login=not (login or secrets or executables.find("gh")),  # it borrows gh's login
    )
    for name in _OTHER_ADDRESSES:
        if name in environment:
            host = host_of(environment[name])
            return replace(route, kind=PROXY, account=f"{account}, sent to {host}", place=host)
    host = text(table(login, "lastLoggedInUser"), "host")
    if host and not secrets:
        return replace(route, account=f"{account} at {host_of(host)}", place=host_of(host))
    return route


def _provider_route(host: str, environment: Mapping[str, str], configured: str) -> ClientRoute:
    variables, secrets = _PROVIDER.pick(environment)
    route = ClientRoute(
        PROVIDER,
        f"your account at {host}, through `copilot`",
        host,
        variables=variables,
        secrets=secrets,
        sign_in=f"Check your key for {host}. If it changed, run `culi install` again.",
    )
    for model in (*map(environment.get, MODEL_VARIABLES), configured):
        if model:
            return replace(route, models=(model, model))
    gap = (
        f"Copilot CLI's provider at {host} has no default model. Export COPILOT_MODEL, or set "
        "`cheap_model` in the config, and run `culi install`."
    )
    return replace(route, gap=gap)
