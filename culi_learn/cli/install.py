"""`culi install` and `culi uninstall`."""

from typing import Annotated

import typer

from culi_learn.cli.options import JsonFlag, YesFlag
from culi_learn.cli.output import confirm, dollars, print_json, say, say_fields
from culi_learn.hosts import registry, targets
from culi_learn.hosts.host import Host
from culi_learn.hosts.installation import Installation
from culi_learn.llm.backend import Backend
from culi_learn.llm.choose import OFFLINE, NoneChosen, choose_afresh, payer_of
from culi_learn.queue import stop_notice
from culi_learn.setup import pinning, removal, wiring
from culi_learn.store.database import scratch_copy
from culi_learn.system import config
from culi_learn.system.config import Pin, Settings
from culi_learn.system.errors import CuliError, UsageError
from culi_learn.system.home import Home

Hosts = Annotated[
    list[str] | None, typer.Option("--host", help=f"{targets.choices()}; may be repeated.")
]
_SENT = (
    "what you type, a little of the agent's reply, failed commands with their fixes, and related "
    "cards and instruction lines. Secrets are removed first."
)


def install(
    host: Hosts = None,
    backend: Annotated[str | None, typer.Option(help="Who answers. Default: detected.")] = None,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Add the hooks to your agents, and pin the backend and the caps.

    Example: culi install --host claude --backend claude-cli
    """
    home = Home()
    installations = _planned(home, targets.parse_hosts(host or (), "--host") or _hosts_found())
    settings = config.load(home, backend=backend)
    chosen, warnings = _choose(home, settings)
    backend_name = settings.backend
    route = Pin()
    if chosen:
        backend_name = chosen.name
        route = chosen.pin
    payer = payer_of(chosen)

    terms = {planned.host.title: f"hooks in {planned.path}" for planned in installations}
    terms["Backend"] = backend_name or "none"
    terms["Who pays"] = payer
    if chosen:
        terms["Caps"] = f"{dollars(settings.daily_usd)} and {settings.daily_calls} calls a day"
        terms["Sent"] = _SENT
    say_fields(terms, stderr=as_json)
    confirm("Install?", yes)

    if backend_name:
        pinning.pin(home, settings, backend_name, route)
        stop_notice.write(home, None)
    home.create()
    wiring.save(home, installations)
    warnings += wiring.switched_off_warnings(installations)
    if as_json:
        paths = {done.host.name: done.path for done in installations}
        print_json(
            {"hosts": paths, "backend": backend_name or None, "payer": payer, "warnings": warnings}
        )
    else:
        say("Installed, from your next session on. `culi doctor` checks it.", "green")
    for warning in warnings:
        say(warning, "yellow", stderr=True)


def _hosts_found() -> list[Host]:
    found = [host for host in registry.hosts() if host.is_on_this_machine]
    if not found:
        names = "|".join(registry.names())
        raise CuliError(f"No agent was found. Name one: culi install --host {names}")
    return found


def _planned(home: Home, hosts: list[Host]) -> list[Installation]:
    """With our hooks added, but not yet saved."""
    try:
        installations = [host.installation() for host in hosts]
    except UsageError as refusal:
        raise UsageError(f"{refusal} Or leave that agent out, with --host.") from None
    with scratch_copy(home) as db:
        guards = wiring.has_guards(db)
    for installation in installations:
        installation.install(home, guards=guards)
    return installations


def _choose(home: Home, settings: Settings) -> tuple[Backend | None, list[str]]:
    """The backend, and warnings about it."""
    try:
        backend = choose_afresh(settings, home)
    except NoneChosen:
        options = ", ".join(config.BACKENDS).replace(OFFLINE, f"or {OFFLINE} (free, no model)")
        return None, [
            "No API key or signed-in client was found, so sessions will wait in the queue. "
            f"Run `culi install --backend NAME` with {options}."
        ]
    if backend is None:
        return None, []
    failure = backend.check()
    if failure:
        return backend, [f"{failure.cause}. {failure.fix} Then install again."]
    return backend, []


def uninstall(
    host: Hosts = None,
    purge: Annotated[
        bool, typer.Option("--purge", help="Also erase the cards and all else that is stored.")
    ] = False,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Remove the hooks, and leave every other setting. The cards stay.

    Example: culi uninstall --host codex
    """
    home = Home()
    if purge and host:
        raise UsageError("--purge erases what all hosts share. Leave out --host.")
    if purge:
        confirm(f"Erase every card and everything else in {home.root}?", yes, default=False)
    named = targets.parse_hosts(host or (), "--host")
    changed, refusals = _remove_hooks(home, named or registry.hosts())
    stopped = False
    other_hosts_remain = named and wiring.is_installed(home)
    if not other_hosts_remain:
        stopped = removal.stop_worker(home)
    if refusals:
        raise UsageError("\n".join(refusals))
    if purge:
        removal.erase(home)

    if as_json:
        print_json({"changed": changed, "worker_stopped": stopped, "purged": purge})
        return
    for path in changed:
        say(f"Removed our hooks from {path}")
    if not changed:
        say("No hooks of ours.")
    if purge:
        say("Everything is erased.")
    else:
        say(f"Your cards stay in {home.root}; --purge erases it.")


def _remove_hooks(home: Home, hosts: list[Host]) -> tuple[list[str], list[str]]:
    """The files that were changed, and why others could not be."""
    changed = []
    refusals = []
    for path, host in wiring.known_paths(home, hosts).items():
        try:
            installation = host.installation(path)
        except UsageError as refusal:  # the other hosts are still cleaned
            refusals.append(str(refusal))
            continue
        installation.uninstall()
        wiring.save(home, [installation])
        if installation.is_changed:
            changed.append(path)
        if installation.has_plugin:
            say(f"The plugin still runs. {installation.plugin_removal}", stderr=True)
    return changed, refusals
