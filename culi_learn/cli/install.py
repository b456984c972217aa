"""`culi install` and `culi uninstall`."""

import os
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from culi_learn.cli.options import JsonFlag, YesFlag
from culi_learn.cli.output import confirm, dollars, fail, interactive, print_json, say, say_fields
from culi_learn.hosts import registry, targets
from culi_learn.hosts.host import Host
from culi_learn.hosts.installation import Installation, ReadOnly
from culi_learn.llm.backend import Backend
from culi_learn.llm.choose import WAYS, NoneChosen, choose_afresh, payer_of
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
    "what you type, a little of the agent's reply, its last few commands and edited paths, the "
    "branch, failed commands with their fixes, and related cards and instruction lines. Each card "
    "is sent once to be given its triggers. Secrets are removed first."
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
    hosts = targets.parse_hosts(host or (), "--host") or _hosts_found()
    installations, refusals = _planned(home, hosts)
    if not installations:
        raise UsageError("\n".join(refusals))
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
    saved = []
    to_paste = {}
    for installation in installations:
        try:
            wiring.save(home, [installation])
            saved.append(installation)
        except ReadOnly as refusal:
            to_paste[installation.path] = refusal.to_paste
            refusals.append(f"{refusal} Put our entries into it yourself, in place of older ones.")
        except (CuliError, OSError) as error:
            refusals.append(str(error))
    warnings += wiring.switched_off_warnings(saved)

    if as_json:
        result: dict[str, object] = {
            "hosts": {done.host.name: done.path for done in saved},
            "backend": backend_name or None,
            "payer": payer,
            "warnings": warnings,
            "to_paste": to_paste,
        }
        if refusals:
            result["error"] = "\n".join(refusals)
        print_json(result)
    else:
        _show_result(saved, to_paste)
    for warning in warnings:
        say(warning, "yellow", stderr=True)
    if refusals:
        fail("\n".join(refusals), as_json=False)
        raise typer.Exit(UsageError.exit_status)


def _show_result(saved: list[Installation], to_paste: dict[str, str]) -> None:
    if saved:
        titles = ", ".join(done.host.title for done in saved)
        say(f"Installed in {titles}, from your next session on. `culi doctor` checks it.", "green")
    for path, entries in to_paste.items():
        say(f"\nTo paste into {path}:")
        sys.stdout.write(entries + "\n")  # `say` would wrap its long lines


def _hosts_found() -> list[Host]:
    found = [host for host in registry.hosts() if host.is_on_this_machine]
    if not found:
        names = "|".join(registry.names())
        raise CuliError(f"No agent was found. Name one: culi install --host {names}")
    return found


def _planned(home: Home, hosts: list[Host]) -> tuple[list[Installation], list[str]]:
    """Those with our hooks added, but not yet saved; and why the others cannot have them."""
    with scratch_copy(home) as db:
        guards = wiring.has_guards(db)
    installations = []
    refusals = []
    for host in hosts:
        try:
            installation = host.installation()
            installation.install(home, guards=guards)
            installations.append(installation)
        except (UsageError, OSError) as refusal:
            refusals.append(str(refusal))
    return installations, refusals


def _choose(home: Home, settings: Settings) -> tuple[Backend | None, list[str]]:
    """The backend, and warnings about it."""
    try:
        backend = choose_afresh(settings, home)
    except NoneChosen:
        return None, [
            "No API key or signed-in client was found, so sessions will wait in the queue. "
            f"Run `culi install --backend NAME` with one of:\n{WAYS}"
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
    backup: Annotated[
        Path | None, typer.Option(metavar="FILE", help="First write a backup to this file.")
    ] = None,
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
        backup = _agree_to_purge(home, backup, yes)
    if backup:
        backup = _checked_backup(home, backup)
    named = targets.parse_hosts(host or (), "--host")
    changed, refusals = _remove_hooks(home, named or registry.hosts())
    stopped = False
    other_hosts_remain = named and wiring.is_installed(home)
    if not other_hosts_remain:
        stopped = removal.stop_worker(home)
    if refusals:
        done = [f"Removed our hooks from {path}" for path in changed]
        raise UsageError("\n".join(refusals + done))
    saved_to = None
    if backup:
        from culi_learn.cli.backup import write_backup  # installing does without it

        write_backup(home, backup)
        saved_to = str(backup)
    if purge:
        removal.erase(home)

    if as_json:
        print_json(
            {"changed": changed, "worker_stopped": stopped, "purged": purge, "backup": saved_to}
        )
        return
    for path in changed:
        say(f"Removed our hooks from {path}")
    if not changed:
        say("No hooks of ours.")
    if saved_to:
        say(f"Wrote a backup to {saved_to}. `culi restore` brings it back.")
    if purge:
        say("Everything is erased.")
    else:
        say(f"Your cards stay in {home.root}; --purge erases it.")


def _agree_to_purge(home: Home, backup: Path | None, yes: bool) -> Path | None:
    """Returns where the person wants a backup, if they do."""
    may_offer = not (yes or backup) and os.path.exists(home.database)
    if may_offer and not interactive():
        say("To keep a backup of the cards, add --backup FILE.", stderr=True)
    confirm(f"Erase every card and everything else in {home.root}?", yes, default=False)
    if not may_offer or not typer.confirm("Write a backup first?", default=True, err=True):
        return backup
    folder = Path.home()
    if home.holds(str(folder)):
        folder = Path(home.root).parent
    name = f"culi-backup-{time.strftime('%Y-%m-%d-%H%M%S')}.json"
    return Path(typer.prompt("File", default=str(folder / name), err=True))


def _checked_backup(home: Home, path: Path) -> Path:
    from culi_learn.share.backup import file

    path = path.expanduser().absolute()
    if home.holds(str(path)):
        raise UsageError(f"{path} is in the folder that --purge erases. Name a file outside it.")
    file.check_target(path)
    return path


def _remove_hooks(home: Home, hosts: list[Host]) -> tuple[list[str], list[str]]:
    """The files that were changed, and why others could not be."""
    changed = []
    refusals = []
    others = [host for host in registry.hosts() if host not in hosts]
    known = wiring.known_paths(home, hosts)
    for path in wiring.recorded_paths(home, hosts).keys() - known.keys():
        wiring.forget(home, path)  # someone has removed them already
    for path, host in known.items():
        try:
            installation = host.installation(path)
            installation.uninstall()
            wiring.save(home, [installation])
        except ReadOnly as refusal:
            refusals.append(f"{refusal} Remove the hooks that name culi-hook from it yourself.")
            continue
        except (CuliError, OSError) as refusal:  # the other hosts are still cleaned
            refusals.append(str(refusal))
            continue
        if installation.is_changed:
            changed.append(path)
        if installation.has_plugin:
            say(f"The plugin still runs. {installation.plugin_removal}", stderr=True)
        if installation.after_removal and wiring.recorded_paths(home, others):
            say(installation.after_removal, stderr=True)
    return changed, refusals
