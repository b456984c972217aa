"""Chat completions on OpenAI, or on any server that speaks the same protocol."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from culi_learn.llm.backend import Failure, Fault, Invocation, Reply, Request, Usage
from culi_learn.llm.backends import ollama
from culi_learn.llm.backends.api import KEY_CHECK_SECS, ApiBackend, tls_context
from culi_learn.llm.backends.departure import Departure
from culi_learn.llm.backends.http_errors import network_failure, status_failure
from culi_learn.llm.backends.openai_options import GOOGLE, OPENAI, OPENROUTER, options_for
from culi_learn.llm.backends.wire import amount, count, items, label, table, text
from culi_learn.llm.models import is_closed, is_ollama_cloud
from culi_learn.llm.route import Sources
from culi_learn.llm.watch import Watch
from culi_learn.system.config import Settings
from culi_learn.system.home import Home

if TYPE_CHECKING:
    from openai import APIStatusError, OpenAI

_MODELS = {
    OPENAI: ("gpt-6-luna", "gpt-6.2-sol"),
    OPENROUTER: ("openai/gpt-6-luna", "openai/gpt-6.2-sol"),
    GOOGLE: ("gemini-3.5-flash-lite", "gemini-3.8-flash"),
}
# A server that cuts a prompt keeps at least half of a 2,048-token window.
_SHORTEST_CUT_TOKENS = 1024
_MOST_BYTES_PER_TOKEN = 8


class OpenAIBackend(ApiBackend["OpenAI"]):
    name = "openai"

    def __init__(self, settings: Settings, home: Home, *, automatic: bool) -> None:
        sources = Sources(
            "OPENAI_API_KEY",
            "OPENAI_BASE_URL",
            default_endpoint=f"https://{OPENAI}/v1",
            configured_endpoint=settings.openai_base_url,
        )
        super().__init__(sources, settings.pinned, automatic=automatic, keyless_locally=True)
        cheap, strong = _MODELS.get(self._server, _MODELS[OPENAI])
        self.cheap_model = settings.cheap_model or cheap
        if self._server not in _MODELS and self.cheap_model != cheap:
            strong = self.cheap_model  # only the user knows what else their server can run
        self.strong_model = settings.strong_model or strong
        self._is_own_server = self._server not in _MODELS and not is_closed(self.cheap_model)
        self._is_ollama: bool | None = None
        if self._url.port == ollama.PORT:
            self._is_ollama = True
            if self._is_local:
                self._key = ""  # it takes none, so one in the environment is meant for others
        self.free = self._is_local and not self._key
        self.account = self._payer()

    def _payer(self) -> str:
        tiers = (self.cheap_model, self.strong_model)
        if self._is_local and any(map(is_ollama_cloud, tiers)):
            return f"the ollama.com account of the server at {self._server}, which sends calls on"
        if not self.free:
            return f"the API account of OPENAI_API_KEY at {self._server}"
        if any(map(is_closed, tiers)):
            return f"the account that the local server at {self._server} sends calls on to"
        return f"nobody: the server at {self._server} is local"

    def check(self) -> Failure | None:
        if find_spec("openai") is None:
            fix = "Run `pip install '.[openai]'` in a clone, or choose another backend."
            return Failure(Fault.ACCOUNT, "The `openai` package is missing", fix, unbilled=True)
        return super().check()

    def _connect(self, departure: Departure) -> "OpenAI":
        import openai

        client = openai.OpenAI(
            api_key=self._key or "none",
            base_url=self.pin.endpoint,
            max_retries=0,  # the SDK's own retries would be calls that the ledger never saw
            timeout=openai.Timeout(None, connect=10),
            http_client=openai.DefaultHttpxClient(
                verify=tls_context(),
                trust_env=not self._is_local,  # no proxy
                event_hooks={"request": [departure.follow]},
            ),
        )
        # The SDK takes these from the environment, and each can change who pays.
        client.organization = None
        client.project = None
        client._custom_headers = {}
        return client

    def _invocation(self, request: Request, model: str) -> Invocation:
        import openai

        effort = options_for(request, model, self._server).get("reasoning_effort")
        return Invocation(version=openai.__version__, effort=effort)

    def _try_key(self, client: "OpenAI") -> tuple[int, Failure | None]:
        import openai

        path = "/models"
        if self._server == OPENROUTER:  # which lists its models to anyone
            path = "/key"
        try:
            client.get(path, cast_to=object, options={"timeout": KEY_CHECK_SECS})
        except openai.APIStatusError as error:
            return error.status_code, self._refusal(error)
        return 200, None

    def _exchange(self, client: "OpenAI", request: Request, model: str, watch: Watch) -> Reply:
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
            options = options_for(request, model, self._server)
            body = {"model": model, "messages": messages, **options}
            answer = client.post("/chat/completions", body=body, cast_to=object)
        except openai.APIStatusError as error:
            return Reply(failure=self._refusal(error))
        except (openai.APIConnectionError, ValueError, RecursionError) as error:  # or damaged JSON
            return Reply(failure=network_failure(error, self._server))
        if not isinstance(answer, dict):
            answer = {}
        return self._interpret(answer, request)

    def _refusal(self, error: "APIStatusError") -> Failure:
        words = _words(error.body or error.message)
        return status_failure(error.status_code, words, error.response.headers, self._key_fix)

    def _interpret(self, answer: dict[str, Any], request: Request) -> Reply:
        choice = next(iter(items(answer, "choices")), None)
        error = answer.get("error") or table(choice, "error")  # OpenRouter's, inside a 200
        if error:
            status = count(error, "code") or 502
            return Reply(failure=status_failure(status, _words(error), {}, self._key_fix))
        message = table(choice, "message")
        if not message:
            cause = f"{self._server} did not answer with a chat completion"
            return Reply(failure=Failure(Fault.TRANSPORT, cause, "Check the base URL."))
        used = table(answer, "usage")
        sent = count(used, "prompt_tokens")
        failure = None
        ending = label(choice, "finish_reason")
        if message.get("refusal"):
            ending = "refusal"
        was_cut = _SHORTEST_CUT_TOKENS <= sent < request.size_bytes / _MOST_BYTES_PER_TOKEN
        if ending == "error":
            failure = Failure(Fault.TRANSPORT, "the answer ended with error")
        elif ending != "stop":
            failure = Failure(Fault.INVALID, f"the answer ended with {ending}")
        elif self._is_own_server and was_cut:
            cause = f"the server read only {sent} tokens of the prompt; raise its context size"
            failure = Failure(Fault.INPUT, cause)
        return Reply(text(message, "content"), failure, _usage(used), model=label(answer, "model"))


def _usage(used: dict[str, Any]) -> Usage | None:
    sent = count(used, "prompt_tokens")
    # Google counts thinking in the total only.
    written = max(count(used, "completion_tokens"), count(used, "total_tokens") - sent)
    is_output_known = written > 0 or amount(used, "completion_tokens") is not None
    if not (sent and is_output_known):
        return None
    details = table(used, "prompt_tokens_details")
    cached = min(count(details, "cached_tokens"), sent)
    cache_writes = min(count(details, "cache_write_tokens"), sent - cached)
    return Usage(sent - cached - cache_writes, written, cached, cache_writes)


def _words(error: object) -> str:
    if isinstance(error, list) and error:  # Google wraps its error in a list
        error = table(error[0], "error")
    if not isinstance(error, dict):
        return str(error)
    message = str(error.get("message", error))
    kind = error.get("code")
    if not isinstance(kind, str):  # some servers put the status there
        kind = error.get("type")
    if kind:
        return f"{message} ({kind})"
    return message
