"""What the backends that reach an HTTP API through an SDK have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from culi_learn.base.config import Pin
from culi_learn.llm.backend import Failure, Fault, Reply, Request, stopped_by
from culi_learn.llm.route import NoBackend, Sources, resolve
from culi_learn.llm.watch import Cancelled, Expired, Watch

if TYPE_CHECKING:
    import ssl

_LOOPBACK = ("localhost", "127.0.0.1", "::1", "0.0.0.0")


class ApiBackend(ABC):
    def __init__(
        self, sources: Sources, pinned: Pin | None, *, automatic: bool, keyless_locally: bool
    ) -> None:
        route = resolve(sources, pinned, automatic=automatic)
        self.pin, self._key, self._key_variable = route.pin, route.key, sources.key_variable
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
            return Failure(Fault.ACCOUNT, cause, "Set it, or choose another backend.", True)
        if not (self._key.isascii() and self._key.isprintable()):
            cause = f"{self._key_variable} holds a character that no key has"
            return Failure(Fault.ACCOUNT, cause, self._key_fix, unbilled=True)
        return None

    def complete(self, request: Request, model: str, watch: Watch) -> Reply:
        if problem := self.check():
            return Reply(failure=problem)
        reply = self._call(request, model, watch)
        if reply.failure and len(self._key) > 8:  # servers quote the key that they refuse
            cause = reply.failure.cause.replace(self._key, "<key>")
            return replace(reply, failure=replace(reply.failure, cause=cause))
        return reply

    @abstractmethod
    def _call(self, request: Request, model: str, watch: Watch) -> Reply:
        """Import the SDK and make the request, within `bounded`."""


def bounded(exchange: Callable[[], Reply], watch: Watch) -> Reply:
    watch.restart()  # importing an SDK takes seconds, which are not the provider's
    try:
        return watch.run(exchange)
    except (Expired, Cancelled) as reason:
        return Reply(failure=stopped_by(reason))


@cache
def tls_context() -> "ssl.SSLContext":
    """One for all calls: each holds a megabyte of certificates that the collector cannot see."""
    import httpx2

    return httpx2.create_ssl_context()
