"""Where OpenCode sends a call. It runs without its config, so the provider is copied from that."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from culi_learn.documents import json_text
from culi_learn.llm.backends import opencode_logins, provider_route
from culi_learn.llm.backends.opencode_logins import Logins
from culi_learn.llm.backends.provider_route import Stored, provider_of
from culi_learn.llm.backends.route_variables import (
    Names,
    credentials_in,
    json_settings,
    strings_in,
    unreadable,
)
from culi_learn.llm.backends.wire import items, table, text
from culi_learn.llm.client_route import ClientRoute

Config = dict[str, Any]

_SECTIONS = ("provider", "providers")  # as version 1 spells it, and version 2
_INLINE = "OPENCODE_CONFIG_CONTENT"
_PLACES = Names(
    plain=("OPENCODE_DB",),
    paths=("OPENCODE_CONFIG", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"),
)
_ADDRESS_VARIABLES = {"anthropic": "ANTHROPIC_BASE_URL", "openai": "OPENAI_BASE_URL"}
_VARIABLE = r"\{env:([^}]+)\}"
_FILE = r"\{file:([^}~][^}]*)\}"


def find(environment: Mapping[str, str], profile: str, configured_model: str) -> ClientRoute:
    inline = _inline_config(environment)
    config = _merged(_stored_config(environment, profile), inline)
    logins = logins_of(environment)
    default = _default_model(config, environment)
    model = provider_route.own_model(environment, configured_model, default, logins.providers)
    if not model:
        return provider_route.undecided("opencode")
    provider = provider_of(model)
    options: dict[str, object] = {}
    definition: Config = {}
    for section in _SECTIONS:
        if table(table(config, section), provider):
            options[section] = {provider: config[section][provider]}
            definition = _merged(definition, config[section][provider])
    stored = _stored(definition, logins.of(provider), environment)
    if inline.keys() & _SECTIONS:
        stored = replace(stored, variables=(*stored.variables, _INLINE))
    route = provider_route.build("opencode", model, stored, environment)
    places, _ = _PLACES.pick(environment)
    gap = _gap(provider, definition, logins, environment)
    return replace(route, variables=route.variables | places, options=options, gap=gap)


def logins_of(environment: Mapping[str, str]) -> Logins:
    folder = _folder(environment, "XDG_DATA_HOME", ".local/share")
    return opencode_logins.read(folder, environment.get("OPENCODE_DB", "opencode.db"))


def _stored(definition: Config, logins: list[Config], environment: Mapping[str, str]) -> Stored:
    field_names = {name for name, _ in strings_in(definition)}
    return Stored(
        address=_filled(_address(definition), environment),
        is_defined=bool(definition),
        lists_models=bool(definition.keys() & {"models", "whitelist", "blacklist"}),
        has_credential=any(logins) or "apiKey" in field_names,
        variables=(*_variables_in(definition), *map(str, items(definition, "env"))),
        hidden=credentials_in([definition, logins]),
    )


def _gap(provider: str, definition: Config, logins: Logins, environment: Mapping[str, str]) -> str:
    if logins.has_remote_settings:
        return (
            "OpenCode takes settings from your organisation's server, which can move a call or "
            "add tools to it. Choose another backend."
        )
    for name in _variables_in(definition):
        if name not in environment:
            return (
                f"OpenCode's provider {provider} needs {name}, which is not set or was not "
                "pinned. Export it where your agent starts, and run `culi install` there."
            )
    address_variable = _ADDRESS_VARIABLES.get(provider, "")
    if address_variable in environment and not _address(definition):
        return (
            f"{address_variable} is set, which OpenCode 1 obeys and OpenCode 2 ignores. Give "
            f"{provider} a `baseURL` in OpenCode's config, or run `culi install` without it."
        )
    return ""


def _address(definition: Config) -> str:
    for name, value in strings_in(definition):
        if name == "baseURL":
            return value
    return text(definition, "api")


def _variables_in(definition: Config) -> list[str]:
    names = []
    for _, value in strings_in(definition):
        names += re.findall(_VARIABLE, value)
    return names


def _filled(value: str, environment: Mapping[str, str]) -> str:
    return re.sub(_VARIABLE, lambda named: environment.get(named[1], ""), value)


def _default_model(config: Config, environment: Mapping[str, str]) -> str:
    """That of the config, or else the one that was picked last."""
    if text(config, "model"):
        return _filled(config["model"], environment).partition("#")[0]
    state = json_settings(_folder(environment, "XDG_STATE_HOME", ".local/state") / "model.json")
    for choice in (table(config, "model"), *items(state, "recent")):
        name = text(choice, "model") or text(choice, "modelID")
        if name and text(choice, "providerID"):
            return f"{choice['providerID']}/{name}"
    return ""


def _folder(environment: Mapping[str, str], variable: str, default: str) -> Path:
    return Path(environment.get(variable) or Path.home() / default, "opencode").absolute()


def _stored_config(environment: Mapping[str, str], profile: str) -> Config:
    """In the client's order. A project's own files are no part of a route for all projects."""
    usual = _folder(environment, "XDG_CONFIG_HOME", ".config")
    files = [usual / "config.json", usual / "opencode.json", usual / "opencode.jsonc"]
    if "OPENCODE_CONFIG" in environment:
        files.append(Path(environment["OPENCODE_CONFIG"]).absolute())
    folders = [Path.home() / ".opencode"]
    if profile:
        folders.append(Path(profile))
    for folder in folders:
        files += [folder / "opencode.json", folder / "opencode.jsonc"]
    config: Config = {}
    for file in files:
        stored = json_settings(file, allows_trailing_commas=True)
        config = _merged(config, _with_full_paths(stored, file.parent))
    return config


def _inline_config(environment: Mapping[str, str]) -> Config:
    try:
        config = json_text.parse(environment.get(_INLINE, ""), allows_trailing_commas=True)
    except (ValueError, RecursionError) as error:
        raise unreadable(_INLINE, error) from None
    if isinstance(config, dict):
        return config
    return {}


def _with_full_paths(value: Any, folder: Path) -> Any:
    """`{file:name}` is read from beside the config, and our copy is somewhere else."""
    if isinstance(value, dict):
        return {key: _with_full_paths(inner, folder) for key, inner in value.items()}
    if not isinstance(value, str):
        return value
    return re.sub(_FILE, lambda named: f"{{file:{os.path.join(folder, named[1])}}}", value)


def _merged(earlier: Config, later: Config) -> Config:
    merged = dict(earlier)
    for key, value in later.items():
        if isinstance(value, dict):
            merged[key] = _merged(table(earlier, key), value)
        else:
            merged[key] = value
    return merged
