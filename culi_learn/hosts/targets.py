"""Read the values of `--host` and `--target`, and list them for help texts."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from culi_learn.hosts import registry
from culi_learn.hosts.host import Host
from culi_learn.system.errors import UsageError


class TargetFile(StrEnum):
    CONTEXT = "context"
    RULES = "rules"
    MEMORY = "memory"


@dataclass(frozen=True)
class Target:
    """One of a host's files, to export to."""

    host: Host
    file: TargetFile


def choices() -> str:
    """For a sentence: "a, b or c"."""
    return _either(registry.names())


def parse_host(given: str, option: str) -> Host:
    """By its name or its instruction file's, in any case. `option` is for the error."""
    host = _find(given)
    if host is None:
        raise UsageError(f"{option} is {given!r}, but it must be {choices()}.")
    return host


def parse_hosts(given: Iterable[str], option: str) -> list[Host]:
    """From an option that may be repeated, and may hold several with commas."""
    hosts = []
    for value in given:
        for name in value.split(","):
            host = parse_host(name.strip(), option)
            if host not in hosts:
                hosts.append(host)
    return hosts


def parse_target(given: str, option: str) -> Target:
    """A host's instruction file, or the default host's rules (also for "") or memory."""
    name = _spelled(given) or TargetFile.RULES
    if name in (TargetFile.RULES, TargetFile.MEMORY):
        return Target(registry.default(), TargetFile(name))
    host = _find(given)
    if host is None:
        raise UsageError(f"{option} is {given!r}, but it must be {target_choices()}.")
    return Target(host, TargetFile.CONTEXT)


def target_choices() -> str:
    """For a sentence: each target, with its file."""
    default = registry.default()
    rules = str(default.files.rules_file(".")).replace(os.sep, "/")  # as the manual has it
    described = [f"rules ({rules}, the default)"]
    for host in registry.hosts():
        described.append(f"{host.name} ({host.files.context_names[-1]})")
    described.append(f"memory ({default.title}'s {default.files.memory_names[0]})")
    return _either(described)


def _find(given: str) -> Host | None:
    name = _spelled(given)
    for host in registry.hosts():
        if name == host.name or name in host.aliases:
            return host
    return None


def _spelled(given: str) -> str:
    return given.strip().lower().removesuffix(".md")


def _either(options: list[str]) -> str:
    return f"{', '.join(options[:-1])} or {options[-1]}"
