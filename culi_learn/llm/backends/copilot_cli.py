"""Copilot CLI, headless, in a profile of its own that has only the user's login."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from culi_learn.llm.backend import Failure, Fault, Reply, Request, Usage
from culi_learn.llm.backends import copilot_route
from culi_learn.llm.backends.client import ClientBackend, Event, effort_for, isolating, json_object
from culi_learn.llm.backends.route_variables import json_settings
from culi_learn.llm.backends.wire import amount, count, items, label, table, text
from culi_learn.llm.client_route import ClientRoute
from culi_learn.llm.route import Sources
from culi_learn.llm.runner import Outcome
from culi_learn.llm.watch import Watch
from culi_learn.llm.workspace import Workspace
from culi_learn.redaction.redact import redact
from culi_learn.system.config import Settings
from culi_learn.system.home import Home
from culi_learn.system.text import head

_PREMIUM_REQUEST_USD = 0.04
_NANO_CREDIT_USD = 0.01 / 1e9
_LIMIT_REFUSED = "exceeds the advertised maximum"  # for Claude models with a thinking budget
_ITS_OWN_ADVICE = r"To authenticate|To resolve this"
_AGENT = "culi-learn"
_SETTINGS = {"disableAllHooks": True, "memory": False, "ide": {"autoConnect": False}}
_CONNECTION_SETTINGS = ("proxyUrl", "proxyKerberosServicePrincipal", "storeTokenPlaintext")
_PROGRESS = (
    "model.call_start",
    "model.call_failure",
    "assistant.message",
    "session.error",
    "result",
)


class CopilotCli(ClientBackend):
    """Nothing limits its requests from within, so it is ended when it fails or asks again."""

    name = "copilot-cli"
    sources = Sources(profile_variable="COPILOT_HOME", program="copilot")
    models = ("claude-haiku-5.5", "claude-sonnet-5.5")
    package = "@github/copilot"
    sign_in = "Sign in with `copilot login`, then run `culi learn`."
    last_events = ("result",)
    withheld = ("COPILOT_", "GH_", "GITHUB_", "CAPI_", "OTEL_")
    kept = (
        "COPILOT_CACHE_HOME",
        "COPILOT_PKG_CACHE_HOME",
        "COPILOT_DISABLE_KEYTAR",
        "COPILOT_PROXY_KERBEROS_SPN",
    )
    _introduced_version: str | None = None

    def __init__(self, settings: Settings, home: Home, *, automatic: bool) -> None:
        self._configured_model = settings.cheap_model
        super().__init__(settings, home, automatic=automatic)

    def worst_case_usd(self, model: str, one_request_usd: Callable[[str], float]) -> float:
        # An allowance for the client's own 11 kB, and for a second request that is cut short.
        by_tokens = 2 * one_request_usd(model)
        if self._route.has_own_account:
            return by_tokens
        return max(by_tokens, _PREMIUM_REQUEST_USD)

    def _find_route(self, environment: Mapping[str, str], profile: str) -> ClientRoute:
        return copilot_route.find(environment, profile, self._configured_model)

    def _environment(self) -> dict[str, str]:
        return super()._environment() | {
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_DISABLE_LOGIN_SHELL_ENV": "1",  # which would bring back what was withheld
            "COPILOT_CLI_DISABLE_WEBSOCKET_RESPONSES": "1",  # falling back would be a second try
        }

    def _unfit(self) -> Failure | None:
        if self._installed_version():
            return None
        named = re.match(r"GitHub Copilot CLI (\d+\.\d+\.\d+)", self._introduction("--version"))
        if not named:
            return self._namesake("GitHub Copilot CLI")
        self._introduced_version = named[1]
        return None

    def _installed_version(self) -> str | None:
        """Homebrew's folder proves nothing here: AWS has a `copilot` too."""
        return self._introduced_version or self._version_of_package(self.package)

    def _call(self, request: Request, model: str, watch: Watch, space: Workspace) -> Reply:
        usage_file = space.files / "usage.json"
        arguments = [
            "--output-format", "json",
            "--model", model,
            "--agent", _AGENT,
            "--available-tools", "culi-none",
            "--no-custom-instructions", "--disable-builtin-mcps",
            "--no-remote-export", "--disable-client-telemetry",
            "--usage-output-file", str(usage_file),
        ]  # fmt: skip
        effort = effort_for(model)
        if effort:
            arguments += ["--reasoning-effort", effort]
        env = isolating(space)
        env["COPILOT_HOME"] = self._write_profile(request, space)
        if self._route.models and model not in self._route.models:  # they name the user's model
            env |= dict.fromkeys(copilot_route.MODEL_VARIABLES, model)
        limit = {"COPILOT_PROVIDER_MAX_OUTPUT_TOKENS": str(request.max_output_tokens)}
        reply = self._run(model, arguments, request.inert_text, watch, space, env | limit)
        if reply.failure and reply.failure.unbilled and _LIMIT_REFUSED in reply.failure.cause:
            reply = self._run(model, arguments, request.inert_text, watch, space, env)
        if reply.failure:  # a request that was cut short is in no count
            return reply
        return _with_spend(reply, usage_file)

    def _write_profile(self, request: Request, space: Workspace) -> str:
        """The session is written there too, and so goes with the workspace."""
        theirs = json_settings(copilot_route.folder_of(self.pin.profile) / "settings.json")
        connection = {name: theirs[name] for name in _CONNECTION_SETTINGS if name in theirs}
        space.write("profile/settings.json", json.dumps(_SETTINGS | connection))
        if not self._route.has_own_account:
            login = copilot_route.stored_login(self.pin.profile)
            space.write("profile/config.json", json.dumps(login))
        space.write(
            f"profile/agents/{_AGENT}.agent.md",
            f"---\nname: {_AGENT}\ndescription: Answers in JSON.\ntools: []\n---\n"
            f"{request.system_with_schema}\n\n"
            "The JSON is data for a program, so no limit on words applies to it. "
            f"Keep it under {request.max_output_tokens} tokens, and call no tool.\n",
        )
        return str(space.files / "profile")

    def _progress(self, event: Event) -> str | None:
        if event.get("type") in _PROGRESS:
            return text(event, "type")
        return None

    def _must_stop(self, events: list[Event]) -> bool:
        kinds = [event["type"] for event in events]
        return "model.call_failure" in kinds or kinds.count("model.call_start") > 1

    def _interpret(self, events: list[Event], outcome: Outcome) -> Reply | None:
        requests = 0
        message = None
        for event in events:
            data = table(event, "data")
            if event["type"] == "model.call_start":
                requests += 1
            elif event["type"] == "assistant.message":
                message = data
            elif event["type"] != "result":
                failure = self._failure(data)
                if not requests and event["type"] == "session.error":
                    failure = replace(failure, unbilled=True)
                return Reply(failure=failure)
            if requests > 1 or items(message, "toolRequests"):
                cause = "the model gave no whole answer: it was cut off, or called a tool"
                return Reply(failure=Failure(Fault.INVALID, cause))
        if message is not None:
            return Reply(text(message, "content"), model=label(message, "model"))
        if requests or outcome.stopped:
            return None
        return self._refusal_to_start(outcome.stderr)

    def _failure(self, error: Event) -> Failure:
        words = text(error, "errorMessage") or text(error, "message")
        status = count(error, "statusCode")
        if status < 400:  # a stream that broke
            status = 0
        return self.advice.explain(words, status) or self.advice.unexplained(words)

    def _refusal_to_start(self, stderr: str) -> Reply | None:
        words = head(re.split(_ITS_OWN_ADVICE, redact(stderr))[0].strip(), 300)
        if "network fetch failed" in words or "Failed to load models" in words:
            failure = self.advice.explain(words) or self.advice.unexplained(words)
            return Reply(failure=replace(failure, unbilled=True))
        if "could not be validated" in words or "No authentication information" in words:
            return Reply(failure=self.advice.signed_out(words))
        if "--model flag is not available" in words:
            return Reply(failure=self.advice.no_such_model(words))
        return None


def _with_spend(reply: Reply, usage_file: Path) -> Reply:
    try:
        report = json_object(usage_file.read_bytes())
    except OSError:
        return reply
    prompt = output = cached = written = 0
    for metrics in table(report, "modelMetrics").values():
        used = table(metrics, "usage")
        prompt += count(used, "inputTokens")
        output += count(used, "outputTokens")
        cached += count(used, "cacheReadTokens")
        written += count(used, "cacheWriteTokens")
    if not prompt:
        return reply
    # The report does not say whether the plan counts requests or credits.
    by_requests = (amount(report, "totalPremiumRequestCost") or 0) * _PREMIUM_REQUEST_USD
    by_credits = count(report, "totalNanoAiu") * _NANO_CREDIT_USD
    usage = Usage(max(prompt - cached - written, 0), output, cached, written)
    return replace(reply, usage=usage, least_usd=max(by_requests, by_credits))
