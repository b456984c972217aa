"""Check each thing that learning and delivery depend on. Each failure names its fix."""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass

from culi_learn.base import config
from culi_learn.base.config import Settings
from culi_learn.base.errors import CuliError
from culi_learn.base.home import Home, json_names
from culi_learn.base.markers import PROBE_EVENT
from culi_learn.base.text import count
from culi_learn.cards.view import iso
from culi_learn.hosts import switches
from culi_learn.hosts.folders import HOST_NAMES
from culi_learn.hosts.registration import SettingsFile
from culi_learn.llm import ledger, outage
from culi_learn.llm.choose import NoBackend, choose
from culi_learn.pipelines.setup import wiring
from culi_learn.queue import stop_notice
from culi_learn.store.database import Database, scratch_copy

_PROBE_SECS = 20
_STALE_SECS = 2 * 86_400


@dataclass(frozen=True)
class Check:
    name: str
    detail: str
    fix: str = ""  # empty if all is well


def checks(home: Home) -> list[Check]:
    found: list[Check] = []
    try:
        with scratch_copy(home, verify=True) as db:
            found += _hosts(home, db)
            try:
                settings = config.load(home, automatic=True)
                found += [_backend(home, db, settings), _caps(db, settings)]
            except CuliError as error:
                found.append(Check("config", "it cannot be read", str(error)))
            found += _queue(home, db)
            cards = db.value("SELECT count(*) FROM cards")
            found.append(Check("database", f"sound, with {count(cards, 'card')}"))
    except CuliError as error:
        found.append(Check("database", "it cannot be used", str(error)))
    return found


def _hosts(home: Home, db: Database) -> list[Check]:
    found = []
    for path, host in wiring.known_paths(home, HOST_NAMES).items():
        try:
            file = SettingsFile(host, path)
        except CuliError as error:
            found.append(Check(HOST_NAMES[host], "its settings cannot be read", str(error)))
            continue
        if file.commands or file.has_plugin:
            found.append(_wiring(home, db, file))
    return found or [Check("hooks", "no agent runs our hooks", "Run `culi install`.")]


def _wiring(home: Home, db: Database, file: SettingsFile) -> Check:
    name, again = HOST_NAMES[file.host], f"Run `culi install --host {file.host}`."
    if missing := [e for e, m in wiring.wanted_events(file, db).items() if not file.runs_on(e, m)]:
        return Check(name, f"{file.path} has no hook for {', '.join(sorted(missing))}", again)
    for command in set(file.commands.values()) or {"culi-hook"}:
        answer = _probe(command)
        if answer is None:
            return Check(name, f"its hook does not run: {command}", again)
        if answer != home.root:
            return Check(name, f"its hook uses another home, {answer}", again)
    if off := switches.switched_off(file):
        return Check(name, *off)
    return Check(name, f"{count(len(file.commands), 'hook')} in {file.path}, and they run")


def _probe(command: str) -> str | None:
    """Run the line as a host would, and return the home that it answers with."""
    payload = json.dumps({"hook_event_name": PROBE_EVENT}).encode()
    env = {name: value for name, value in os.environ.items() if name != "CULI_INTERNAL"}
    try:
        done = subprocess.run(
            command, shell=True, input=payload, env=env, capture_output=True, timeout=_PROBE_SECS
        )
        return str(json.loads(done.stdout)["home"])
    except (subprocess.TimeoutExpired, OSError, ValueError, LookupError, TypeError):
        return None


def _backend(home: Home, db: Database, settings: Settings) -> Check:
    """As an automatic run would find it."""
    try:
        backend = choose(settings, automatic=True, home=home)
    except NoBackend as error:
        fix = str(error) if settings.backend else "Run `culi install` to choose one."
        return Check("backend", "automatic runs have none that they can use", fix)
    if backend is None:
        return Check("backend", "offline: no model is called")
    if failure := backend.check():
        return Check("backend", f"{backend.name}: {failure.cause}", failure.fix or "Sign in.")
    if down := outage.current(db):
        detail = f"{backend.name} has refused every call since {iso(down.since)}"
        return Check("backend", detail, down.message)
    untried = "" if db.get("last_success") else "; the provider has not been asked yet"
    return Check("backend", f"{backend.name}, paid by {backend.account}{untried}")


def _caps(db: Database, settings: Settings) -> Check:
    spend = ledger.spent(db, ledger.today())
    used = f"${spend.usd:.2f} of ${settings.daily_usd:.2f}"
    used += f" and {spend.calls} of {settings.daily_calls} calls today"
    last = db.get("last_run") or {}
    stuck = last.get("capped") and not spend.calls and iso(last["at"]).startswith(ledger.today())
    if stuck or (not settings.daily_calls and settings.backend != "offline"):
        fix = "Raise `daily_usd` or `daily_calls` in the config."
        return Check("caps", f"{used}: too low for a single call", fix)
    return Check("caps", used)


def _queue(home: Home, db: Database) -> Iterator[Check]:
    explained = outage.current(db) or (db.get("last_run") or {}).get("capped")
    if os.path.exists(home.paused):
        yield Check("learning", "it is paused", "Run `culi resume`.")
    elif (why := stop_notice.read(home)) and not explained:
        yield Check("learning", "the last run stopped", f"{why} Then run `culi learn`.")
    names = json_names(home.inbox)
    queued_at = names[0].partition("-")[0] if names else ""
    waited = time.time() - int(queued_at) / 1e9 if len(queued_at) > 18 else 0
    if waited > _STALE_SECS:
        detail = f"{count(len(names), 'job')} queued, the oldest for {waited // 86_400:.0f} days"
        yield Check("backlog", detail, "Run `culi learn`, which says what holds them up.")
    else:
        yield Check("backlog", f"{count(len(names), 'job')} queued")
    parked = len(json_names(home.parked))
    fix = "`culi status` gives the causes, and `culi retry` queues them again."
    yield Check("parked jobs", str(parked or "none"), fix if parked else "")
    success = db.get("last_success")
    yield Check("last success", iso(success) if success else "no model has answered yet")
