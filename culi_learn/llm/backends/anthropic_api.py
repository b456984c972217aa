"""The Anthropic Messages API."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from culi_learn.llm.backend import Failure, Fault, Invocation, Reply, Request, Usage
from culi_learn.llm.backends.api import KEY_CHECK_SECS, ApiBackend, tls_context
from culi_learn.llm.backends.departure import Departure
from culi_learn.llm.backends.http_errors import network_failure, status_failure
from culi_learn.llm.backends.wire import amount, count, label, table, text
from culi_learn.llm.models import takes_effort, takes_schema
from culi_learn.llm.route import Sources
from culi_learn.llm.watch import Watch
from culi_learn.system.config import Pin, Settings
from culi_learn.system.home import Home

if TYPE_CHECKING:
    from anthropic import Anthropic, APIStatusError

_SOURCES = Sources(
    "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", default_endpoint="https://api.anthropic.com"
)
_WORKSPACE_VARIABLE = "ANTHROPIC_WORKSPACE_ID"
_WORKSPACE_FIX = (
    f"A key for several workspaces needs the right one in {_WORKSPACE_VARIABLE}: set it, then run "
    "`culi install` again."
)


class AnthropicBackend(ApiBackend["Anthropic"]):
    name = "anthropic"
    free = False

    def __init__(self, settings: Settings, home: Home, *, automatic: bool) -> None:
        super().__init__(_SOURCES, settings.pinned, automatic=automatic, keyless_locally=False)
        self.cheap_model = settings.cheap_model or "claude-haiku-5-5"
        self.strong_model = settings.strong_model or "claude-sonnet-5-6"
        self._workspace = self._choose_workspace(settings.pinned, automatic)
        self.account = "the Anthropic API account of ANTHROPIC_API_KEY"
        if self.pin.endpoint.rstrip("/") != _SOURCES.default_endpoint:
            self.account += f" at {self._server}"
        if self._workspace:
            self.pin = replace(self.pin, variables={_WORKSPACE_VARIABLE: self._workspace})
            self.account += f", workspace {self._workspace}"

    def _choose_workspace(self, pinned: Pin | None, automatic: bool) -> str:
        """It decides who pays, so it is pinned with the key."""
        if pinned and automatic:
            return pinned.variables.get(_WORKSPACE_VARIABLE, "")
        named = os.environ.get(_WORKSPACE_VARIABLE, "").strip()
        if pinned and pinned.key_fingerprint == self.pin.key_fingerprint:
            return named or pinned.variables.get(_WORKSPACE_VARIABLE, "")
        return named

    def _connect(self, departure: Departure) -> "Anthropic":
        import anthropic

        client = anthropic.Anthropic(
            api_key=self._key,
            base_url=self.pin.endpoint,
            max_retries=0,  # the SDK's own retries would be calls that the ledger never saw
            open_telemetry=False,
            http_client=anthropic.DefaultHttpxClient(
                verify=tls_context(), event_hooks={"request": [departure.follow]}
            ),
        )
        client._custom_headers = {}  # from the environment, where they can replace the key
        if self._workspace:
            client._custom_headers = {"anthropic-workspace-id": self._workspace}
        return client

    def _invocation(self, request: Request, model: str) -> Invocation:
        import anthropic

        effort = label(table(_body(request, model), "output_config"), "effort")
        return Invocation(version=anthropic.__version__, effort=effort)

    def _try_key(self, client: "Anthropic") -> tuple[int, Failure | None]:
        import anthropic

        try:
            client.get("/v1/models", cast_to=object, options={"timeout": KEY_CHECK_SECS})
        except anthropic.APIStatusError as error:
            return error.status_code, self._refusal(error)
        return 200, None

    def _exchange(self, client: "Anthropic", request: Request, model: str, watch: Watch) -> Reply:
        import anthropic
        import httpx2

        try:
            # The SDK's own reader of a stream loses the answer if a proxy sends no usage.
            with client.post(
                "/v1/messages",
                body=_body(request, model),
                cast_to=object,
                stream=True,
                stream_cls=anthropic.Stream[object],
            ) as events:
                return _read(events, watch)
        except anthropic.APIStatusError as error:
            return Reply(failure=self._refusal(error))
        except (
            anthropic.APIConnectionError,
            httpx2.RequestError,
            EOFError,
            ValueError,  # damaged JSON
            RecursionError,
        ) as error:
            return Reply(failure=network_failure(error, self._server))

    def _refusal(self, error: "APIStatusError") -> Failure:
        body = table(error.body, "error")
        words = text(body, "message") or error.message
        code = text(body, "error_code") or text(table(body, "details"), "error_code")
        headers = error.response.headers
        failure = status_failure(error.status_code, words, headers, self._key_fix, code)
        if failure.fault is Fault.ACCOUNT and "workspace-id" in words.replace("_", "-").lower():
            return replace(failure, fix=_WORKSPACE_FIX, unexplained=False)
        return failure


def _body(request: Request, model: str) -> dict[str, Any]:
    body: dict[str, Any] = {
        "model": model,
        "max_tokens": request.max_output_tokens,
        "system": request.system_with_schema,
        "messages": [{"role": "user", "content": request.text}],
        "stream": True,
    }
    if takes_schema(model):
        body["system"] = request.system
        body["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
        if takes_effort(model):
            body["output_config"]["effort"] = "low"
    return body


def _read(events: Iterable[object], watch: Watch) -> Reply:
    answer = ""
    model = None
    ending = None
    used: dict[str, Any] = {}
    for event in events:
        kind = label(event, "type")
        watch.progress(kind or "event")
        if kind == "message_start":
            model = label(table(event, "message"), "model")
            # Its count of the output is only a first token.
            used = table(table(event, "message"), "usage") | {"output_tokens": None}
        elif kind == "content_block_start":
            answer += text(table(event, "content_block"), "text")
        elif kind == "content_block_delta":
            answer += text(table(event, "delta"), "text")
        elif kind == "message_delta":
            ending = label(table(event, "delta"), "stop_reason") or ending
            totals = table(event, "usage")
            used |= {key: value for key, value in totals.items() if value is not None}
    if ending is None:
        raise EOFError("the stream ended before the answer did")
    failure = None
    if ending != "end_turn":
        failure = Failure(Fault.INVALID, f"the answer ended with {ending}")
    return Reply(answer, failure, _usage(used), model=model)


def _usage(used: dict[str, Any]) -> Usage | None:
    if amount(used, "input_tokens") is None or amount(used, "output_tokens") is None:
        return None
    usage = Usage(
        count(used, "input_tokens"),
        count(used, "output_tokens"),
        count(used, "cache_read_input_tokens"),
        count(used, "cache_creation_input_tokens"),
    )
    if not usage.prompt_tokens:  # no prompt is empty, so nobody counted
        return None
    return usage
