"""A client's route is several settings that only work together: all are passed on, or none."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from culi_learn.llm.route import NoBackend, Sources, absolute, fingerprint_of, resolve
from culi_learn.redaction.redact import redact
from culi_learn.system.config import Pin

LOGIN = "login"  # the client's own login, at its maker's address
PROXY = "proxy"  # that same login, sent to another address

_PIN_AGAIN = "Run `culi install` again, in the environment that your agent starts in"


@dataclass(frozen=True)
class ClientRoute:
    kind: str  # LOGIN, PROXY, or the name of a gateway or cloud
    account: str  # who pays and where the text goes, in words and without credentials
    place: str = ""  # the host, region or project
    # What it takes from the environment: values that may be written down, and those that may not.
    variables: dict[str, str] = field(default_factory=dict)
    secrets: dict[str, str] = field(default_factory=dict, repr=False)
    # What it takes from the client's own settings, and must hand to the client.
    stored_variables: dict[str, str] = field(default_factory=dict, repr=False)
    stored_secrets: dict[str, str] = field(default_factory=dict, repr=False)
    options: dict[str, object] = field(default_factory=dict)
    required_host: str = field(default="", repr=False)  # as written, if its settings give one
    hidden: tuple[str, ...] = field(default=(), repr=False)  # credentials that stay in its files
    models: tuple[str, str] | None = None  # cheap and strong, if they depend on the route
    lacks_login: bool = False  # it is certain that the client has no credential for it
    sign_in: str = ""  # how to mend its credential, if that is not the client's login
    gap: str = ""  # why it cannot be passed on whole, and the fix

    @property
    def destination(self) -> str:
        return f"{self.kind} {self.place}".strip()

    @property
    def environment(self) -> dict[str, str]:
        return self.stored_variables | self.stored_secrets | self.variables | self.secrets

    @property
    def has_own_account(self) -> bool:
        return self.kind not in (LOGIN, PROXY)


# The route that a client takes with this environment and this profile folder.
Finder = Callable[[Mapping[str, str], str], ClientRoute]


def resolve_client(
    sources: Sources, find: Finder, pinned: Pin | None, *, automatic: bool
) -> tuple[Pin, ClientRoute]:
    """The route to use, and the pin that describes it. Raises NoBackend if it is not whole."""
    program = Sources(program=sources.program, profile_variable=sources.profile_variable)
    installed = None
    if pinned:
        installed = Pin(executable=pinned.executable, profile=pinned.profile)
    pin = resolve(program, installed, automatic=automatic).pin
    if not pin.executable:  # the missing client is the thing to report
        return pin, ClientRoute(LOGIN, f"nobody: `{sources.program}` is not installed")
    route = find(_environment(), pin.profile)
    if pinned and (automatic or not _overrides(route, pin.profile, pinned)):
        route = _pinned_route(sources, find, pinned, route)
    if route.gap:
        raise NoBackend(f"{route.gap} The queue is kept.")
    fingerprints = {name: fingerprint_of(value) for name, value in route.secrets.items()}
    pin = replace(
        pin, destination=route.destination, variables=route.variables, fingerprints=fingerprints
    )
    return pin, route


def _overrides(here: ClientRoute, profile: str, pinned: Pin) -> bool:
    """Whether the shell of a manual run names a whole route other than the pinned one."""
    if absolute(profile) != absolute(pinned.profile):
        return True
    if here.kind == PROXY:  # it may be a pinned gateway whose token this shell lacks
        return False
    if here.kind != _kind(pinned):
        return here.has_own_account
    known = {*pinned.fingerprints.values(), pinned.key_fingerprint}
    return any(fingerprint_of(value) not in known for value in here.secrets.values())


def _pinned_route(sources: Sources, find: Finder, pinned: Pin, here: ClientRoute) -> ClientRoute:
    variables = dict(pinned.variables)
    fingerprints = dict(pinned.fingerprints)
    if pinned.endpoint:
        variables[sources.endpoint_variable] = pinned.endpoint
    if pinned.key_fingerprint:
        fingerprints[sources.key_variable] = pinned.key_fingerprint
    for name, expected in fingerprints.items():
        variables[name] = _pinned_secret(name, expected)
    route = find(variables, pinned.profile)
    if not pinned.destination:
        _require_no_guess(route, here)
    elif route.destination != pinned.destination:
        raise _refusal(
            f"The settings of `{sources.program}` now lead to {route.account}, "
            f"but `culi install` pinned `{pinned.destination}`"
        )
    if here.has_own_account and here.kind != route.kind:
        raise _refusal(
            f"This run's environment leads to {here.account}, "
            f"but `culi install` pinned {route.account}"
        )
    return route


def _require_no_guess(route: ClientRoute, here: ClientRoute) -> None:
    """A pin with no destination holds an address at most, so it may be half of a route."""
    if route.kind == PROXY:
        raise _refusal(f"The pin has no credential for {route.place}, so your login would go there")
    unpinned = here.environment.keys() - route.environment.keys()
    if here.has_own_account and unpinned:
        raise _refusal(f"The pin lacks {', '.join(sorted(unpinned))}, for {here.account}")


def _pinned_secret(name: str, expected: str) -> str:
    value = _environment().get(name, "")
    if not value:
        raise _refusal(
            f"{name} was pinned by `culi install`, but is not set for this run",
            "Export it where your agent starts, or run `culi learn` in a shell that has it",
        )
    if fingerprint_of(value) != expected:
        raise _refusal(
            f"{name} is not the key that `culi install` pinned, so another account might pay",
            "Restore the pinned key, or run `culi install` again to pin the new one",
        )
    return value


def _kind(pinned: Pin) -> str:
    return pinned.destination.partition(" ")[0] or LOGIN


def _refusal(cause: str, fix: str = _PIN_AGAIN) -> NoBackend:
    return NoBackend(f"{cause}. The queue is kept. {fix}.")


def _environment() -> dict[str, str]:
    return {name: value.strip() for name, value in os.environ.items() if value.strip()}


def host_of(address: str) -> str:
    """An address without the parts that can hold a credential."""
    try:
        host = urlsplit(address).netloc.rpartition("@")[2]
    except ValueError:
        host = ""
    return host or "an invalid address"


def holds_credential(value: str) -> bool:
    """Whether a value that is seldom secret, such as an address, is so this time."""
    if "://" in value and ("@" in value or "?" in value):
        return True
    return redact(value) != value
