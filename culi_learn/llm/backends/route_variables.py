"""The variables that make up a route, and those of the clouds that several clients share."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from culi_learn.documents import json_text
from culi_learn.llm.client_route import holds_credential
from culi_learn.llm.route import NoBackend, absolute

_DOTENV_LINE = r"""(?m)^\s*(?:export\s+)?(\w+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|([^#\n]*))"""

_CREDENTIAL_FIELD = r"(?i)key|token|secret|auth|access|refresh"


@dataclass(frozen=True)
class Names:
    """Names of variables, in which `*` stands for anything."""

    plain: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    secret: tuple[str, ...] = ()

    def __add__(self, other: "Names") -> "Names":
        return Names(self.plain + other.plain, self.paths + other.paths, self.secret + other.secret)

    def pick(self, environment: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
        """The values that may be written down, and those that may not."""
        variables: dict[str, str] = {}
        secrets: dict[str, str] = {}
        for name, value in sorted(environment.items()):
            if not value:
                continue
            if _is_among(name, self.secret):
                secrets[name] = value
            elif _is_among(name, self.paths):
                variables[name] = absolute(value)  # the client runs in another folder
            elif _is_among(name, self.plain):
                if "://" in value and holds_credential(value):
                    secrets[name] = value
                else:
                    variables[name] = value
        return variables, secrets


AWS = Names(
    plain=(
        "AWS_REGION",
        "AWS_DEFAULT_REGION",
        "AWS_PROFILE",
        "AWS_ROLE_ARN",
        "AWS_ENDPOINT_URL*",
        "AWS_USE_*_ENDPOINT",
        "AWS_CONTAINER_CREDENTIALS_*_URI",
    ),
    paths=("AWS_*_FILE",),
    secret=(
        "AWS_ACCESS_KEY_ID",
        "AWS_SECRET_ACCESS_KEY",
        "AWS_SESSION_TOKEN",
        "AWS_BEARER_TOKEN_BEDROCK",
        "AWS_CONTAINER_AUTHORIZATION_TOKEN",
    ),
)
GOOGLE_CLOUD = Names(
    plain=(
        "GOOGLE_CLOUD_PROJECT",
        "GOOGLE_CLOUD_PROJECT_ID",
        "GOOGLE_CLOUD_QUOTA_PROJECT",
        "GOOGLE_CLOUD_UNIVERSE_DOMAIN",
        "GCLOUD_PROJECT",
    ),
    paths=("GOOGLE_APPLICATION_CREDENTIALS", "CLOUDSDK_CONFIG"),
)
AZURE = Names(
    plain=("AZURE_TENANT_ID", "AZURE_CLIENT_ID", "AZURE_AUTHORITY_HOST", "AZURE_TOKEN_CREDENTIALS"),
    paths=("AZURE_CONFIG_DIR", "AZURE_CLIENT_CERTIFICATE_PATH", "AZURE_FEDERATED_TOKEN_FILE"),
    secret=("AZURE_CLIENT_SECRET", "AZURE_CLIENT_CERTIFICATE_PASSWORD"),
)


def settings_text(file: Path) -> str:
    """One of the client's own files. Empty if there is none."""
    try:
        return file.read_text(encoding="utf-8-sig", errors="replace")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise unreadable(file, error) from None


def json_settings(file: Path, *, allows_trailing_commas: bool = False) -> dict[str, Any]:
    """One of the client's own files, in JSON with comments. Empty if there is none."""
    try:
        settings = json_text.parse(
            settings_text(file), allows_trailing_commas=allows_trailing_commas
        )
    except (ValueError, RecursionError) as error:
        raise unreadable(file, error) from None
    if not isinstance(settings, dict):
        raise unreadable(file, ValueError("it is not a JSON object"))
    return settings


def strings_in(settings: object, name: str = "") -> Iterator[tuple[str, str]]:
    """Each string at any depth, after the name of its field."""
    if isinstance(settings, str):
        yield name, settings
    elif isinstance(settings, dict):
        for inner_name, inner in settings.items():
            yield from strings_in(inner, inner_name)
    elif isinstance(settings, list):
        for inner in settings:
            yield from strings_in(inner, name)


def credentials_in(settings: object) -> tuple[str, ...]:
    fields = strings_in(settings)
    return tuple(value for name, value in fields if re.search(_CREDENTIAL_FIELD, name))


def unreadable(file: Path | str, error: Exception) -> NoBackend:
    return NoBackend(
        f"{file} cannot be read ({error}), so it is unknown where a call would go. "
        "The queue is kept. Fix that file."
    )


def dotenv(file: Path) -> dict[str, str]:
    variables = {}
    for name, *spellings in re.findall(_DOTENV_LINE, settings_text(file)):
        variables[name] = "".join(spellings).strip()
    return variables


def _is_among(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
