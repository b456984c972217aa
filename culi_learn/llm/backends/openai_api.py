"""Chat completions on OpenAI, or on any server that speaks the same protocol."""

import re
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from culi_learn.base.config import Settings
from culi_learn.base.home import Home
from culi_learn.llm.backend import Failure, Fault, Invocation, Reply, Request, Usage
from culi_learn.llm.backends import ollama
from culi_learn.llm.backends.api import ApiBackend, bounded, tls_context
from culi_learn.llm.backends.http_errors import network_failure, status_failure
from culi_learn.llm.backends.wire import count, label, table, text
from culi_learn.llm.prices import LIST_PRICES
from culi_learn.llm.route import Sources
from culi_learn.llm.watch import Watch

if TYPE_CHECKING:
    from openai import OpenAI

_OPENAI, _OPENROUTER, _GOOGLE = (
    "api.openai.com",
    "openrouter.ai",
    "generativelanguage.googleapis.com",
)
_MODELS = {
    _OPENAI: ("gpt-6-luna", "gpt-6.2-sol"),
    _OPENROUTER: ("openai/gpt-6-luna", "openai/gpt-6.2-sol"),
    _GOOGLE: ("gemini-3.5-flash-lite", "gemini-3.8-flash"),
}
_OPENAI_REASONER = r"gpt-[5-9]|o\d"
# A server that cuts a prompt keeps at least half of a 2,048-token window.
_SHORTEST_CUT_TOKENS = 1024
_MOST_BYTES_PER_TOKEN = 8


class OpenAIBackend(ApiBackend):
    name = "openai"

    def __init__(self, settings: Settings, home: Home, *, automatic: bool) -> None:
        sources = Sources(
            "OPENAI_API_KEY",
            "OPENAI_BASE_URL",
            default_endpoint=f"https://{_OPENAI}/v1",
            configured_endpoint=settings.openai_base_url,
        )
        super().__init__(sources, settings.pinned, automatic=automatic, keyless_locally=True)
        cheap, strong = _MODELS.get(self._server, _MODELS[_OPENAI])
        self.cheap_model = settings.cheap_model or cheap
        # Only the user knows what else a server of their own can run.
        self._is_own_server = self._server not in _MODELS and self.cheap_model not in LIST_PRICES
        self.strong_model = settings.strong_model or (
            self.cheap_model if self._is_own_server else strong
        )
        is_proxy = bool(self._key) and self.cheap_model in LIST_PRICES
        self.free = self._is_local and not is_proxy
        self.account = f"the API account of OPENAI_API_KEY at {self._server}"
        if self.free:
            self.account = f"nobody: the server at {self._server} is local"
        self._is_ollama: bool | None = True if self._url.port == ollama.PORT else None

    def check(self) -> Failure | None:
        if find_spec("openai") is None:
            fix = "Run `pip install '.[openai]'` in a clone, or choose another backend."
            return Failure(Fault.ACCOUNT, "The `openai` package is missing", fix, unbilled=True)
        return super().check()

    def _call(self, request: Request, model: str, watch: Watch) -> Reply:
        import openai

        with openai.OpenAI(
            api_key=self._key or "none",
            base_url=self.pin.endpoint,
            max_retries=0,  # the SDK's own retries would be calls that the ledger never saw
            timeout=openai.Timeout(None, connect=10),
            http_client=openai.DefaultHttpxClient(
                verify=tls_context(),
                trust_env=not self._is_local,  # no proxy
            ),
        ) as client:
            # The SDK takes these from the environment, and each can change who pays.
            client.organization, client.project, client._custom_headers = None, None, {}
            reply = bounded(lambda: self._exchange(client, request, model), watch)
        effort = self._options(request, model).get("reasoning_effort")
        return replace(reply, invocation=Invocation(version=openai.__version__, effort=effort))

    def _exchange(self, client: "OpenAI", request: Request, model: str) -> Reply:
        import openai

        messages = [
            {"role": "system", "content": request.system_with_schema},
            {"role": "user", "content": request.text},
        ]
        try:
            if self._is_ollama is None:
                self._is_ollama = self._is_own_server and ollama.is_serving(client)
            if self._is_ollama:
                return ollama.chat(client, request, model, messages)
            body = {"model": model, "messages": messages, **self._options(request, model)}
            answer = client.post("/chat/completions", body=body, cast_to=object)
        except openai.APIStatusError as error:
            words, headers = _words(error.body or error.message), error.response.headers
            return Reply(failure=status_failure(error.status_code, words, headers, self._key_fix))
        except (openai.APIConnectionError, ValueError, RecursionError) as error:  # or damaged JSON
            return Reply(failure=network_failure(error, self._server))
        return self._interpret(answer if isinstance(answer, dict) else {}, request)

    def _options(self, request: Request, model: str) -> dict[str, Any]:
        schema = {"name": "answer", "strict": True, "schema": request.schema}
        options: dict[str, Any] = {
            "stream": False,
            "response_format": {"type": "json_schema", "json_schema": schema},
        }
        reasons = re.match(_OPENAI_REASONER, model)
        if reasons or self._server == _GOOGLE:
            options["reasoning_effort"] = "low"
        if reasons or self._server == _OPENAI:
            return options | {"max_completion_tokens": request.max_output_tokens, "store": False}
        if self._server == _OPENROUTER:
            options["provider"] = {"require_parameters": True}  # some ignore the schema
        return options | {"max_tokens": request.max_output_tokens}

    def _interpret(self, answer: dict[str, Any], request: Request) -> Reply:
        choices = answer.get("choices")
        choice = choices[0] if isinstance(choices, list) and choices else None
        if error := answer.get("error") or table(choice, "error"):  # OpenRouter's, inside a 200
            status = count(error, "code") or 502
            return Reply(failure=status_failure(status, _words(error), {}, self._key_fix))
        if not (message := table(choice, "message")):
            cause = f"{self._server} did not answer with a chat completion"
            return Reply(failure=Failure(Fault.TRANSPORT, cause, "Check the base URL."))
        used = table(answer, "usage")
        sent = count(used, "prompt_tokens")
        cached = min(count(table(used, "prompt_tokens_details"), "cached_tokens"), sent)
        # Google counts thinking in the total only.
        written = max(count(used, "completion_tokens"), count(used, "total_tokens") - sent)
        failure, ending = (
            None,
            "refusal" if message.get("refusal") else label(choice, "finish_reason"),
        )
        if ending != "stop":
            fault = Fault.TRANSPORT if ending == "error" else Fault.INVALID
            failure = Failure(fault, f"the answer ended with {ending}")
        elif self._is_own_server and (
            _SHORTEST_CUT_TOKENS <= sent < request.size_bytes / _MOST_BYTES_PER_TOKEN
        ):
            cause = f"the server read only {sent} tokens of the prompt; raise its context size"
            failure = Failure(Fault.INPUT, cause)
        usage = Usage(sent - cached, written, cached) if sent else None
        return Reply(text(message, "content"), failure, usage, model=label(answer, "model"))


def _words(error: object) -> str:
    if isinstance(error, list) and error:  # Google wraps its error in a list
        error = table(error[0], "error")
    if not isinstance(error, dict):
        return str(error)
    kind = error.get("code") if isinstance(error.get("code"), str) else error.get("type")
    return f"{error.get('message', error)}" + (f" ({kind})" if kind else "")
