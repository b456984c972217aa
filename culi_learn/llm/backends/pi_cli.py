"""`pi --print`, with the provider that the user's own has."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace

from culi_learn.llm.backend import Failure, Reply, Request, Usage
from culi_learn.llm.backends import pi_route, provider_route
from culi_learn.llm.backends.client import Event, effort_for, isolating
from culi_learn.llm.backends.provider_client import (
    OTHER_HOST,
    ProviderClient,
    no_answer,
    script,
    spend,
)
from culi_learn.llm.backends.wire import amount, count, items, label, table, text
from culi_learn.llm.client_route import ClientRoute
from culi_learn.llm.route import Sources
from culi_learn.llm.runner import Outcome
from culi_learn.llm.watch import Watch
from culi_learn.llm.workspace import Workspace

_SETTINGS = {
    "retry": {"enabled": False, "provider": {"maxRetries": 0}},
    "compaction": {"enabled": False},
}
_NOTHING_LOADED = ("--offline", "--no-extensions", "--no-skills", "--no-prompt-templates")
_HTTP_STATUS = r'(?:^|\(|"code": ?)([45]\d\d)\b'


class PiCli(ProviderClient):
    name = "pi-cli"
    sources = Sources(profile_variable="PI_CODING_AGENT_DIR", program="pi")
    package = "@earendil-works/pi-coding-agent"
    sign_in = "Sign in with `/login` in `pi`, then run `culi learn`."
    provider_file = "models.json"
    last_events = ("agent_settled",)
    withheld = ("PI_", *provider_route.WITHHELD)
    kept = ("PI_PACKAGE_DIR",)
    _is_recognised = False

    def _find_route(self, environment: Mapping[str, str], profile: str) -> ClientRoute:
        return pi_route.find(environment, profile, self._configured_model)

    def _unfit(self) -> Failure | None:
        if self._is_recognised or self._version_of_package(self.package):
            return None
        if "--no-context-files" not in self._introduction(*_NOTHING_LOADED, "--help"):
            return self._namesake("the coding agent pi")
        self._is_recognised = True
        return None

    def _call(self, request: Request, model: str, watch: Watch, space: Workspace) -> Reply:
        (space.cwd / ".pi").mkdir(exist_ok=True)
        (space.cwd / ".pi" / "settings.json").write_bytes(json.dumps(_SETTINGS).encode())
        provider, _, name = model.partition("/")
        arguments = [
            "--print", "--mode", "json", "--no-session",
            "--no-tools", "--no-mcp", "--no-context-files", *_NOTHING_LOADED,
            "--approve",  # or the settings in our folder are ignored
            "--extension", space.write("limits.js", script("pi_limits.js")),
            "--system-prompt", space.write("system.md", request.system_with_schema),
            "--append-system-prompt", space.write("empty.md", ""),  # in place of the user's
            "--provider", provider,
            "--model", name,
            "--thinking", effort_for(model) or "off",
        ]  # fmt: skip
        env = isolating(space)
        env["PI_TELEMETRY"] = "0"
        env["CULI_MAX_OUTPUT_TOKENS"] = str(request.max_output_tokens)
        return self._run(model, arguments, request.inert_text, watch, space, env)

    def _progress(self, event: Event) -> str | None:
        kind = text(event, "type")
        if kind == "message_end" and text(table(event, "message"), "role") == "assistant":
            return kind
        if kind in self.last_events:
            return kind
        return None

    def _interpret(self, events: list[Event], outcome: Outcome) -> Reply | None:
        if OTHER_HOST in outcome.stderr:
            return Reply(failure=self._went_elsewhere())
        messages = [table(event, "message") for event in events if event["type"] == "message_end"]
        if not messages:
            return None
        message = messages[0]  # any other only says that our extension stopped the next turn
        reason = label(message, "stopReason") or "no reason"
        if reason in ("error", "aborted"):  # its counts are those of a stream's start
            words = text(message, "errorMessage") or reason
            known = self.advice.explain(words, _http_status_in(words))
            return Reply(failure=known or self.advice.unexplained(words))
        model = label(message, "responseModel") or label(message, "model")
        reply = replace(_spend(table(message, "usage")), model=model)
        if reason != "stop":
            return replace(reply, failure=no_answer(reason))
        blocks = [block for block in items(message, "content") if text(block, "type") == "text"]
        return replace(reply, text="".join(text(block, "text") for block in blocks))


def _http_status_in(words: str) -> int | None:
    named = re.search(_HTTP_STATUS, words)
    if named:
        return int(named[1])
    return None


def _spend(used: Event) -> Reply:
    usage = Usage(
        input_tokens=count(used, "input"),
        output_tokens=count(used, "output"),
        cached_tokens=count(used, "cacheRead"),
        cache_write_tokens=count(used, "cacheWrite"),
    )
    return spend(usage, amount(table(used, "cost"), "total"))
