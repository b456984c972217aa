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
from culi_learn.mine.plan import Batch, ids_in, one_per_transcript, transcripts_in
from culi_learn.run import Run
from culi_learn.system.log import log_exception

PROJECTS_AT_ONCE = 4
_TIMEOUTS_FOR_AN_OUTAGE = 2


class Dispatcher:
    """`on_failure(transcript, cause)` uses up one of that job's attempts."""

    def __init__(
        self, run: Run, model: MeteredModel, on_failure: Callable[[str, str], None]
    ) -> None:
        self._run = run
        self._model = model
        self._on_failure = on_failure
        self._waiting: list[Batch] = []
        self._in_flight: dict[Future[None], Batch] = {}
        self._done = 0
        self._failed: set[str] = set()
        self._timeouts_in_a_row = 0
        self._has_worked = False
        self._breaks = dict(run.db.transcripts.breaks.get())
        self._stop: CapReached | BackendDown | None = None

    def send(self, batches: list[Batch]) -> None:
        """Raises CapReached or BackendDown, once the calls in flight have been stored."""
        self._waiting = self._breakers_last(batches)
        with ThreadPoolExecutor(PROJECTS_AT_ONCE) as pool:
            try:
                self._start_calls(pool)
                while self._in_flight:
                    self._finish_calls()
                    self._start_calls(pool)
            except BaseException:
                self._model.cancel.set()
                raise
        if self._stop:
            raise self._stop

    def _breakers_last(self, batches: list[Batch]) -> list[Batch]:
        """A request that always breaks off looks like an outage, and must not starve the rest."""
        split = []
        for batch in batches:
            if self._most_breaks(batch) > 1:
                split += one_per_transcript(batch)
            else:
                split.append(batch)
        return sorted(split, key=self._most_breaks)

    def _most_breaks(self, batch: Batch) -> int:
        return max(self._breaks.get(window.transcript, 0) for window in batch)

    def _start_calls(self, pool: ThreadPoolExecutor) -> None:
        while not self._stop and self._has_room() and not self._run.is_paused():
            batch = self._take_next()
            if batch is None:
                break
            batch = [window for window in batch if window.transcript not in self._failed]
            if batch:
                call = pool.submit(mine, self._run, self._model, ids_in(batch))
                self._in_flight[call] = batch
        total = self._done + len(self._in_flight) + len(self._waiting)
        self._run.progress.step("Mining", self._done, total)

    def _has_room(self) -> bool:
        # One at a time until a call has worked, so that a refusal costs one request.
        if self._has_worked and self._run.ignore_caps:
            return len(self._in_flight) < PROJECTS_AT_ONCE
        return not self._in_flight

    def _take_next(self) -> Batch | None:
        """A project has one call in flight, so that each call sees the cards of the last."""
        busy = {batch[0].project for batch in self._in_flight.values()}
        for index, batch in enumerate(self._waiting):
            if batch[0].project not in busy:
                return self._waiting.pop(index)
        return None

    def _finish_calls(self) -> None:
        for call in wait(self._in_flight, timeout=1, return_when=FIRST_COMPLETED).done:
            self._done += 1
            try:
                self._finish(call, self._in_flight.pop(call))
            except (CapReached, BackendDown) as error:
                self._stop = self._stop or error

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
                cause = "The machine slept during a call"
                raise BackendDown(cause, "It is tried again later.") from None
            if isinstance(error.__cause__, CapReached):  # its escalation did not fit
                self._run.summary.capped = True
            self._fail(batch, str(error), error.timed_out)
        except Exception as error:
            if type(error) is sqlite3.DatabaseError:  # damage, which no other job would escape
                raise
            log_exception(self._run.home, "mining")
            self._fail(batch, f"internal error: {error!r}", timed_out=False)
        else:
            self._succeed(batch)

    def _succeed(self, batch: Batch) -> None:
        self._timeouts_in_a_row = 0
        self._has_worked = True
        for transcript in transcripts_in(batch) & self._breaks.keys():
            del self._breaks[transcript]
            self._run.db.transcripts.breaks.set(self._breaks)

    def _is_to_blame(self, batch: Batch) -> bool:
        """Count the break. It is the job's own if it had one before, and others' calls work."""
        transcripts = transcripts_in(batch)
        broke_before = transcripts <= self._breaks.keys()
        for transcript in transcripts:
            self._breaks[transcript] = self._breaks.get(transcript, 0) + 1
        self._run.db.transcripts.breaks.set(self._breaks)
        return broke_before and self._has_worked

    def _fail(self, batch: Batch, cause: str, timed_out: bool) -> None:
        """Jobs that shared the call are each tried alone first."""
        alone = one_per_transcript(batch)
        if len(alone) > 1:
            self._waiting = alone + self._waiting
            return
        transcript = batch[0].transcript
        self._failed.add(transcript)
        live.record_call(self._run.db, transcript)
        self._on_failure(transcript, cause)
        if not timed_out:
            self._timeouts_in_a_row = 0
            return
        self._timeouts_in_a_row += 1
        if self._timeouts_in_a_row >= _TIMEOUTS_FOR_AN_OUTAGE:
            fix = "Check the network, or raise CULI_CLI_TIMEOUT_SECS."
            raise BackendDown(f"Two jobs in a row timed out ({cause})", fix)
