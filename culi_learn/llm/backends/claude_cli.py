"""Claude Code in print mode, by the route that the user's own takes."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from culi_learn.llm import ledger
from culi_learn.llm.backend import Failure, Fault, Reply, Request, Usage
from culi_learn.llm.backends import claude_route
from culi_learn.llm.backends.client import ClientBackend, Event, effort_for, json_object
from culi_learn.llm.backends.client_errors import SIGNED_OUT
from culi_learn.llm.backends.http_errors import RETIRED_FIX
from culi_learn.llm.backends.wire import amount, count, items, label, table, text
from culi_learn.llm.client_route import ClientRoute
from culi_learn.llm.models import full_name, plain_name
from culi_learn.llm.prices import cost_usd, known_price, price_of
from culi_learn.llm.route import Sources
from culi_learn.llm.runner import Outcome
from culi_learn.llm.watch import Watch
from culi_learn.llm.workspace import Workspace
from culi_learn.system import batch_files
from culi_learn.system.config import Price, Settings

# These go through --settings, because a settings file's `env` beats the process's own.
_SWITCHES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or ` @path` in the prompt uploads that file
    "DISABLE_PROMPT_CACHING": "1",
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "MAX_STRUCTURED_OUTPUT_RETRIES": "2",
    "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",
}
# What the client's aliases stand for on a cloud. Only it knows how each cloud spells them.
_CLOUD_MODELS = {"haiku": "claude-haiku-4-5", "sonnet": "claude-sonnet-5-6"}
_BAD_ANSWERS = ("error_max_structured_output_retries", "error_max_budget_usd", "error_max_turns")
_SET_UP_ERRORS = ("cloud_credential_error", "unknown")
_CUT_STREAMS = ("connection_failed", "request_timeout")
_CLIENTS_PRICE_OF_OTHERS = Price(2, 10)  # what it counts for a model that it does not know
_LEAST_BUDGET_USD = 0.000001  # it refuses 0


class ClaudeCli(ClientBackend):
    name = "claude-cli"
    sources = Sources(
        key_variable="CLAUDE_CODE_OAUTH_TOKEN",
        endpoint_variable="ANTHROPIC_BASE_URL",
        profile_variable="CLAUDE_CONFIG_DIR",
        program="claude",
    )
    models = ("claude-haiku-5-5", "claude-sonnet-5-6")
    package = "@anthropic-ai/claude-code"
    sign_in = "Sign in with `claude auth login`, then run `culi learn`."
    streams = True
    last_events = ("result",)

    def worst_case_usd(self, model: str, one_request_usd: Callable[[str], float]) -> float:
        # The client's budget is one full request. It checks that after paying, so one more can
        # follow, which repeats the earlier output as input at a fifth of the price.
        return 2.2 * one_request_usd(model)

    def _find_route(self, environment: Mapping[str, str], profile: str) -> ClientRoute:
        return claude_route.find(environment, profile)

    def _tiers(self, settings: Settings) -> tuple[str, str]:
        cheap = self._model(settings.cheap_model, "haiku")
        strong = self._model(settings.strong_model, "sonnet")
        return cheap, strong

    def _model(self, configured: str, alias: str) -> str:
        """An alias is spelled out, so that the model that will run is the one that is priced."""
        wanted = configured or alias
        if self._own_name(wanted):
            return self._own_name(wanted)
        if self._route.kind in claude_route.CLOUD_KINDS:
            return _CLOUD_MODELS.get(wanted, wanted)
        return configured or full_name(alias)

    def _own_name(self, alias: str) -> str:
        return self._route.environment.get(f"ANTHROPIC_DEFAULT_{alias.upper()}_MODEL", "")

    def _as_argument(self, model: str) -> str:
        if self._route.kind in claude_route.CLOUD_KINDS:
            for alias, name in _CLOUD_MODELS.items():
                if model == name and not self._own_name(alias):
                    return alias
        return model

    def _is_signed_out(self) -> bool:
        outcome = self._probe("auth", "status")
        status = json_object(outcome.stdout)
        if "loggedIn" in status:
            return not status["loggedIn"]
        return bool(re.search(SIGNED_OUT, outcome.stdout + outcome.stderr))

    def _call(self, request: Request, model: str, watch: Watch, space: Workspace) -> Reply:
        switches = _SWITCHES | {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(request.max_output_tokens)}
        effort = effort_for(model)
        switches["CLAUDE_CODE_EFFORT_LEVEL"] = effort or "unset"
        if not effort:  # the client would let such a model think its whole output limit away
            switches["MAX_THINKING_TOKENS"] = "0"
        schema = json.dumps(request.schema)
        arguments = [
            "-p", "--safe-mode",
            "--tools", "",
            "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence",
            "--setting-sources", "user",
            "--settings", json.dumps({"env": switches}),
            "--model", self._as_argument(model),
            "--max-budget-usd", f"{self._budget_usd(request, model):.6f}",
            *self._system_prompt(request, space),
            "--json-schema", schema,
            "--output-format", "stream-json",
            "--verbose", "--include-partial-messages",
        ]  # fmt: skip
        if effort:
            arguments += ["--effort", effort]
        reply = self._run(model, arguments, request.inert_text, watch, space)
        names = {request.system: "<system prompt>", schema: "<schema>"}
        shown = [names.get(argument, argument) for argument in arguments]
        return replace(reply, invocation=replace(reply.invocation, arguments=shown))

    def _system_prompt(self, request: Request, space: Workspace) -> list[str]:
        if batch_files.needs_cmd(self.pin.executable):
            return ["--system-prompt-file", space.write("system.md", request.system)]
        return ["--system-prompt", request.system]

    def _budget_usd(self, request: Request, model: str) -> float:
        """One full request, at our price or at the client's, whichever is lower.

        The client counts at its own prices, so a higher budget would let it make more requests
        than were reserved.
        """
        day = ledger.today()
        ours = price_of(model, self._prices, day)
        clients = _CLIENTS_PRICE_OF_OTHERS
        if plain_name(model).startswith("claude-"):
            clients = known_price(model, {}, day) or clients
        budget = min(cost_usd(request.most_usage, ours), cost_usd(request.most_usage, clients))
        return max(budget, _LEAST_BUDGET_USD)

    def _progress(self, event: Event) -> str | None:
        kind = text(event, "type")
        if kind == "stream_event":
            inner = label(table(event, "event"), "type")
            if inner != "ping":
                return inner
        elif kind == "system" and event.get("subtype") == "init":
            return "init"
        elif kind == "rate_limit_event":
            if table(event, "rate_limit_info").get("status") != "allowed":
                return kind
        elif kind in ("assistant", "user", "result"):
            return kind
        return None

    def _interpret(self, events: list[Event], outcome: Outcome) -> Reply | None:
        last = {event["type"]: event for event in events}
        if "result" not in last:
            return None
        result = last["result"]
        reply = Reply(
            usage=_usage(result),
            cost_usd=amount(result, "total_cost_usd"),
            model=_answering_model(events),
        )
        answer = _answer(result, last)
        if isinstance(answer, dict):
            return replace(reply, text=json.dumps(answer))
        failure = self._failure(result, last, answered=reply.usage is not None)
        # What a cut stream reports leaves out the output, so its cost is unknown.
        cut = result.get("api_error") in _CUT_STREAMS or not reply.cost_usd
        if failure.fault is Fault.TRANSPORT and cut and not failure.unbilled:
            reply = replace(reply, usage=None, cost_usd=None)
        return replace(reply, failure=failure)

    def _failure(self, result: Event, last: dict[str, Event], *, answered: bool) -> Failure:
        words = text(result, "result") or _errors(result) or text(result, "subtype")
        kind = text(last.get("assistant"), "error")
        if result.get("subtype") in _BAD_ANSWERS:
            return Failure(Fault.INVALID, f"the answer ended with {result['subtype']}")
        if not result.get("is_error"):
            # The model's own prose may speak of logins; a notice comes with no tokens spent.
            if not answered and re.search(SIGNED_OUT, words):
                return self.advice.signed_out(words)
            return Failure(Fault.INVALID, "the answer is prose, not the JSON that was asked for")
        if result.get("stop_reason") == "refusal":
            return Failure(Fault.INVALID, "the answer ended with refusal")
        if "max_output_tokens" in (kind, result.get("api_error")):
            return Failure(Fault.INVALID, "the answer ended with max_output_tokens")
        if kind == "authentication_failed":
            return self.advice.signed_out(words)
        if kind == "model_not_found":
            return Failure(Fault.ACCOUNT, f"`claude` failed: {words}", RETIRED_FIX, unbilled=True)
        if result.get("terminal_reason") == "prompt_too_long":
            return Failure(Fault.INPUT, f"`claude` failed: {words}", unbilled=True)
        implied = {"rate_limit": 429, "billing_error": 402}.get(kind)
        status = implied or count(result, "api_error_status")
        is_unsent = result.get("duration_api_ms") == 0 and not (status or answered)
        if is_unsent and kind in _SET_UP_ERRORS:
            return self.advice.not_set_up(words)
        failure = self.advice.explain(words, status) or self.advice.unexplained(words)
        resets_at = count(table(last.get("rate_limit_event"), "rate_limit_info"), "resetsAt")
        if resets_at and result.get("api_error") == "usage_limit_reached":
            return replace(failure, reset_at=resets_at)
        return failure


def _answering_model(events: list[Event]) -> str | None:
    for event in reversed(events):
        name = label(table(event, "message"), "model")
        if name not in (None, "<synthetic>"):
            return name
    return None


def _answer(result: Event, last: dict[str, Event]) -> object:
    """The client drops a whole answer whose request passed the budget, though it is paid for."""
    if result.get("subtype") == "error_max_budget_usd":
        for block in items(table(last.get("assistant"), "message"), "content"):
            given = table(block, "input")
            is_whole = bool(given) and "__unparsedToolInput" not in given
            if text(block, "name") == "StructuredOutput" and is_whole:
                return given
    if result.get("is_error") or result.get("subtype") in _BAD_ANSWERS:
        return None
    return result.get("structured_output")


def _errors(result: Event) -> str:
    return " ".join(error for error in items(result, "errors") if isinstance(error, str))


def _usage(result: Event) -> Usage | None:
    """`usage` leaves out the last request of a call that ran into a limit; `modelUsage` has it."""

    def total(key: str, key_by_model: str) -> int:
        by_model = sum(count(used, key_by_model) for used in table(result, "modelUsage").values())
        return max(count(table(result, "usage"), key), by_model)

    usage = Usage(
        total("input_tokens", "inputTokens"),
        total("output_tokens", "outputTokens"),
        total("cache_read_input_tokens", "cacheReadInputTokens"),
        total("cache_creation_input_tokens", "cacheCreationInputTokens"),
    )
    if usage == Usage():
        return None
    return usage
