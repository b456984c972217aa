"""Where Gemini CLI sends a call: to its login, to a gateway, or to Vertex AI."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from culi_learn.documents import json_text
from culi_learn.llm.backends.route_variables import (
    GOOGLE_CLOUD,
    Names,
    dotenv,
    settings_text,
    unreadable,
)
from culi_learn.llm.backends.wire import table, text
from culi_learn.llm.client_route import LOGIN, PROXY, ClientRoute, host_of

_LOGIN_ACCOUNT = "the Google subscription or login that `gemini` is signed in to"
_GOOGLE_LOGINS = ("oauth-personal", "compute-default-credentials", "cloud-shell")
# A Code Assist licence is billed to a Cloud project.
_LOGIN = Names(("GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_PROJECT_ID", "GOOGLE_GENAI_USE_GCA"))
_ENDPOINT = Names(
    plain=("GOOGLE_GENAI_API_VERSION", "GEMINI_API_KEY_AUTH_MECHANISM"),
    secret=("GEMINI_CLI_CUSTOM_HEADERS",),
)
_GATEWAY = _ENDPOINT + Names(("GOOGLE_GEMINI_BASE_URL",))
_VERTEX = Names(("GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_CLOUD_LOCATION", "GOOGLE_VERTEX_BASE_URL"))


def find(calls: Path, environment: Mapping[str, str], profile: str) -> ClientRoute:
    """`calls` is the folder below which the client runs."""
    home = Path(profile or Path.home())
    stored = _stored_variables(calls, home)
    given = {**stored, **environment}  # as in the client, the environment wins
    method = _selected_method(home / ".gemini" / "settings.json") or _implied_method(given)
    if method == "vertex-ai":
        route, names = _vertex(given)
    elif given.get("GOOGLE_GEMINI_BASE_URL") and method not in _GOOGLE_LOGINS:
        route, names = _gateway(environment, stored)
    else:
        route = ClientRoute(LOGIN, _LOGIN_ACCOUNT)
        names = _LOGIN
    # A hook inherits what the client read from its file. That is no part of the environment.
    inherited = {name: value for name, value in environment.items() if stored.get(name) != value}
    variables, secrets = names.pick(inherited)
    stored_variables, stored_secrets = names.pick(stored)
    return replace(
        route,
        variables=variables,
        secrets=secrets,
        stored_variables=stored_variables,
        stored_secrets=stored_secrets,
    )


def _vertex(given: Mapping[str, str]) -> tuple[ClientRoute, Names]:
    project = given.get("GOOGLE_CLOUD_PROJECT") or given.get("GOOGLE_CLOUD_PROJECT_ID", "")
    location = given.get("GOOGLE_CLOUD_LOCATION", "")
    places = [project, location]
    if given.get("GOOGLE_VERTEX_BASE_URL"):
        places.append(host_of(given["GOOGLE_VERTEX_BASE_URL"]))
    place = ", ".join(filter(None, places))
    account = "your Google Vertex AI account, through `gemini`"
    if place:
        account += f" ({place})"
    sign_in = (
        "Renew your credentials for Vertex AI (`gcloud auth application-default login`), "
        "or put GOOGLE_API_KEY in ~/.gemini/.env."
    )
    route = ClientRoute("vertex", account, place, sign_in=sign_in)
    names = _VERTEX + _ENDPOINT + GOOGLE_CLOUD
    if project and location:  # a key beside these may be some project's own
        return route, names
    if not given.get("GOOGLE_API_KEY"):
        gap = (
            "Gemini CLI on Vertex AI needs GOOGLE_CLOUD_PROJECT and GOOGLE_CLOUD_LOCATION, or "
            "GOOGLE_API_KEY. Export them where your agent starts, and run `culi install` there."
        )
        route = replace(route, gap=gap)
    return route, names + Names(secret=("GOOGLE_API_KEY",))


def _gateway(environment: Mapping[str, str], stored: dict[str, str]) -> tuple[ClientRoute, Names]:
    given = {**stored, **environment}
    address = given["GOOGLE_GEMINI_BASE_URL"]
    host = host_of(address)
    sign_in = (
        f"Sign in to {host} with a valid GEMINI_API_KEY. If it changed, run `culi install` again."
    )
    account = f"your account at the gateway {host}, through `gemini`"
    route = ClientRoute("gateway", account, host, sign_in=sign_in)
    has_stored_key = bool(stored.get("GEMINI_API_KEY"))
    if has_stored_key and address == stored.get("GOOGLE_GEMINI_BASE_URL"):
        return route, _GATEWAY  # whole as it is stored, so a key in the environment is a stray
    if environment.get("GEMINI_API_KEY", "") not in ("", stored.get("GEMINI_API_KEY")):
        return route, _GATEWAY + Names(secret=("GEMINI_API_KEY",))
    return ClientRoute(PROXY, f"{_LOGIN_ACCOUNT}, which is sent to {host}", host), _GATEWAY


def _stored_variables(calls: Path, home: Path) -> dict[str, str]:
    """From the one file that the client loads: the first on its way up, or else its home's."""
    files = []
    for folder in (*calls.parents, home):
        files.append(folder / ".gemini" / ".env")
        if folder == home:
            files.append(folder / ".env")
    for file in files:
        if file.is_file():
            return dotenv(file)
    return {}


def _selected_method(file: Path) -> str:
    try:
        settings = json_text.parse(settings_text(file))
    except (ValueError, RecursionError) as error:
        raise unreadable(file, error) from None
    return text(table(table(settings, "security"), "auth"), "selectedType")


def _implied_method(given: Mapping[str, str]) -> str:
    if given.get("GOOGLE_GENAI_USE_GCA") == "true":
        return "oauth-personal"
    if given.get("GOOGLE_GENAI_USE_VERTEXAI") == "true":
        return "vertex-ai"
    return ""
