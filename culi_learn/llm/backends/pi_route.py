"""Where pi sends a call: to the provider of the model that it starts with."""

import re
from collections.abc import Mapping
from pathlib import Path

from culi_learn.llm.backends import provider_route
from culi_learn.llm.backends.provider_route import Stored, provider_of
from culi_learn.llm.backends.route_variables import credentials_in, json_settings, strings_in
from culi_learn.llm.backends.wire import items, table, text
from culi_learn.llm.client_route import ClientRoute

_VARIABLE = r"(?<!\$)\$\{?([A-Za-z_]\w*)"


def find(environment: Mapping[str, str], profile: str, configured_model: str) -> ClientRoute:
    folder = Path(profile or Path.home() / ".pi" / "agent")
    settings = json_settings(folder / "settings.json")
    logins = json_settings(folder / "auth.json")
    default = ""
    if text(settings, "defaultProvider") and text(settings, "defaultModel"):
        default = f"{settings['defaultProvider']}/{settings['defaultModel']}"
    model = provider_route.own_model(environment, configured_model, default, logins)
    if not model:
        return provider_route.undecided("pi")
    provider = provider_of(model)
    models = json_settings(folder / "models.json", allows_trailing_commas=True)
    definition = table(table(models, "providers"), provider)
    login = table(logins, provider)
    stored = Stored(
        address=_address(definition, model.partition("/")[2]),
        is_defined=bool(definition),
        lists_models=bool(items(definition, "models")),
        has_credential=bool(login or text(definition, "apiKey")),
        variables=_variables_in([definition, text(login, "key")]),
        hidden=credentials_in([definition, login]),
    )
    return provider_route.build("pi", model, stored, environment)


def _address(definition: dict[str, object], model: str) -> str:
    for entry in items(definition, "models"):
        if text(entry, "id") == model and text(entry, "baseUrl"):
            return text(entry, "baseUrl")
    return text(definition, "baseUrl")


def _variables_in(settings: object) -> tuple[str, ...]:
    names = []
    for _, value in strings_in(settings):
        names += re.findall(_VARIABLE, value)
    return tuple(names)
