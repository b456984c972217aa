"""Check each thing that learning and delivery depend on. Each failure names its fix."""

import json
import os
import subprocess
import time
from collections.abc import Iterator

from culi_learn.cards.view import iso
from culi_learn.hosts import switches
from culi_learn.hosts.folders import HOST_NAMES
from culi_learn.hosts.registration import SettingsFile
from culi_learn.llm import ledger, outage
from culi_learn.llm.backend import Backend, Failure, Request
from culi_learn.llm.backends.api import ApiBackend
from culi_learn.llm.choose import NoBackend, choose
from culi_learn.llm.metered import MeteredModel
from culi_learn.queue import inbox, stop_notice
from culi_learn.redaction.redact import redact
from culi_learn.setup import machine, wiring
from culi_learn.setup.check import Check
from culi_learn.signals.excerpt import CALL_BYTES, FIXED_BYTES
from culi_learn.store.database import Database, scratch_copy
from culi_learn.system import config
from culi_learn.system.config import Settings
from culi_learn.system.errors import CuliError
from culi_learn.system.home import Home, json_names
from culi_learn.system.markers import PROBE_EVENT
from culi_learn.system.text import count, head, one_line

_PROBE_SECS = 20
_STALE_SECS = 2 * 86_400


def checks(home: Home) -> list[Check]:
    sqlite = machine.sqlite_check()
    found = [sqlite, machine.file_system_check(home)]
    if sqlite.fix:  # all the other checks need a database
        return found
    try:
        with scratch_copy(home, verify=True) as db:
            found += _hosts(home, db)
            try:
                settings = config.load(home, automatic=True)
                found += [*_model(home, db, settings), _caps(db, settings)]
            except CuliError as error:
                found.append(Check("config", "it cannot be read", str(error)))
            found += _queue(home, db)
            cards = sum(db.cards.count_by_status().values())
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


def _model(home: Home, db: Database, settings: Settings) -> list[Check]:
    """As an automatic run would find it."""
    try:
        backend = choose(settings, automatic=True, home=home)
    except NoBackend as error:
        fix = str(error) if settings.backend else "Run `culi install` to choose one."
        return [Check("backend", "automatic runs have none that they can use", fix)]
    if backend is None:
        return [Check("backend", "offline: no model is called")]
    return [_backend(db, backend), *_prices(db, settings, backend)]


def _backend(db: Database, backend: Backend) -> Check:
    route = f"{backend.name}, paid by {backend.account}"
    if failure := backend.check():
        return _refused(route, failure)
    note = ""
    if not outage.last_success(db):
        note = "; the provider has not been asked yet"
    if isinstance(backend, ApiBackend):
        key = backend.check_key()
        if key.failure:
            return _refused(route, key.failure)
        note = "; the server offers no free check of the key"
        if key.is_accepted:
            note = "; the server accepts a request that costs nothing"
    if down := outage.current(db):
        detail = f"{route}; it has refused every call since {iso(down.since)}"
        return Check("backend", detail, down.message)
    return Check("backend", route + note)


def _refused(route: str, failure: Failure) -> Check:
    cause = head(one_line(redact(failure.cause)), 400)
    return Check("backend", f"{route}: {cause}", failure.fix or "Sign in.")


def _prices(db: Database, settings: Settings, backend: Backend) -> Iterator[Check]:
    """At the top rate, a full call may never fit the cap."""
    metered = MeteredModel(backend, db, settings)
    full_call = Request("x" * (FIXED_BYTES + CALL_BYTES), {}, {})
    for model in dict.fromkeys([backend.cheap_model, backend.strong_model]):
        advice = metered.price_advice(model)
        usd = metered.worst_case_usd(full_call, model)
        if advice and usd > settings.daily_usd:
            yield Check("prices", f"a full call reserves ${usd:.2f}, above the daily cap", advice)


def _caps(db: Database, settings: Settings) -> Check:
    spend = db.calls.spent(ledger.today())
    used = f"${spend.usd:.2f} of ${settings.daily_usd:.2f}"
    used += f" and {spend.calls} of {settings.daily_calls} calls today"
    last = db.runs.last.get()
    stuck = last.get("capped") and not spend.calls and iso(last["at"]).startswith(ledger.today())
    if stuck or (not settings.daily_calls and settings.backend != "offline"):
        fix = "Raise `daily_usd` or `daily_calls` in the config."
        return Check("caps", f"{used}: too low for a single call", fix)
    return Check("caps", used)


def _queue(home: Home, db: Database) -> Iterator[Check]:
    explained = outage.current(db) or (db.runs.last.get()).get("capped")
    if os.path.exists(home.paused):
        yield Check("learning", "it is paused", "Run `culi resume`.")
    elif (why := stop_notice.read(home)) and not explained:
        yield Check("learning", "the last run stopped", f"{why} Then run `culi learn`.")
    yield _backlog(home)
    parked = len(json_names(home.parked))
    fix = "`culi status` gives the causes, and `culi retry` queues them again."
    yield Check("parked jobs", str(parked or "none"), fix if parked else "")
    success = outage.last_success(db)
    yield Check("last success", iso(success) if success else "no model has answered yet")


def _backlog(home: Home) -> Check:
    """A job whose transcript is not here may be another machine's, and is meant to wait."""
    listing = inbox.read(home, home.inbox)
    names = list(listing.corrupt)
    for job in listing.jobs:
        if os.path.exists(job.key) or os.path.exists(job.key + ".zst"):
            names.append(job.name)
    queued = f"{count(len(names), 'job')} queued"
    waited = max(map(_waited_secs, names), default=0)
    if waited > _STALE_SECS:
        detail = f"{queued}, the oldest for {waited // 86_400:.0f} days"
        return Check("backlog", detail, "Run `culi learn`, which says what holds them up.")
    return Check("backlog", queued)


def _waited_secs(name: str) -> float:
    nanoseconds = name.partition("-")[0]
    if len(nanoseconds) < 19 or not nanoseconds.isdecimal():
        return 0
    return time.time() - int(nanoseconds) / 1e9
