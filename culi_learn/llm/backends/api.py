"""What the backends that reach an HTTP API through an SDK have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar
from urllib.parse import urlsplit

from culi_learn.llm.backend import Failure, Fault, Invocation, Reply, Request, stopped_by
from culi_learn.llm.backends.departure import Departure
from culi_learn.llm.backends.http_errors import network_failure
from culi_learn.llm.route import NoBackend, Sources, resolve
from culi_learn.llm.watch import Cancelled, Expired, Watch, Withdrawn
from culi_learn.system.config import Pin

if TYPE_CHECKING:
    import ssl

_LOOPBACK = ("localhost", "127.0.0.1", "::1", "0.0.0.0")
KEY_CHECK_SECS = 15
_NO_VERDICT_ON_THE_KEY = (404, 405, 429, 501)  # no such page here, or not now


class _Closable(Protocol):
    def close(self) -> None: ...


Client = TypeVar("Client", bound=_Closable)


@dataclass(frozen=True)
class KeyCheck:
    """With neither set, the server gave no verdict."""

    is_accepted: bool = False
    failure: Failure | None = None


class ApiBackend(ABC, Generic[Client]):
    def __init__(
        self, sources: Sources, pinned: Pin | None, *, automatic: bool, keyless_locally: bool
    ) -> None:
        route = resolve(sources, pinned, automatic=automatic)
        self.pin = route.pin
        self._key = route.key
        self._key_variable = sources.key_variable
        self._key_fix = f"Set {sources.key_variable} to a valid key, then run `culi learn`."
        try:
            self._url = urlsplit(self.pin.endpoint)
            valid = self._url.scheme in ("http", "https") and self._url.port != 0
        except ValueError:
            valid = False
        if not (valid and self._url.hostname):
            raise NoBackend(
                f"The base URL is not valid. Set {sources.endpoint_variable} to an address such "
                f"as {sources.default_endpoint}."
            )
        self._server = self._url.netloc.rpartition("@")[2]  # without any password
        self._is_local = self._url.hostname in _LOOPBACK
        self._needs_key = not (keyless_locally and self._is_local)
        if route.key_withheld and self._needs_key:
            raise NoBackend(
                f"{sources.key_variable} was not set when `culi install` pinned the backend, so "
                "this run's key is not used. The queue is kept. Run `culi install` again."
            )

    def worst_case_usd(self, model: str, one_request_usd: Callable[[str], float]) -> float:
        return one_request_usd(model)

    def check(self) -> Failure | None:
        if self._needs_key and not self._key:
            cause = f"{self._key_variable} is not set"
            fix = "Set it, or choose another backend."
            return Failure(Fault.ACCOUNT, cause, fix, unbilled=True)
        if not (self._key.isascii() and self._key.isprintable()):
            cause = f"{self._key_variable} holds a character that no key has"
            return Failure(Fault.ACCOUNT, cause, self._key_fix, unbilled=True)
        return None

    def complete(self, request: Request, model: str, watch: Watch) -> Reply:
        problem = self.check()
        if problem:
            return Reply(failure=problem)
        departure = Departure(watch.may_send)
        client = self._client(departure)
        if isinstance(client, Failure):
            return Reply(failure=client)
        with closing(client), closing(departure):
            watch.restart()  # importing an SDK takes seconds, which are not the provider's
            try:
                reply = watch.run(lambda: self._exchange(client, request, model, watch))
            except (Expired, Cancelled) as reason:
                reply = Reply(failure=stopped_by(reason))
            except Exception as error:  # an SDK does not wrap all that a proxy's handshake raises
                if departure.has_left:
                    raise
                failure = network_failure(error, self._server)
                reply = Reply(failure=replace(failure, unexplained=True))
        if departure.is_withdrawn and not departure.has_left:
            raise Withdrawn
        if reply.failure:
            failure = self._without_key(reply.failure)
            if not departure.has_left:
                failure = replace(failure, unbilled=True)
            reply = replace(reply, failure=failure)
        return replace(reply, invocation=self._invocation(request, model))

    def check_key(self) -> KeyCheck:
        """Ask the server for something that needs the key, costs nothing and holds no text."""
        client = self.check() or self._client(Departure(lambda: False))
        if isinstance(client, Failure):
            return KeyCheck(failure=client)
        try:
            with closing(client):
                watch = Watch(KEY_CHECK_SECS, KEY_CHECK_SECS)
                status, failure = watch.run(lambda: self._try_key(client))
        except Exception as error:  # each SDK has its own, and all mean that no answer came
            return KeyCheck(failure=self._without_key(network_failure(error, self._server)))
        if failure is None:
            return KeyCheck(is_accepted=True)
        # A key may be allowed to call models, yet lack the scope to list them.
        if status in _NO_VERDICT_ON_THE_KEY or (status == 403 and "scope" in failure.cause):
            return KeyCheck()
        return KeyCheck(failure=self._without_key(failure))

    def _client(self, departure: Departure) -> Client | Failure:
        try:
            return self._connect(departure)
        except Exception as error:  # no request is involved yet, so it is the set-up
            cause = f"No connection to {self._server} can be set up: {error}"
            fix = "Check ALL_PROXY, HTTPS_PROXY and SSL_CERT_FILE, then run `culi learn`."
            return Failure(Fault.ACCOUNT, cause, fix, unbilled=True)

    def _without_key(self, failure: Failure) -> Failure:
        if len(self._key) <= 8:
            return failure
        # Servers quote the key that they refuse.
        return replace(failure, cause=failure.cause.replace(self._key, "<key>"))

    @abstractmethod
    def _connect(self, departure: Departure) -> Client:
        """Import the SDK and make its client, with `departure.follow` as a request hook."""

    @abstractmethod
    def _exchange(self, client: Client, request: Request, model: str, watch: Watch) -> Reply:
        """Make the request. It runs in a thread, which is left behind at the deadline."""

    @abstractmethod
    def _try_key(self, client: Client) -> tuple[int, Failure | None]:
        """Make a request that costs nothing, and return its status and any refusal."""

    @abstractmethod
    def _invocation(self, request: Request, model: str) -> Invocation: ...


@cache
def tls_context() -> "ssl.SSLContext":
    """One for all calls: each holds a megabyte of certificates that the collector cannot see."""
    import httpx2

    return httpx2.create_ssl_context()
