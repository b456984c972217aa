"""The one door to a model: every call is reserved, bounded, judged and booked here."""

import sqlite3
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Generic, Literal, TypeVar

from culi_learn.llm import ledger, outage
from culi_learn.llm.backend import Backend, Failure, Fault, Invocation, Reply, Request, Usage
from culi_learn.llm.ledger import TooDear
from culi_learn.llm.models import same_model
from culi_learn.llm.outage import BackendDown
from culi_learn.llm.prices import configured_price, cost_usd, known_price, most_usd, price_of
from culi_learn.llm.receipt import STATE_OF, Receipt, State
from culi_learn.llm.watch import Cancelled, Heartbeat, Watch, Withdrawn
from culi_learn.redaction.redact import redact
from culi_learn.store.database import Database
from culi_learn.system.config import Price, Settings
from culi_learn.system.digest import digest
from culi_learn.system.text import head, one_line, tail

__all__ = ["CallFailed", "MeteredModel", "Question", "Tier", "Totals", "Withdrawn"]

T = TypeVar("T")
Tier = Literal["cheap", "strong"]


class CallFailed(Exception):
    """This request got no usable answer; others still may."""

    def __init__(self, failure: Failure, slept: bool) -> None:
        super().__init__(failure.cause)
        self.timed_out = failure.fault is Fault.TIMEOUT
        self.slept = slept


@dataclass(frozen=True)
class Question(Generic[T]):
    purpose: str
    request: Request
    parse: Callable[[str], T]  # raises ValueError on an invalid verdict; a falsy result is "clean"
    store: Callable[[T], None] = lambda answer: None  # runs in the transaction that settles
    tier: Tier = "cheap"
    background_share: bool = False
    may_send: Callable[[], bool] = lambda: True  # asked before each try, and as a request leaves


@dataclass
class Totals:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0.0


@dataclass
class _Attempt:
    model: str
    number: int = 1
    why: str = "first try"


class MeteredModel:
    def __init__(
        self,
        backend: Backend,
        db: Database,
        settings: Settings,
        *,
        ignore_caps: bool = False,
        totals: Totals | None = None,
        on_heartbeat: Callable[[Heartbeat], None] = lambda beat: None,
    ) -> None:
        self.backend = backend
        self._db = db
        self._settings = settings
        self._caps = ledger.Caps(settings.daily_usd, settings.daily_calls)
        if ignore_caps:
            self._caps = ledger.NO_CAPS
        self._on_heartbeat = on_heartbeat
        self.totals = totals or Totals()
        self.cancel = threading.Event()
        self.swaps: set[str] = set()

    def ask(self, question: Question[T]) -> T:
        """Get a valid answer, with at most one retry and one escalation.

        Raises CapReached, BackendDown, Cancelled, Withdrawn or CallFailed.
        """
        attempt = _Attempt(self.backend.strong_model)
        if question.tier == "cheap":
            attempt = _Attempt(self.backend.cheap_model)
        has_escalated = False
        has_retried = False
        slept = False
        while True:
            watch = self._watch(question)
            watch.check()
            if not question.may_send():
                raise Withdrawn
            try:
                result = self._make(attempt, question, watch)
            except TooDear as error:
                if not attempt.why.startswith("escalation"):
                    raise
                # Cheap calls may still fit, so this one must not hold up the queue.
                failure = Failure(Fault.INVALID, f"{attempt.why}. {error}")
                raise CallFailed(failure, slept) from error
            if not isinstance(result, Failure):
                return result
            slept = slept or watch.slept
            attempt.number += 1
            if result.fault is Fault.INVALID and question.tier == "cheap" and not has_escalated:
                has_escalated = True
                attempt.model = self.backend.strong_model
                attempt.why = f"escalation: {result.cause}"
            elif result.fault in (Fault.TRANSPORT, Fault.TIMEOUT) and not has_retried:
                has_retried = True
                attempt.why = f"retry: {result.cause}"
            elif result.fault is Fault.CANCELLED:
                raise Cancelled
            elif result.fault in (Fault.ACCOUNT, Fault.LIMIT, Fault.TRANSPORT):
                broke_off = result.fault is Fault.TRANSPORT and not result.unbilled
                # A text that the cheap tier took is not why the strong one refuses.
                mid_call = broke_off or (result.unexplained and not has_escalated)
                raise BackendDown(result.cause, result.fix, result.reset_at, mid_call=mid_call)
            else:
                raise CallFailed(result, slept)

    def price(self, usage: Usage, model: str) -> float:
        return cost_usd(usage, self._rates(model))

    def worst_case_usd(self, request: Request, model: str) -> float:
        return self.backend.worst_case_usd(model, lambda name: most_usd(request, self._rates(name)))

    def price_advice(self, model: str) -> str:
        """Empty if the model has a known price."""
        price = known_price(
            model,
            self._settings.prices,
            ledger.today(),
            free=self.backend.free,
            endpoint=self.backend.pin.endpoint,
        )
        if price:
            return ""
        return (
            f"{model} has no known price, so it is charged at the top rate: give its `input` and "
            f'`output` under [prices."{model}"] in the config (0 if it is free).'
        )

    def _rates(self, model: str) -> Price:
        return price_of(
            model,
            self._settings.prices,
            ledger.today(),
            free=self.backend.free,
            endpoint=self.backend.pin.endpoint,
        )

    def _watch(self, question: Question[T]) -> Watch:
        return Watch(
            hard_secs=self._settings.timeout_secs,
            idle_secs=self._settings.idle_timeout_secs,
            cancel=self.cancel,
            on_heartbeat=self._on_heartbeat,
            may_send=question.may_send,
        )

    def _make(self, attempt: _Attempt, question: Question[T], watch: Watch) -> T | Failure:
        """Reserve, send and settle one call."""
        receipt = Receipt(
            purpose=question.purpose,
            backend=self.backend.name,
            account=self.backend.account,
            requested_model=attempt.model,
            input_hash=digest(question.request.text),
            attempt=attempt.number,
            why=attempt.why,
            started_at=time.time(),
        )
        worst_usd = self.worst_case_usd(question.request, attempt.model)
        try:
            call = ledger.reserve(
                self._db, receipt, worst_usd, self._caps, share=question.background_share
            )
        except TooDear as error:
            raise TooDear(f"{error} {self.price_advice(attempt.model)}".strip()) from None
        reply = Reply()
        try:
            reply = self._send(question.request, attempt.model, watch)
            return self._judge(question, call, receipt, reply)
        except Withdrawn:
            ledger.release(self._db, call)
            raise
        except BaseException as error:  # even these end in a named state
            fault = Fault.CANCELLED  # such as Ctrl-C
            if isinstance(error, Exception):
                fault = Fault.INTERNAL
            with suppress(sqlite3.Error):
                self._settle(call, receipt, reply, Failure(fault, repr(error)))
            raise

    def _judge(
        self, question: Question[T], call: int, receipt: Receipt, reply: Reply
    ) -> T | Failure:
        if reply.failure:
            return self._settle(call, receipt, reply, reply.failure)
        try:
            answer = question.parse(_unfenced(reply.text))
        except ValueError as error:
            invalid = Failure(Fault.INVALID, f"the answer is invalid: {error}")
            return self._settle(call, receipt, reply, invalid)
        state = State.CLEAN
        if answer:
            state = State.FINDINGS
        with self._db.transaction():
            question.store(answer)
            outage.clear(self._db)
            self._book(call, receipt, reply, state)
        return answer

    def _send(self, request: Request, model: str, watch: Watch) -> Reply:
        try:
            return self.backend.complete(request, model, watch)
        except Withdrawn:
            raise
        except Exception as error:
            failure = Failure(Fault.INTERNAL, f"internal error: {error!r}")
            return Reply(failure=failure, invocation=Invocation(log=traceback.format_exc()))

    def _settle(self, call: int, receipt: Receipt, reply: Reply, failure: Failure) -> Failure:
        failure = replace(failure, cause=head(one_line(redact(failure.cause)), 400))
        if failure.unbilled and reply.usage is None and reply.cost_usd is None:
            reply = replace(reply, cost_usd=0.0)
        with self._db.transaction():
            self._book(call, replace(receipt, cause=failure.cause), reply, STATE_OF[failure.fault])
        return failure

    def _book(self, call: int, receipt: Receipt, reply: Reply, state: State) -> None:
        asked = receipt.requested_model
        ran = reply.model or asked
        swapped = not same_model(asked, ran)
        cost = reply.cost_usd
        priced_as = asked  # a cloud's spelling has the cloud's price, and answers drop it
        if swapped or ran.lower() in self._settings.prices:
            priced_as = ran
        is_configured = configured_price(priced_as, self._settings.prices) is not None
        if reply.usage and (cost is None or swapped or is_configured):
            cost = self.price(reply.usage, priced_as)
        if cost is not None:
            cost = max(cost, reply.least_usd)
        if swapped:
            self.swaps.add(f"The provider answered with {ran}, not {asked}; it is priced as such.")
        invocation = replace(reply.invocation, log=tail(redact(reply.invocation.log), 2000))
        receipt = replace(
            receipt,
            ended_at=time.time(),
            state=state,
            actual_model=reply.model,
            model_swapped=swapped,
            cost_usd=cost,
            **asdict(invocation),
        )
        if reply.usage:
            receipt = replace(receipt, **asdict(reply.usage))
        self.totals.cost_usd += ledger.settle(self._db, call, receipt)
        self.totals.calls += 1
        if reply.usage:
            self.totals.input_tokens += reply.usage.prompt_tokens
            self.totals.output_tokens += reply.usage.output_tokens


def _unfenced(text: str) -> str:
    """Servers that do not enforce a schema often wrap the JSON in a code fence."""
    text = text.strip()
    if text.startswith("```"):
        return text.partition("\n")[2].removesuffix("```")
    return text
