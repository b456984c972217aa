"""Where a backend's calls go and whose account pays: from the environment, or from the pin."""

import os
from dataclasses import dataclass, field, replace

from culi_learn.system import executables
from culi_learn.system.config import Pin
from culi_learn.system.digest import digest
from culi_learn.system.errors import CuliError

_PIN_AGAIN = "run `culi install` again to pin the new one"


class NoBackend(CuliError):
    """None is chosen, or the chosen one cannot be used."""


@dataclass(frozen=True)
class Sources:
    """Where a backend finds the parts of its route. Empty ones do not apply to it."""

    key_variable: str = ""
    endpoint_variable: str = ""
    profile_variable: str = ""
    program: str = ""
    default_endpoint: str = ""
    configured_endpoint: str = ""


@dataclass(frozen=True)
class Route:
    pin: Pin
    key: str = field(default="", repr=False)
    key_withheld: bool = False  # the environment has a key, but none was pinned


def resolve(sources: Sources, pinned: Pin | None, *, automatic: bool) -> Route:
    key = _variable(sources.key_variable)
    fingerprint = ""
    if key:
        fingerprint = fingerprint_of(key)
    if pinned and automatic:
        _require_match(sources, pinned, fingerprint)
        pinned = replace(pinned, endpoint=pinned.endpoint or sources.default_endpoint)
        if pinned.key_fingerprint:
            return Route(pinned, key)
        return Route(pinned, key_withheld=bool(key))
    # In a manual run the pin fills the environment's gaps, unless another account's key is set.
    known = Pin()
    if pinned and fingerprint in ("", pinned.key_fingerprint):
        known = pinned
    named = _variable(sources.endpoint_variable)
    if key and known.key_fingerprint:  # the pinned key goes only to the pinned address
        named = ""
    executable = executables.find(sources.program) or executables.find(known.executable)
    pin = Pin(
        endpoint=sources.configured_endpoint or named or known.endpoint or sources.default_endpoint,
        executable=absolute(executable),
        profile=absolute(_variable(sources.profile_variable) or known.profile),
        key_fingerprint=fingerprint,
    )
    return Route(pin, key)


def fingerprint_of(secret: str) -> str:
    return digest(secret)[:12]


def _require_match(sources: Sources, pinned: Pin, fingerprint: str) -> None:
    name, expected = sources.key_variable, pinned.key_fingerprint
    if expected and not fingerprint:
        cause = f"{name} was pinned by `culi install`, but is not set for this run"
        fix = "Export it where your agent starts, or run `culi learn` in a shell that has it"
    elif expected and fingerprint != expected:
        cause = f"{name} is not the key that `culi install` pinned, so another account might pay"
        fix = f"Restore the pinned key, or {_PIN_AGAIN}"
    elif sources.program and not executables.find(pinned.executable):
        cause = f"The pinned executable of `{sources.program}` is gone: {pinned.executable}"
        fix = f"Install the client, and {_PIN_AGAIN}"
    elif sources.configured_endpoint not in ("", pinned.endpoint):
        cause = "The config's base URL is not the endpoint that `culi install` pinned"
        fix = f"Change it back, or {_PIN_AGAIN}"
    else:
        return
    raise NoBackend(f"{cause}. The queue is kept. {fix}.")


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def absolute(path: str) -> str:
    """Links stay as they are: an upgrade moves their target.

    So does the spelling of a full path: a client may name its keychain entry after it.
    """
    if not path or os.path.isabs(path):
        return path
    return os.path.abspath(os.path.expanduser(path))
