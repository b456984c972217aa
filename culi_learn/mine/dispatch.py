"""Send the planned calls, and act on how each one ends."""

import sqlite3
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from culi_learn.llm.ledger import CapReached
from culi_learn.llm.metered import CallFailed, MeteredModel
from culi_learn.llm.outage import BackendDown
from culi_learn.llm.watch import Cancelled
from culi_learn.mine import live
from culi_learn.mine.call import mine
from culi_learn.mine.plan import Batch, one_per_transcript
from culi_learn.run import Run
from culi_learn.system.log import log_exception

PROJECTS_AT_ONCE = 4
_TIMEOUTS_FOR_AN_OUTAGE = 2


class Dispatcher:
    """`on_failure(transcript, cause)` uses up one of that job's attempts."""

    def __init__(
        self, run: Run, model: MeteredModel, on_failure: Callable[[str, str], None]
    ) -> None:
        self._run, self._model, self._on_failure = run, model, on_failure
        self._waiting: list[Batch] = []
        self._failed: set[str] = set()
        self._timeouts, self._has_worked = 0, False
        # transcript -> how many runs in a row its call broke off
        self._suspects: dict[str, int] = run.db.transcripts.breaks.get()
        self._width = 1  # until a call has worked, so that a refusal costs one request

    def send(self, batches: list[Batch]) -> None:
        """Raises CapReached or BackendDown, once the calls in flight have been stored."""
        self._waiting, done = self._suspects_last(batches), 0
        in_flight: dict[Future[None], Batch] = {}
        stop: Exception | None = None
        with ThreadPoolExecutor(PROJECTS_AT_ONCE) as pool:
            try:
                while True:
                    while not stop and (batch := self._next([*in_flight.values()])):
                        ids = [window.id for window in batch]
                        in_flight[pool.submit(mine, self._run, self._model, ids)] = batch
                    total = done + len(in_flight) + len(self._waiting)
                    self._run.progress.step("Mining", done, total)
                    if not in_flight:
                        break
                    for call in wait(in_flight, 1, FIRST_COMPLETED).done:
                        done += 1
                        try:
                            self._finish(call, in_flight.pop(call))
                        except (CapReached, BackendDown) as error:
                            stop = stop or error
            except BaseException:
                self._model.cancel.set()
                raise
        if stop:
            raise stop

    def _suspects_last(self, batches: list[Batch]) -> list[Batch]:
        """A request that always breaks off looks like an outage, and must not starve the rest."""

        def breaks(batch: Batch) -> int:
            return max(self._suspects.get(window.transcript, 0) for window in batch)

        split = (one_per_transcript(b) if breaks(b) > 1 else [b] for b in batches)
        return sorted((batch for parts in split for batch in parts), key=breaks)

    def _next(self, in_flight: list[Batch]) -> Batch | None:
        """A project has one call in flight, so that each call sees the cards of the last."""
        busy = {batch[0].project for batch in in_flight}
        while len(in_flight) < self._width and not self._run.is_paused():
            free = (i for i, batch in enumerate(self._waiting) if batch[0].project not in busy)
            if (index := next(free, None)) is None:
                break
            if batch := [w for w in self._waiting.pop(index) if w.transcript not in self._failed]:
                return batch
        return None

    def _finish(self, call: Future[None], batch: Batch) -> None:
        try:
            call.result()
        except BackendDown as error:
            if not (error.mid_call and self._is_to_blame(batch)):
                raise
            self._fail(batch, str(error), timed_out=False)
        except (CapReached, Cancelled, sqlite3.OperationalError, OSError):
            raise
        except CallFailed as error:
            if error.timed_out and error.slept:
                raise BackendDown(
                    "The machine slept during a call", "It is tried again later."
                ) from None
            self._run.summary.capped |= isinstance(error.__cause__, CapReached)
            self._fail(batch, str(error), error.timed_out)
        except Exception as error:
            if type(error) is sqlite3.DatabaseError:  # damage, which no other job would escape
                raise
            log_exception(self._run.home, "mining")
            self._fail(batch, f"internal error: {error!r}", timed_out=False)
        else:
            self._timeouts, self._has_worked = 0, True
            if [self._suspects.pop(w.transcript) for w in batch if w.transcript in self._suspects]:
                self._run.db.transcripts.breaks.set(self._suspects)
            self._width = PROJECTS_AT_ONCE if self._run.ignore_caps else 1

    def _is_to_blame(self, batch: Batch) -> bool:
        """Count the break. It is the job's own if it had one before, and others' calls work."""
        transcripts = {window.transcript for window in batch}
        again = transcripts <= self._suspects.keys()
        self._suspects |= {key: self._suspects.get(key, 0) + 1 for key in transcripts}
        self._run.db.transcripts.breaks.set(self._suspects)
        return again and self._has_worked

    def _fail(self, batch: Batch, cause: str, timed_out: bool) -> None:
        alone = one_per_transcript(batch)
        if len(alone) > 1:
            self._waiting[:0] = alone
            return
        self._failed.add(batch[0].transcript)
        live.record_call(self._run.db, batch[0].transcript)
        self._on_failure(batch[0].transcript, cause)
        self._timeouts = self._timeouts + 1 if timed_out else 0
        if self._timeouts >= _TIMEOUTS_FOR_AN_OUTAGE:
            fix = "Check the network, or raise CULI_CLI_TIMEOUT_SECS."
            raise BackendDown(f"Two jobs in a row timed out ({cause})", fix)
