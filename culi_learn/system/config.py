"""Settings, from `config.toml` and the environment."""

import difflib
import math
import os
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from culi_learn.system import budget
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home

BACKENDS = (
    "anthropic",
    "openai",
    "claude-cli",
    "codex-cli",
    "gemini-cli",
    "copilot-cli",
    "opencode-cli",
    "pi-cli",
    "offline",
)


@dataclass(frozen=True)
class Price:
    """US dollars per million tokens."""

    input: float
    output: float
    cached: float | None = None
    cache_write: float | None = None


@dataclass(frozen=True)
class Pin:
    """Where calls go and whose account pays. Empty fields do not apply to the backend."""

    endpoint: str = ""
    executable: str = ""
    profile: str = ""
    key_fingerprint: str = ""
    destination: str = ""  # a client's kind of route, then its host, region or project
    variables: dict[str, str] = field(default_factory=dict)
    fingerprints: dict[str, str] = field(default_factory=dict)  # of the variables that are secret


@dataclass(frozen=True)
class Settings:
    backend: str = ""
    cheap_model: str = ""
    strong_model: str = ""
    openai_base_url: str = ""
    daily_usd: float = 0.50
    daily_calls: int = 100
    timeout_secs: float = 300
    idle_timeout_secs: float = 60
    review_first: bool = False
    budget_tokens: int = budget.DEFAULT_TOKENS
    prices: dict[str, Price] = field(default_factory=dict)
    pinned: Pin | None = None
    warnings: tuple[str, ...] = ()

    def with_backend(self, name: str) -> "Settings":
        """The config's models and pin belong to the config's backend, and to no other."""
        if self.backend in ("", name):
            return replace(self, backend=name)
        return replace(self, backend=name, cheap_model="", strong_model="", pinned=None)


def load(home: Home, *, automatic: bool = False, backend: str | None = None) -> Settings:
    """Read the settings. Once pinned, automatic runs take no backend or cap from the environment,
    since they inherit it from whichever project ended a session. `backend` is from --backend."""
    settings = _from_file(home.config)
    if not (automatic and settings.pinned):
        given = _from_environment(_SPENDING_VARIABLES)
        settings = settings.with_backend(given.get("backend", settings.backend))
        settings = replace(settings, **given)
    for variable, key in _DEADLINE_VARIABLES.items():
        try:
            settings = replace(settings, **_from_environment({variable: key}))
        except UsageError as error:
            warning = f"{error} Using {getattr(settings, key):g}."
            settings = replace(settings, warnings=(*settings.warnings, warning))
    if backend:
        settings = settings.with_backend(_check("backend", backend, "--backend"))
    return settings


def asks_for_review(home: Home) -> bool:
    """Whether `review_first` is set. A config that cannot be read may have it."""
    try:
        return _from_file(home.config).review_first
    except UsageError:
        return True


def _check(key: str, value: object, where: str) -> Any:
    try:
        return _CHECKS[key](value)
    except ValueError as expected:
        raise UsageError(f"{where} is {value!r}, but it must be {expected}.") from None


def spelled(key: str) -> str:
    return key.lower().replace("-", "_")


def _from_environment(variables: dict[str, str]) -> dict[str, Any]:
    """`variables` maps a variable's name to its setting's."""
    given = {}
    for variable, key in variables.items():
        value = os.environ.get(variable, "").strip()
        if value:
            given[key] = _check(key, value, variable)
    return given


def _from_file(path: str) -> Settings:
    try:
        table = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return Settings()
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise UsageError(
            f"{path} cannot be read as TOML: {error}. Fix or delete it. Text goes in quotes, and a "
            "path with backslashes in single ones."
        ) from None
    try:
        checked = {}
        for key, value in _known_keys(table, list(_CHECKS)).items():
            checked[key] = _check(key, value, f"`{key}`")
        return Settings(**checked)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def _known_keys(table: object, known: list[str], section: str = "") -> dict[str, Any]:
    if not isinstance(table, dict):
        raise ValueError("a table")
    result = {}
    for written, value in table.items():
        key = spelled(written)
        if key not in known:
            raise UsageError(f"unknown setting `{section}{written}`. {_suggestion(key, known)}")
        if key in result:
            raise UsageError(f"`{section}{key}` is set twice. Remove one.")
        result[key] = value
    return result


def _suggestion(key: str, known: list[str]) -> str:
    close = difflib.get_close_matches(key, known, 1)
    if close:
        return f"Did you mean `{close[0]}`?"
    return f"Known here: {', '.join(known)}."


def _field_names(record: type[Price] | type[Pin]) -> list[str]:
    return [one.name for one in fields(record)]


# Each check below returns the value to use, or raises ValueError with what it must be.


def _amount(value: object) -> float:
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise ValueError("a number, 0 or more, such as 0.5")
    return number


def _whole(value: object) -> int:
    if not str(value).strip().isdecimal():
        raise ValueError("a whole number, 0 or more")
    return int(str(value))


def _budget(value: object) -> int:
    if _whole(value) > budget.MOST_TOKENS:
        raise ValueError(f"at most {budget.MOST_TOKENS}, since agents cut what is longer")
    return _whole(value)


def _seconds(value: object) -> float:
    if not 0 < _amount(value) <= 86_400:
        raise ValueError("a number of seconds, above 0 and at most 86400")
    return _amount(value)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("text in quotes")
    return value.strip()


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false, without quotes")
    return value


def _backend(value: object) -> str:
    name = _text(value).lower().replace("_", "-")
    if name not in BACKENDS:
        raise ValueError("one of " + ", ".join(BACKENDS))
    return name


def _prices(value: object) -> dict[str, Price]:
    if not isinstance(value, dict):
        raise ValueError("a table of models")
    prices = {}
    for model, table in value.items():
        rates = _known_keys(table, _field_names(Price), f"prices.{model}.")
        if "input" not in rates or "output" not in rates:
            raise UsageError(f"`prices.{model}` needs both `input` and `output`.")
        prices[model.lower()] = Price(**{key: _amount(rate) for key, rate in rates.items()})
    return prices


def _pin(value: object) -> Pin:
    table = _known_keys(value, _field_names(Pin), "pinned.")
    for key, given in table.items():
        if key in ("variables", "fingerprints"):
            table[key] = _texts(given, f"pinned.{key}")
        else:
            table[key] = _text(given)
    return Pin(**table)


def _texts(value: object, section: str) -> dict[str, str]:
    if not isinstance(value, dict) or not all(isinstance(text, str) for text in value.values()):
        raise UsageError(f"`{section}` must be a table of texts. Delete it and run `culi install`.")
    return value


_CHECKS: dict[str, Callable[[object], object]] = {
    "backend": _backend,
    "cheap_model": _text,
    "strong_model": _text,
    "openai_base_url": _text,
    "daily_usd": _amount,
    "daily_calls": _whole,
    "timeout_secs": _seconds,
    "idle_timeout_secs": _seconds,
    "review_first": _flag,
    "budget_tokens": _budget,
    "prices": _prices,
    "pinned": _pin,
}
_SPENDING_VARIABLES = {
    "CULI_BACKEND": "backend",
    "CULI_DAILY_USD": "daily_usd",
    "CULI_DAILY_CALLS": "daily_calls",
}
_DEADLINE_VARIABLES = {
    "CULI_CLI_TIMEOUT_SECS": "timeout_secs",
    "CULI_CLI_IDLE_TIMEOUT_SECS": "idle_timeout_secs",
}
