"""The route of a client that serves many providers, and names a model as `provider/model`."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from culi_learn.llm.backends.route_variables import AWS, AZURE, GOOGLE_CLOUD, Names
from culi_learn.llm.client_route import ClientRoute, host_of

PROVIDER = "provider"
# People switch models all day. Pinned with the route, this keeps the one that `culi install` saw.
_OWN_MODEL = "CULI_CLIENT_MODEL"

# Models that both OpenCode and pi list. At any other provider, the person's own model answers.
_TIERS = {
    "anthropic": ("claude-haiku-5-5", "claude-sonnet-5-5"),
    "github-copilot": ("claude-haiku-5.5", "claude-sonnet-5.5"),
    "google": ("gemini-3.5-flash-lite", "gemini-3.8-flash"),
    "openai": ("gpt-6-luna", "gpt-6.1-sol"),
    "openai-codex": ("gpt-6-luna", "gpt-6.1-sol"),
    "openrouter": ("openai/gpt-6-luna", "openai/gpt-6.1-sol"),
}
# Beside the variable that is named after the provider, as GROQ_API_KEY is.
_OTHER_KEYS = {
    "anthropic": ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_OAUTH_TOKEN"),
    "github-copilot": ("COPILOT_GITHUB_TOKEN",),
    "google": ("GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"),
    "huggingface": ("HF_TOKEN",),
    "kimi-coding": ("KIMI_API_KEY",),
    "moonshotai": ("MOONSHOT_API_KEY",),
    "opencode-go": ("OPENCODE_API_KEY",),
    "vercel": ("AI_GATEWAY_API_KEY",),
    "vercel-ai-gateway": ("AI_GATEWAY_API_KEY",),
}
_VERTEX = Names(
    plain=("GOOGLE_CLOUD_LOCATION", "GOOGLE_VERTEX_*"), secret=("GOOGLE_CLOUD_API_KEY",)
)
_AZURE_MODELS = Names(
    plain=("AZURE_*RESOURCE_NAME", "AZURE_OPENAI_*"), secret=("AZURE_*API_KEY", "AZURE_*_TOKEN")
)
# By how the provider's name starts. A cloud may find its credential on the machine itself.
_CLOUDS = {
    "amazon-bedrock": AWS,
    "azure": AZURE + _AZURE_MODELS,
    "cloudflare": Names(plain=("CLOUDFLARE_*_ID",), secret=("CLOUDFLARE_API_*",)),
    "google-vertex": GOOGLE_CLOUD + _VERTEX,
}
WITHHELD = ("CLOUDFLARE_", "COPILOT_", "GITHUB_TOKEN", "GITLAB_", "HF_TOKEN", "OTEL_", "VERTEX_")


@dataclass(frozen=True)
class Stored:
    """What the client's own files say of one provider."""

    address: str = ""
    is_defined: bool = False  # the settings have a table for it, which may need no key
    lists_models: bool = False  # so it may not have the usual ones
    has_credential: bool = False
    variables: tuple[str, ...] = ()  # those that the files name
    hidden: tuple[str, ...] = ()


def provider_of(model: str) -> str:
    """Empty for a name that has none."""
    if "/" not in model:
        return ""
    return model.partition("/")[0]


def own_model(
    environment: Mapping[str, str], configured: str, default: str, logins: Collection[str]
) -> str:
    """The model that says which provider answers, or "" if nothing does.

    `configured` is our `cheap_model`, and `default` the model that the client starts with.
    """
    own = environment.get(_OWN_MODEL) or default
    if provider_of(configured) not in ("", provider_of(own)):
        return configured
    if provider_of(own):
        return own
    if len(logins) == 1:
        (only,) = logins
        if only in _TIERS:
            return f"{only}/{_TIERS[only][0]}"
    return ""


def undecided(program: str) -> ClientRoute:
    gap = (
        f"`{program}` has no default model, so it is unknown who would pay. Choose one in "
        f'`{program}`, or set `backend = "{program}-cli"` and `cheap_model = "PROVIDER/MODEL"` '
        "in the config. Then run `culi install`."
    )
    return ClientRoute(PROVIDER, f"no provider of `{program}`", gap=gap)


def build(program: str, model: str, stored: Stored, environment: Mapping[str, str]) -> ClientRoute:
    provider = provider_of(model)
    cloud = _cloud_of(provider)
    names = Names(secret=stored.variables)
    if cloud:
        names += cloud
    if not stored.has_credential:  # beside a login, a key in the environment is some project's
        names += Names(secret=(_key_of(provider), *_OTHER_KEYS.get(provider, ())))
    variables, secrets = names.pick(environment)
    place = provider
    if stored.address:
        place += f" ({host_of(stored.address)})"
    route = ClientRoute(
        PROVIDER,
        f"the subscription or account at {place} that `{program}` is signed in to",
        place,
        variables=variables | {_OWN_MODEL: model},
        secrets=secrets,
        required_host=_written_host(stored.address),
        hidden=stored.hidden,
        models=_tiers(model, stored),
        lacks_login=not (stored.has_credential or stored.is_defined or secrets or cloud),
    )
    if not secrets:
        return route
    keys = ", ".join(secrets)
    return replace(
        route,
        account=f"your account at {place}, through `{program}` with {keys}",
        sign_in=f"Check {keys}. If it changed, run `culi install` again.",
    )


def _written_host(address: str) -> str:
    """Empty if the client fills in a part of it."""
    host = address.partition("//")[2].partition("/")[0]
    if "{" in host:
        return ""
    return host


def _key_of(provider: str) -> str:
    return re.sub(r"\W", "_", provider).upper() + "_API_KEY"


def _cloud_of(provider: str) -> Names | None:
    for start, names in _CLOUDS.items():
        if provider.startswith(start):
            return names
    return None


def _tiers(model: str, stored: Stored) -> tuple[str, str]:
    provider = provider_of(model)
    if stored.lists_models or provider not in _TIERS:
        return model, model
    cheap, strong = _TIERS[provider]
    return f"{provider}/{cheap}", f"{provider}/{strong}"
