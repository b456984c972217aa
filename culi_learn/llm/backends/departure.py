"""The moment at which a request leaves the machine. Until then it costs nothing."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import httpx2


class Departure:
    """Asks `may_send` once the connection stands, just before the first byte of a POST."""

    def __init__(self, may_send: Callable[[], bool]) -> None:
        self.has_left = False
        self.is_withdrawn = False
        self._may_send = may_send
        self._is_closed = False
        self._lock = threading.Lock()

    def follow(self, request: "httpx2.Request") -> None:
        """A request hook for httpx."""
        request.extensions["trace"] = self._on_step

    def close(self) -> None:
        """A call that was given up leaves a thread behind, which must not send it after all."""
        with self._lock:
            self._is_closed = True

    def _on_step(self, step: str, details: dict[str, Any]) -> None:
        if not step.endswith("send_request_headers.started"):
            return
        if details["request"].method != b"POST":  # a proxy's CONNECT, or a probe
            return
        is_allowed = self._may_send()
        with self._lock:
            self.is_withdrawn = not is_allowed
            if self.is_withdrawn or self._is_closed:
                raise ConnectionAbortedError("the request was held back")
            self.has_left = True
