"""`codex exec`, by the route that the user's own takes."""

import json
import re
from collections.abc import Callable, Mapping

from culi_learn.llm.backend import Failure, Fault, Reply, Request, Usage
from culi_learn.llm.backends import codex_route
from culi_learn.llm.backends.client import EFFORT, ClientBackend, Event, effort_for
from culi_learn.llm.backends.client_errors import SIGNED_OUT
from culi_learn.llm.backends.wire import count, label, table, text
from culi_learn.llm.client_route import ClientRoute
from culi_learn.llm.route import Sources
from culi_learn.llm.runner import Outcome
from culi_learn.llm.watch import Watch
from culi_learn.llm.workspace import Workspace

# A version that rejects one of these could act on a transcript, so it is not used.
_UNSAFE_FEATURES = ("hooks", "plugins", "apps", "shell_tool", "unified_exec", "view_image")
_SAFETY_SETTINGS = {
    "approval_policy": "never",
    "web_search": "disabled",
    "agents.enabled": False,
    "project_doc_max_bytes": 0,
}
# These only save tokens or time, and are left out for a version that does not know them.
_NEEDLESS_FEATURES = (
    "memories",
    "goals",
    "sleep_tool",
    "image_generation",
    "shell_snapshot",
    "unbounded_connection_retries",
)
_THRIFT_SETTINGS = {
    "model_reasoning_effort": EFFORT,
    "skills.include_instructions": False,
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "tools.experimental_request_user_input.enabled": False,
    "check_for_update_on_startup": False,
    "analytics.enabled": False,
}
_REJECTED = r"(?i)unknown (?:feature|config)(?: flag|uration| field| key)*:? [`'\"]?([\w.]*\w)"
_PROGRESS = (
    "thread.started",
    "turn.started",
    "item.started",
    "item.completed",
    "turn.completed",
    "turn.failed",
)


class CodexCli(ClientBackend):
    """It prints nothing while the model writes, so only the hard deadline applies."""

    name = "codex-cli"
    sources = Sources(profile_variable="CODEX_HOME", program="codex")
    models = ("gpt-6-luna", "gpt-6.2-sol")
    package = "@openai/codex"
    sign_in = "Sign in with `codex login`, then run `culi learn`."
    last_events = ("turn.completed", "turn.failed")
    _left_out: frozenset[str] = frozenset()

    def worst_case_usd(self, model: str, one_request_usd: Callable[[str], float]) -> float:
        # An allowance for the client's own 11 kB and a longer answer: it has no output limit.
        return 2 * one_request_usd(model)

    def _find_route(self, environment: Mapping[str, str], profile: str) -> ClientRoute:
        return codex_route.find(environment, profile)

    def _is_signed_out(self) -> bool:
        if self._route.sign_in:  # the provider has its own key, or needs none
            return False
        outcome = self._probe("login", "status")
        return bool(outcome.status and re.search(SIGNED_OUT, outcome.stdout + outcome.stderr))

    def _call(self, request: Request, model: str, watch: Watch, space: Workspace) -> Reply:
        while True:
            left_out = self._left_out
            arguments = self._arguments(request, model, space)
            reply = self._run(model, arguments, request.inert_text, watch, space)
            rejected = reply.failure and re.search(_REJECTED, reply.invocation.log)
            if not (rejected and reply.invocation.exit_status):
                return reply
            optional = (*_NEEDLESS_FEATURES, *_THRIFT_SETTINGS)
            meant = {name for name in optional if f"{name}.".startswith(f"{rejected[1]}.")}
            if meant <= left_out:
                cause = f"This `codex` rejects `{rejected[1]}`, which a safe call needs"
                fix = "Update Codex and culi-learn, or choose another backend."
                failure = Failure(Fault.ACCOUNT, cause, fix, unbilled=True)
                return Reply(failure=failure, invocation=reply.invocation)
            self._left_out |= meant  # it stopped at its arguments, so nothing was sent

    def _arguments(self, request: Request, model: str, space: Workspace) -> list[str]:
        limit = f"Answer in under {request.max_output_tokens} tokens, and call no tool."
        instructions = space.write("system.md", f"{request.system}\n\n{limit}")
        settings = {**_SAFETY_SETTINGS, **_THRIFT_SETTINGS, "model_instructions_file": instructions}
        settings |= self._route.options
        if not effort_for(model):
            del settings["model_reasoning_effort"]
        arguments = [
            "exec", "--json", "--ephemeral", "--ignore-user-config", "--ignore-rules",
            "--skip-git-repo-check",
            "-s", "read-only",
            "-m", model,
            "--output-schema", space.write("schema.json", json.dumps(request.schema)),
        ]  # fmt: skip
        for feature in (*_UNSAFE_FEATURES, *_NEEDLESS_FEATURES):
            if feature not in self._left_out:
                arguments += ["--disable", feature]
        for key, value in settings.items():
            if key not in self._left_out:
                arguments += ["-c", f"{key}={_toml(value)}"]
        return [*arguments, "-"]

    def _progress(self, event: Event) -> str | None:
        if event.get("type") in _PROGRESS:
            return text(event, "type")
        return None

    def _interpret(self, events: list[Event], outcome: Outcome) -> Reply | None:
        last = {event["type"]: event for event in events}
        if "turn.failed" in last:
            words = text(table(last["turn.failed"], "error"), "message")
            known = self.advice.explain(words, _http_status_in(words))
            return Reply(failure=known or self.advice.unexplained(words))
        if "turn.completed" not in last:
            return None
        answer = ""
        model = None
        for event in events:
            if event["type"] != "item.completed":
                continue
            item = table(event, "item")
            rerouted = re.match(r"model rerouted: \S+ -> (\S+)", label(item, "message") or "")
            if item.get("type") == "agent_message":
                answer = text(item, "text")
            elif rerouted:
                model = rerouted[1]
        return Reply(answer, usage=_usage(table(last["turn.completed"], "usage")), model=model)


def _http_status_in(words: str) -> int | None:
    named = re.search(r'status"?:? ?([45]\d\d)\b', words)
    if named:
        return int(named[1])
    return None


def _usage(used: Event) -> Usage | None:
    cached = count(used, "cached_input_tokens")
    written = count(used, "cache_write_input_tokens")
    fresh = max(count(used, "input_tokens") - cached - written, 0)
    usage = Usage(fresh, count(used, "output_tokens"), cached, written)
    if usage == Usage():
        return None
    return usage


def _toml(value: object) -> str:
    """On one line. Apart from a table's, TOML's values are written as JSON's."""
    if isinstance(value, dict):
        pairs = [f"{_toml(key)}={_toml(inner)}" for key, inner in value.items()]
        return "{" + ",".join(pairs) + "}"
    return json.dumps(value, ensure_ascii=False, default=str)
