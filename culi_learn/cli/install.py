"""`culi install` and `culi uninstall`."""

from typing import Annotated

import typer

from culi_learn.cli.options import JsonFlag, YesFlag
from culi_learn.cli.output import confirm, dollars, print_json, say, say_fields
from culi_learn.hosts.folders import HOST_NAMES
from culi_learn.hosts.hook_entries import settings_file
from culi_learn.hosts.registration import SettingsFile
from culi_learn.hosts.switches import switched_off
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
    list[str] | None, typer.Option("--host", help="claude, codex or gemini; may be repeated.")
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
    hosts = _named(host) or wiring.hosts_found()
    if not hosts:
        raise CuliError("No agent was found. Name one: culi install --host claude|codex|gemini")
    try:
        files = [SettingsFile(name, settings_file(name)) for name in hosts]
    except UsageError as refusal:
        raise UsageError(f"{refusal} Or leave that agent out, with --host.") from None
    with scratch_copy(home) as db:
        for file in files:
            events = wiring.wanted_events(file, db, install=True)
            file.register(events, wiring.command(home, file.host))
    settings = config.load(home, backend=backend)
    chosen, warnings = _choose(home, settings)
    name = chosen.name if chosen else settings.backend
    payer = payer_of(chosen)
    caps = f"{dollars(settings.daily_usd)} and {settings.daily_calls} calls a day"
    plan = {HOST_NAMES[file.host]: f"hooks in {file.path}" for file in files}
    plan |= {"Backend": name or "none", "Who pays": payer}
    say_fields(plan | ({"Caps": caps, "Sent": _SENT} if chosen else {}), stderr=as_json)
    confirm("Install?", yes)
    if name:
        pinning.pin(home, settings, name, chosen.pin if chosen else Pin())
        stop_notice.write(home, None)
    home.create()
    wiring.save(home, files)
    for file in files:
        if off := switched_off(file):
            warnings.append(f"{HOST_NAMES[file.host]}: {off[0]}. {off[1]}")
    if as_json:
        done = {"hosts": {file.host: file.path for file in files}, "backend": name or None}
        print_json({**done, "payer": payer, "warnings": warnings})
    else:
        say("Installed, from your next session on. `culi doctor` checks it.", "green")
    for warning in warnings:
        say(warning, "yellow", stderr=True)


def _choose(home: Home, settings: Settings) -> tuple[Backend | None, list[str]]:
    try:
        backend = choose_afresh(settings, home)
    except NoneChosen:
        options = ", ".join(config.BACKENDS).replace(OFFLINE, f"or {OFFLINE} (free, no model)")
        return None, [
            "No API key or signed-in client was found, so sessions will wait in the queue. "
            f"Run `culi install --backend NAME` with {options}."
        ]
    failure = backend.check() if backend else None
    return backend, [f"{failure.cause}. {failure.fix} Then install again."] if failure else []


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
    changed, refusals = [], []
    for path, name in wiring.known_paths(home, _named(host) or HOST_NAMES).items():
        try:
            file = SettingsFile(name, path)
        except UsageError as refusal:  # the other hosts are still cleaned
            refusals.append(str(refusal))
            continue
        file.register({})
        wiring.save(home, [file])
        changed += [path] * file.is_changed
        if file.has_plugin:
            say("The plugin still runs. Remove it with /plugin in Claude Code.", stderr=True)
    stopped = not (host and wiring.is_installed(home)) and removal.stop_worker(home)
    if refusals:
        raise UsageError("\n".join(refusals))
    if purge:
        removal.erase(home)
    if as_json:
        print_json({"changed": changed, "worker_stopped": stopped, "purged": purge})
        return
    say("\n".join(f"Removed our hooks from {path}" for path in changed) or "No hooks of ours.")
    say("Everything is erased." if purge else f"Your cards stay in {home.root}; --purge erases it.")


def _named(hosts: list[str] | None) -> list[str]:
    names = [name.strip().lower() for given in hosts or () for name in given.split(",")]
    if unknown := [name for name in names if name not in HOST_NAMES]:
        raise UsageError(f"--host is {unknown[0]!r}, but it must be claude, codex or gemini.")
    return list(dict.fromkeys(names))
