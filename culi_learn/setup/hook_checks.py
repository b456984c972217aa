"""Check that each host would run our hooks, and that they answer."""

import json
import os
import subprocess

from culi_learn.hosts.hook_commands import is_here, is_script
from culi_learn.hosts.installation import Installation, Launch
from culi_learn.setup import hook_health
from culi_learn.setup.check import Check
from culi_learn.store.database import Database
from culi_learn.system.home import Home
from culi_learn.system.markers import PROBE_EVENT
from culi_learn.system.text import count

_PROBE_SECS = 20


def hook_checks(home: Home, db: Database) -> list[Check]:
    installations, found = hook_health.read_all(home)
    for installation in installations:
        problem = hook_health.problem_of(home, db, installation)
        found.append(problem or _probed(home, installation))
        if installation.lacks_moments:
            found.append(_old_lines(installation))
        if installation.is_from_another_version:
            found.append(_other_code(installation))
    return found or [Check("hooks", "no agent runs our hooks", "Run `culi install`.")]


def _probed(home: Home, installation: Installation) -> Check:
    title = installation.host.title
    install_again = hook_health.install_again(installation)
    launches = hook_health.launches_of(installation)
    for launch in launches:
        answer = _probe(launch)
        if answer is None or not hook_health.has_launcher(launch):
            return Check(title, f"its hook does not run: {launch.text}", install_again)
        if not hook_health.is_this_home(home, answer):
            return Check(title, f"its hook uses another home, {answer}", install_again)
    hooks = count(len(installation.commands), "hook")
    detail = f"{hooks} in {installation.path}, and they run"
    if any(_is_slowed(launch) for launch in launches):
        detail += f", but slowly, since the package has moved. {install_again}"
    return Check(title, detail)


def _is_slowed(launch: Launch) -> bool:
    scripts = [command for command in launch.commands if is_script(command)]
    return bool(scripts) and not any(is_here(script) for script in scripts)


def _old_lines(installation: Installation) -> Check:
    """It is no failure: all that worked before still does."""
    host = installation.host
    detail = f"{host.title} does not get cards at every tool call yet"
    return Check("moments", f"{detail}. `culi install --host {host.name}` adds that.")


def _other_code(installation: Installation) -> Check:
    """It is no failure: the hook answers the plugins of earlier versions."""
    detail = f"{installation.path} was written by another version"
    return Check("plugin", f"{detail}. {hook_health.install_again(installation)}")


def _probe(launch: Launch) -> str | None:
    """Run it as a host would, and return the home that it answers with."""
    payload = json.dumps({"hook_event_name": PROBE_EVENT}).encode()
    env = dict(os.environ)
    env.pop("CULI_INTERNAL", None)
    try:
        done = subprocess.run(
            launch.argv, input=payload, env=env, capture_output=True, timeout=_PROBE_SECS
        )
        return str(json.loads(done.stdout)["home"])
    except (subprocess.TimeoutExpired, OSError, ValueError, LookupError, TypeError):
        return None
