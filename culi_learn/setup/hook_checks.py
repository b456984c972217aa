"""Check that each host would run our hooks, and that they answer."""

import json
import os
import subprocess

from culi_learn.hosts import registry
from culi_learn.hosts.installation import Installation
from culi_learn.setup import wiring
from culi_learn.setup.check import Check
from culi_learn.store.database import Database
from culi_learn.system.errors import CuliError
from culi_learn.system.home import Home
from culi_learn.system.markers import HOOK_PROGRAM, PROBE_EVENT
from culi_learn.system.text import count

_PROBE_SECS = 20


def hook_checks(home: Home, db: Database) -> list[Check]:
    found = []
    for path, host in wiring.known_paths(home, registry.hosts()).items():
        try:
            installation = host.installation(path)
        except CuliError as error:
            found.append(Check(host.title, "its settings cannot be read", str(error)))
            continue
        if installation.commands or installation.has_plugin:
            found.append(_check(home, db, installation))
    return found or [Check("hooks", "no agent runs our hooks", "Run `culi install`.")]


def _check(home: Home, db: Database, installation: Installation) -> Check:
    title = installation.host.title
    install_again = f"Run `culi install --host {installation.host.name}`."
    missing = installation.missing_events(guards=wiring.has_guards(db))
    if missing:
        detail = f"{installation.path} has no hook for {', '.join(missing)}"
        return Check(title, detail, install_again)
    # A plugin runs the program that is on the PATH.
    for command in set(installation.commands.values()) or {HOOK_PROGRAM}:
        answer = _probe(command)
        if answer is None:
            return Check(title, f"its hook does not run: {command}", install_again)
        if answer != home.root:
            return Check(title, f"its hook uses another home, {answer}", install_again)
    off = installation.switched_off()
    if off:
        return Check(title, off.cause, off.fix)
    hooks = count(len(installation.commands), "hook")
    return Check(title, f"{hooks} in {installation.path}, and they run")


def _probe(command: str) -> str | None:
    """Run the line as a host would, and return the home that it answers with."""
    payload = json.dumps({"hook_event_name": PROBE_EVENT}).encode()
    env = dict(os.environ)
    env.pop("CULI_INTERNAL", None)
    try:
        done = subprocess.run(
            command, shell=True, input=payload, env=env, capture_output=True, timeout=_PROBE_SECS
        )
        return str(json.loads(done.stdout)["home"])
    except (subprocess.TimeoutExpired, OSError, ValueError, LookupError, TypeError):
        return None
