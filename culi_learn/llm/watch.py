"""The deadlines of one call, its cancellation, its withdrawal and its heartbeat."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")

POLL_SECS = 0.05
_SLEEP_GAP_SECS = 20


@dataclass(frozen=True)
class Heartbeat:
    elapsed_secs: float
    last_event: str
    event_age_secs: float


class Expired(Exception):
    """A deadline passed."""


class Cancelled(Exception):
    """The run is being stopped."""


class Withdrawn(Exception):
    """The person has paused, or has excluded some of the request, so it was not sent."""


class Watch:
    def __init__(
        self,
        hard_secs: float,
        idle_secs: float,
        cancel: threading.Event | None = None,
        on_heartbeat: Callable[[Heartbeat], None] = lambda beat: None,
        may_send: Callable[[], bool] = lambda: True,
    ) -> None:
        self.may_send = may_send  # for a backend to ask just before its request leaves
        self.hard_secs = hard_secs
        self.idle_secs = idle_secs
        self.slept = False  # the machine was suspended during the call
        self._cancel = cancel or threading.Event()
        self._on_heartbeat = on_heartbeat
        self.restart()

    def restart(self) -> None:
        self._started = self._event_at = self._beat_at = time.monotonic()
        self._checked_at = time.time()
        self._event = "start"

    def progress(self, event: str) -> None:
        """Note a real event, which resets the idle deadline. Pings and chatter are not events."""
        self._event = event
        self._event_at = time.monotonic()

    def check(self, *, streaming: bool = False) -> None:
        """Raise if the call must end. Call it every `POLL_SECS`."""
        now = time.monotonic()
        wall = time.time()  # only this clock runs on while the machine sleeps
        if wall - self._checked_at > _SLEEP_GAP_SECS:
            self.slept = True
        self._checked_at = wall
        if self._cancel.is_set():
            raise Cancelled
        if now - self._started > self.hard_secs:
            raise Expired(f"no answer within {self.hard_secs:g} s")
        if streaming and now - self._event_at > self.idle_secs:
            raise Expired(f"no event for {self.idle_secs:g} s")
        if now - self._beat_at >= 1:
            self._beat_at = now
            self._on_heartbeat(Heartbeat(now - self._started, self._event, now - self._event_at))

    def run(self, work: Callable[[], T]) -> T:
        """Bound a blocking call from outside: a stream's pings defeat an SDK's own timeouts."""
        result: Future[T] = Future()

        def settle() -> None:
            try:
                result.set_result(work())
            except Exception as error:
                result.set_exception(error)

        threading.Thread(target=settle, daemon=True).start()
        while not wait([result], POLL_SECS).done:
            self.check()
        return result.result()
