"""A backend that is down, and how long automatic runs leave it alone."""

import time
from dataclasses import asdict, dataclass, replace

from culi_learn.llm.backend import Backend
from culi_learn.store.database import Database
from culi_learn.system.digest import digest

_FIRST_WAIT_SECS = 300
_LONGEST_WAIT_SECS = 4 * 3600
_LONGEST_RESET_SECS = 8 * 86_400


class BackendDown(Exception):
    """No call can succeed now. The run stops, and no job uses up an attempt."""

    def __init__(
        self, cause: str, fix: str, reset_at: float | None = None, *, mid_call: bool = False
    ) -> None:
        super().__init__(f"{cause.rstrip('.')}. {fix}".strip())
        self.reset_at = reset_at
        self.mid_call = mid_call  # the request was read, so it may itself be the cause


@dataclass(frozen=True)
class Outage:
    message: str
    since: float
    retry_at: float
    failures: int
    setup: str  # a changed key, endpoint or model is worth trying at once
    recorded_at: float = 0.0


def current(db: Database) -> Outage | None:
    stored = db.calls.outage.get()
    if not stored:
        return None
    outage = Outage(**stored)
    now = time.time()
    is_from_the_future = max(outage.since, outage.recorded_at) > now
    if is_from_the_future or outage.retry_at > now + _LONGEST_RESET_SECS:
        # One of the two clocks was wrong, so nobody knows how long it has waited.
        return replace(outage, since=min(outage.since, now), retry_at=now)
    return outage


def record(db: Database, backend: Backend, error: BackendDown) -> None:
    now = time.time()
    since = now
    failures = 1
    last = current(db)
    if last:
        since = min(last.since, now)
        failures += last.failures
    if error.reset_at and error.reset_at > now:
        retry_at = min(error.reset_at, now + _LONGEST_RESET_SECS)
    else:
        doublings = min(failures - 1, 10)
        retry_at = now + min(_FIRST_WAIT_SECS * 2**doublings, _LONGEST_WAIT_SECS)
    outage = Outage(str(error), since, retry_at, failures, _setup(backend), recorded_at=now)
    db.calls.outage.set(asdict(outage))


def backing_off(db: Database, backend: Backend) -> Outage | None:
    outage = current(db)
    if outage and outage.setup == _setup(backend) and time.time() < outage.retry_at:
        return outage
    return None


def clear(db: Database) -> None:
    db.calls.outage.set(None)
    db.calls.last_success.set(time.time())


def last_success(db: Database) -> float | None:
    """When a model last answered. It is never in the future, whatever the clock said then."""
    at = db.calls.last_success.get()
    if not at:
        return None
    return min(float(at), time.time())


def _setup(backend: Backend) -> str:
    return digest(backend.name, backend.pin, backend.cheap_model, backend.strong_model)
