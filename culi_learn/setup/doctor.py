"""Check each thing that learning and delivery depend on. Each failure names its fix."""

import os
import time
from collections.abc import Iterator

from culi_learn.cards.view import iso
from culi_learn.hosts.transcript import stamp_of
from culi_learn.llm import ledger, outage
from culi_learn.llm.backend import Backend, Failure, Request
from culi_learn.llm.backends.api import ApiBackend
from culi_learn.llm.choose import NoBackend, choose
from culi_learn.llm.metered import MeteredModel
from culi_learn.queue import inbox, stop_notice
from culi_learn.redaction.redact import redact
from culi_learn.setup import machine
from culi_learn.setup.check import Check
from culi_learn.setup.hook_checks import hook_checks
from culi_learn.signals.excerpt import CALL_BYTES, FIXED_BYTES, RELATED_BYTES
from culi_learn.store.database import Database, scratch_copy
from culi_learn.system import config
from culi_learn.system.config import Settings
from culi_learn.system.errors import CuliError
from culi_learn.system.home import Home, json_names
from culi_learn.system.text import count, head, one_line

_STALE_SECS = 2 * 86_400


def checks(home: Home) -> list[Check]:
    sqlite = machine.sqlite_check()
    found = [sqlite, machine.file_system_check(home)]
    if sqlite.fix:  # all the other checks need a database
        return found
    try:
        with scratch_copy(home, verify=True) as db:
            found += hook_checks(home, db)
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


def _model(home: Home, db: Database, settings: Settings) -> list[Check]:
    """As an automatic run would find it."""
    try:
        backend = choose(settings, automatic=True, home=home)
    except NoBackend as error:
        fix = "Run `culi install` to choose one."
        if settings.backend:
            fix = str(error)
        return [Check("backend", "automatic runs have none that they can use", fix)]
    if backend is None:
        return [Check("backend", "offline: no model is called")]
    return [_backend(db, backend), *_prices(db, settings, backend)]


def _backend(db: Database, backend: Backend) -> Check:
    route = f"{backend.name}, paid by {backend.account}"
    failure = backend.check()
    if failure:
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
    down = outage.current(db)
    if down:
        detail = f"{route}; it has refused every call since {iso(down.since)}"
        return Check("backend", detail, down.message)
    return Check("backend", route + note)


def _refused(route: str, failure: Failure) -> Check:
    cause = head(one_line(redact(failure.cause)), 400)
    return Check("backend", f"{route}: {cause}", failure.fix or "Sign in.")


def _prices(db: Database, settings: Settings, backend: Backend) -> Iterator[Check]:
    """At the top rate, a full call may never fit the cap."""
    metered = MeteredModel(backend, db, settings)
    full_call = Request("x" * (FIXED_BYTES + CALL_BYTES + RELATED_BYTES), {}, {})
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
    was_capped_today = last.get("capped") and iso(last["at"]).startswith(ledger.today())
    no_call_fitted = was_capped_today and not spend.calls
    no_call_is_allowed = not settings.daily_calls and settings.backend != "offline"
    if no_call_fitted or no_call_is_allowed:
        fix = "Raise `daily_usd` or `daily_calls` in the config."
        return Check("caps", f"{used}: too low for a single call", fix)
    return Check("caps", used)


def _queue(home: Home, db: Database) -> Iterator[Check]:
    why_stopped = stop_notice.read(home)
    another_check_says_why = outage.current(db) or db.runs.last.get().get("capped")
    if os.path.exists(home.paused):
        yield Check("learning", "it is paused", "Run `culi resume`.")
    elif why_stopped and not another_check_says_why:
        yield Check("learning", "the last run stopped", f"{why_stopped} Then run `culi learn`.")
    yield _backlog(home)
    parked = len(json_names(home.parked))
    if parked:
        fix = "`culi status` gives the causes, and `culi retry` queues them again."
        yield Check("parked jobs", str(parked), fix)
    else:
        yield Check("parked jobs", "none")
    success = outage.last_success(db)
    if success:
        yield Check("last success", iso(success))
    else:
        yield Check("last success", "no model has answered yet")


def _backlog(home: Home) -> Check:
    """A job whose transcript is not here may be another machine's, and is meant to wait."""
    listing = inbox.read(home, home.inbox)
    names = list(listing.corrupt)
    for job in listing.jobs:
        if stamp_of(job.key):
            names.append(job.name)
    queued = f"{count(len(names), 'job')} queued"
    waited = max(map(_waited_secs, names), default=0)
    if waited > _STALE_SECS:
        detail = f"{queued}, the oldest for {waited // 86_400:.0f} days"
        return Check("backlog", detail, "Run `culi learn`, which says what holds them up.")
    return Check("backlog", queued)


def _waited_secs(name: str) -> float:
    """A hook names a job after the time, but other programs may not."""
    nanoseconds = name.partition("-")[0]
    if len(nanoseconds) < 19 or not nanoseconds.isdecimal():
        return 0
    return time.time() - int(nanoseconds) / 1e9
