"""Ollama's native API. Its OpenAI-compatible one cuts a long prompt and does not say so."""

from typing import TYPE_CHECKING

from culi_learn.llm.backend import Failure, Fault, Reply, Request, Usage
from culi_learn.llm.backends.wire import amount, count, label, table, text
from culi_learn.llm.models import is_ollama_cloud, plain_name, takes_schema

if TYPE_CHECKING:
    from openai import OpenAI

PORT = 11434
_CONTEXT_STEP = 8192  # each new size reloads the model
_BYTES_PER_TOKEN = 2


def is_serving(client: "OpenAI") -> bool:
    import openai

    try:
        answer = client.get(_url(client, "version"), cast_to=object, options={"timeout": 10})
    except (openai.APIStatusError, ValueError):
        return False
    return isinstance(answer, dict) and "version" in answer


def chat(client: "OpenAI", request: Request, model: str, messages: list[dict[str, str]]) -> Reply:
    needed = request.size_bytes // _BYTES_PER_TOKEN + request.max_output_tokens
    context = (needed // _CONTEXT_STEP + 1) * _CONTEXT_STEP
    body = {
        "model": model,
        "messages": messages,
        "think": False,  # it is on by default, and shares the output limit with the answer
        "stream": False,
        "truncate": False,
        "shift": False,
        "options": {"num_ctx": context, "num_predict": request.max_output_tokens, "temperature": 0},
    }
    if takes_schema(model):
        body["format"] = request.schema
    if plain_name(model).startswith("gpt-oss"):  # it cannot stop thinking, but takes a level
        body["think"] = "low"
    answer = client.post(_url(client, "chat"), body=body, cast_to=object)
    if not (isinstance(answer, dict) and answer.get("done")):
        cause = "Ollama did not finish its answer"
        return Reply(failure=Failure(Fault.TRANSPORT, cause, "See the server's log."))
    failure = None
    if answer.get("done_reason", "stop") != "stop":
        failure = Failure(Fault.INVALID, f"the answer ended with {text(answer, 'done_reason')}")
    usage = None
    if count(answer, "prompt_eval_count") and amount(answer, "eval_count") is not None:
        usage = Usage(count(answer, "prompt_eval_count"), count(answer, "eval_count"))
    ran = label(answer, "model")
    if is_ollama_cloud(model):  # it may answer without the ending, which would read as local
        ran = model
    return Reply(text(table(answer, "message"), "content"), failure, usage, model=ran)


def _url(client: "OpenAI", name: str) -> str:
    return f"{str(client.base_url).rstrip('/').removesuffix('/v1')}/api/{name}"
