"""What a model's name says about it, however a client, a gateway or a cloud spells it."""

import re

# The clients' short names.
_ALIASES = {
    "haiku": "claude-haiku-5-5",
    "sonnet": "claude-sonnet-5-6",
    "opus": "claude-opus-5-6",
    "flash-lite": "gemini-3.5-flash-lite",
    "flash": "gemini-3.8-flash",
}
# Bedrock: us.anthropic.claude-haiku-4-5-20251001-v1:0
_CLOUD_PREFIX = r"^([a-z-]+\.)?(anthropic|openai|google)\."
_ENDINGS = (
    r"\[\w+\]$",  # Claude Code's context size
    r"-v\d+(:\d+)?$|-\d:\d$",  # Bedrock's revision
    r"[-@]\d{4}-?\d\d-?\d\d$",  # a snapshot's date
    r"[-@:]latest$|@default$",
)
_FIRST_WITH_EFFORT = {
    "claude-opus": (4, 5),
    "claude-sonnet": (4, 6),
    "claude": (5, 0),
    "gemini": (3, 0),
    "gpt": (5, 0),
    "o": (3, 0),
}
_VERSIONED = (
    r"(?P<line>(?P<family>[a-z]+)(-[a-z]+)?)-?"
    r"(?P<major>\d)(?!\d)([.-](?P<minor>\d\d?)\b)?"
)
_CLOSED_FAMILIES = ("claude", "gemini", "gpt", "o")


def full_name(model: str) -> str:
    return _ALIASES.get(model.lower(), model)


def plain_name(model: str) -> str:
    """The maker's own name for the model, without a vendor, a region, a revision or a date."""
    name = model.lower().rpartition("/")[2]
    name = re.sub(_CLOUD_PREFIX, "", name)
    for ending in _ENDINGS:
        name = re.sub(ending, "", name)
    if name.startswith("claude-"):
        name = name.replace(".", "-")  # OpenRouter writes claude-haiku-4.5
    return full_name(name)


def same_model(one: str, other: str) -> bool:
    return plain_name(one) == plain_name(other)


def version_of(model: str, family: str) -> tuple[int, int]:
    """(5, 6) for `gpt-5.6-luna` in the family `gpt`, and (0, 0) for a model of another family."""
    parts = re.match(_VERSIONED, plain_name(model))
    if not parts or family not in (parts["family"], parts["line"]):
        return (0, 0)
    return (int(parts["major"]), int(parts["minor"] or 0))


def is_bedrock_name(model: str) -> bool:
    return bool(re.match(_CLOUD_PREFIX, model.lower().rpartition("/")[2]))


def is_ollama_cloud(model: str) -> bool:
    """A local Ollama passes these on to ollama.com."""
    return model.lower().endswith((":cloud", "-cloud"))


def is_closed(model: str) -> bool:
    """Its weights are not published, so no server of one's own runs it."""
    if ":" in plain_name(model) or model.lower().endswith(".gguf"):  # a local tag or file
        return False
    return any(version_of(model, family) >= (3, 0) for family in _CLOSED_FAMILIES)


def is_hosted(model: str) -> bool:
    """Somebody is paid to run it, even if it is reached through a local address."""
    return is_closed(model) or is_ollama_cloud(model)


def takes_schema(model: str) -> bool:
    """Whether it can be held to a JSON schema. The others are shown the schema in the prompt."""
    if (0, 0) < version_of(model, "claude") < (4, 5):
        return False
    return not (is_ollama_cloud(model) or re.match(r"gpt-(3|4$|4-)", plain_name(model)))


def takes_effort(model: str) -> bool:
    """Whether it takes a level of effort (for Gemini, `thinkingLevel`). Older models refuse one.

    A name that we cannot place takes none, since no model insists on it.
    """
    if "chat" in plain_name(model).split("-"):  # OpenAI's models that do not reason
        return False
    return any(version_of(model, family) >= first for family, first in _FIRST_WITH_EFFORT.items())
