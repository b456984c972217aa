"""The Anthropic Messages API."""

from dataclasses import replace
from typing import TYPE_CHECKING

from culi_learn.base.config import Settings
from culi_learn.base.home import Home
from culi_learn.llm.backend import Failure, Fault, Invocation, Reply, Request, Usage
from culi_learn.llm.backends.api import ApiBackend, bounded, tls_context
from culi_learn.llm.backends.http_errors import network_failure, status_failure
from culi_learn.llm.route import Sources
from culi_learn.llm.watch import Watch

if TYPE_CHECKING:
    from anthropic import Anthropic

_SOURCES = Sources(
    "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", default_endpoint="https://api.anthropic.com"
)


class AnthropicBackend(ApiBackend):
    name = "anthropic"
    account = "the Anthropic API account of ANTHROPIC_API_KEY"
    free = False

    def __init__(self, settings: Settings, home: Home, *, automatic: bool) -> None:
        super().__init__(_SOURCES, settings.pinned, automatic=automatic, keyless_locally=False)
        self.cheap_model = settings.cheap_model or "claude-haiku-5-5"
        self.strong_model = settings.strong_model or "claude-sonnet-5-6"

    def _call(self, request: Request, model: str, watch: Watch) -> Reply:
        import anthropic

        with anthropic.Anthropic(
            api_key=self._key,
            base_url=self.pin.endpoint,
            max_retries=0,  # the SDK's own retries would be calls that the ledger never saw
            open_telemetry=False,
            http_client=anthropic.DefaultHttpxClient(verify=tls_context()),
        ) as client:
            client._custom_headers = {}  # from the environment, where they can replace the key
            reply = bounded(lambda: self._exchange(client, request, model, watch), watch)
        return replace(reply, invocation=Invocation(version=anthropic.__version__, effort="low"))

    def _exchange(self, client: "Anthropic", request: Request, model: str, watch: Watch) -> Reply:
        import anthropic
        import httpx2

        try:
            with client.messages.stream(
                model=model,
                max_tokens=request.max_output_tokens,
                system=request.system,
                messages=[{"role": "user", "content": request.text}],
                output_config={
                    "effort": "low",
                    "format": {"type": "json_schema", "schema": request.schema},
                },
            ) as stream:
                started = False
                for event in stream:
                    started = True
                    watch.progress(event.type)
                message = stream.get_final_message() if started else None
        except anthropic.APIStatusError as error:
            body = error.body.get("error") if isinstance(error.body, dict) else None
            text = str(body.get("message")) if isinstance(body, dict) else error.message
            headers = error.response.headers
            return Reply(failure=status_failure(error.status_code, text, headers, self._key_fix))
        except (anthropic.APIConnectionError, httpx2.TransportError) as error:
            return Reply(failure=network_failure(error, self._server))
        if message is None or message.stop_reason is None:
            cut = ConnectionError("the stream ended before the answer did")
            return Reply(failure=network_failure(cut, self._server))
        used = message.usage
        usage = Usage(
            used.input_tokens + (used.cache_creation_input_tokens or 0),
            used.output_tokens,
            used.cache_read_input_tokens or 0,
        )
        stopped = Failure(Fault.INVALID, f"the answer ended with {message.stop_reason}")
        return Reply(
            text="".join(block.text for block in message.content if block.type == "text"),
            failure=None if message.stop_reason == "end_turn" else stopped,
            usage=usage,
            model=message.model,
        )
