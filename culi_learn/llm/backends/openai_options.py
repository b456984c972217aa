"""The parameters of a chat completion. A server refuses those that its model does not take."""

from typing import Any

from culi_learn.llm.backend import Request
from culi_learn.llm.models import takes_effort, takes_schema, version_of

OPENAI = "api.openai.com"
OPENROUTER = "openrouter.ai"
GOOGLE = "generativelanguage.googleapis.com"


def options_for(request: Request, model: str, server: str) -> dict[str, Any]:
    options: dict[str, Any] = {"stream": False}
    if takes_schema(model):
        schema = {"name": "answer", "strict": True, "schema": request.schema}
        options["response_format"] = {"type": "json_schema", "json_schema": schema}
    if _takes_reasoning_effort(model, server):
        options["reasoning_effort"] = "low"
    if server == OPENROUTER:
        options["max_tokens"] = request.max_output_tokens
        options["provider"] = {"require_parameters": True}  # some ignore the schema
    elif server == OPENAI or _is_recent_openai(model):
        options["max_completion_tokens"] = request.max_output_tokens
        options["store"] = False
    else:
        options["max_tokens"] = request.max_output_tokens
    if server == OPENAI and version_of(model, "gpt") >= (5, 6):
        # Else each prompt is written to a cache, at a higher price, and never read again.
        options["prompt_cache_options"] = {"mode": "explicit"}
    return options


def _is_recent_openai(model: str) -> bool:
    return version_of(model, "gpt") >= (5, 0) or version_of(model, "o") >= (1, 0)


def _takes_reasoning_effort(model: str, server: str) -> bool:
    if server == GOOGLE:  # which turns it into a budget for Gemini 2.5
        is_newest = model.startswith("gemini-") and model.endswith("-latest")
        return is_newest or version_of(model, "gemini") >= (2, 5)
    # For Claude, a relay would turn on thinking, which is otherwise off.
    return takes_effort(model) and version_of(model, "claude") == (0, 0)
