"""Gemini CLI, headless, by the route that the user's own takes."""

import json
import re
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from culi_learn.llm.backend import Failure, Fault, Reply, Request, Usage
from culi_learn.llm.backends import gemini_route
from culi_learn.llm.backends.client import ClientBackend, Event, effort_for
from culi_learn.llm.backends.wire import count, table, text
from culi_learn.llm.client_route import ClientRoute
from culi_learn.llm.models import full_name
from culi_learn.llm.route import Sources
from culi_learn.llm.runner import Outcome
from culi_learn.llm.watch import Watch
from culi_learn.llm.workspace import Workspace
from culi_learn.redaction.redact import redact
from culi_learn.system.files import remove_tree
from culi_learn.system.home import remove
from culi_learn.system.text import one_line, tail

_FALLBACK = "gemini-3.8-flash"  # where the client goes by itself on a 429 or 503
_ATTEMPTS = 2
_LEAST_THINKING_TOKENS = 512  # the lowest budget that every Gemini 2.5 takes
_SETTINGS = {
    "hooksConfig": {"enabled": False},
    "tools": {"core": ["list_directory"]},  # the API may refuse an empty list of tools
    "skills": {"enabled": False},
    "experimental": {"enableAgents": False},
    "ide": {"enabled": False},
    "context": {"fileName": "culi-none.md", "includeDirectoryTree": False},
    "general": {"maxAttempts": _ATTEMPTS},
    "model": {"maxSessionTurns": 1},
    "advanced": {"ignoreLocalEnv": True},
}
_EXIT_SIGNED_OUT = 41
_EXIT_TOOL_CALL = 53
_HTTP_STATUS_OF_EXIT = {status % 256: status for status in (400, 401, 403, 404, 429, 500, 503)}
# The client says only "fetch failed". Node's own trace says whether the request had left, and why.
_TRACE_LINE = r"(?m)^UNDICI \d+: .*\n?"
_TRACED_SENDING = r"(?m)^UNDICI \d+: sending request to POST "
_TRACED_ERROR = r"(?mi)^UNDICI \d+: request to POST \S+generateContent\S* errored - (.*)"


class GeminiCli(ClientBackend):
    """It prints one object at its end, so only the hard deadline applies."""

    name = "gemini-cli"
    sources = Sources(
        key_variable="GOOGLE_CLOUD_PROJECT",
        endpoint_variable="GOOGLE_GEMINI_BASE_URL",
        profile_variable="GEMINI_CLI_HOME",
        program="gemini",
    )
    models = ("gemini-3.5-flash-lite", _FALLBACK)
    package = "@google/gemini-cli"
    sign_in = (
        "Run `gemini` and sign in, then run `culi learn`. A key in the environment is not passed "
        "on: to pay with one, put GEMINI_API_KEY in ~/.gemini/.env."
    )

    def worst_case_usd(self, model: str, one_request_usd: Callable[[str], float]) -> float:
        return _ATTEMPTS * max(one_request_usd(model), one_request_usd(_FALLBACK))

    def _find_route(self, environment: Mapping[str, str], profile: str) -> ClientRoute:
        return gemini_route.find(Path(self._home.path("calls")).resolve(), environment, profile)

    @property
    def _folder(self) -> Path:
        return Path(self.pin.profile or Path.home(), ".gemini")

    def _is_signed_out(self) -> bool:
        """The client has no command for this, and may keep its secret in the OS's keychain."""
        if self._route.has_own_account:
            return False
        with suppress(OSError):
            if b'"selectedType"' in (self._folder / "settings.json").read_bytes():
                return False
        return not any((self._folder / name).exists() for name in ("oauth_creds.json", ".env"))

    def _call(self, request: Request, model: str, watch: Watch, space: Workspace) -> Reply:
        (space.cwd / ".gemini").mkdir(exist_ok=True)
        settings = json.dumps(_settings(request, model))
        (space.cwd / ".gemini" / "settings.json").write_bytes(settings.encode())
        env = {
            "GEMINI_CLI_TRUST_WORKSPACE": "true",  # or our settings are ignored, and hooks fire
            "NO_BROWSER": "true",
            "GEMINI_SYSTEM_MD": space.write("system.md", request.system_with_schema),
            "NODE_DEBUG": "undici",
        }
        for name in ("TMPDIR", "TEMP", "TMP"):  # a failed call writes its prompt there
            env[name] = str(space.files)
        session = str(uuid.uuid4())
        arguments = [
            "-m", model,
            "-o", "json",
            "-e", "none",
            "--allowed-mcp-server-names", "culi-none",
            "--session-id", session,
        ]  # fmt: skip
        try:
            return self._run(model, arguments, request.inert_text, watch, space, env)
        finally:
            self._delete_transcripts(space.cwd, session)

    def _delete_transcripts(self, cwd: Path, session: str) -> None:
        """This call's, and any that a killed worker left. The client always writes one."""
        for file in self._folder.glob(f"tmp/*/chats/session-*-{session[:8]}.json*"):
            remove(file)
        for marker in self._folder.glob("tmp/*/.project_root"):
            with suppress(OSError, ValueError):
                if Path(marker.read_text(encoding="utf-8").strip()) == cwd:
                    remove_tree(marker.with_name("chats"))

    def _log(self, outcome: Outcome, prompt: str) -> str:
        return super()._log(replace(outcome, stderr=_without_trace(outcome.stderr)), prompt)

    def _interpret(self, events: list[Event], outcome: Outcome) -> Reply | None:
        stderr = _without_trace(outcome.stderr)
        printed = _last_object(outcome.stdout)
        result = printed or _last_object(stderr)
        error = result.get("error")
        reply = _spend(result)
        if "response" in printed and error is None:
            return replace(reply, text=text(printed, "response"))
        words = text(error, "message") or text(result, "error") or tail(redact(stderr), 300)
        if outcome.status == _EXIT_SIGNED_OUT:
            return Reply(failure=self.advice.signed_out(words))
        if outcome.status == _EXIT_TOOL_CALL or (error and outcome.status == 0):
            failure = Failure(Fault.INVALID, f"the model gave no answer: {words}")
            return replace(reply, failure=failure)
        if not error:
            return None
        why_unsent = _why_unsent(outcome.stderr)
        if why_unsent:
            failure = self.advice.unexplained(f"{words} ({why_unsent})")
            return Reply(failure=replace(failure, unbilled=True))
        known = self.advice.explain(words, _http_status(error, words, outcome.status))
        return Reply(failure=known or self.advice.unexplained(words))


def _without_trace(stderr: str) -> str:
    return re.sub(_TRACE_LINE, "", stderr)


def _why_unsent(stderr: str) -> str:
    """The connection's error, if none of the client's tries got as far as sending. Else ""."""
    error = re.search(_TRACED_ERROR, stderr)
    if not error or re.search(_TRACED_SENDING, stderr):
        return ""
    return error[1].strip() or "no connection"


def _http_status(error: object, words: str, exit_status: int | None) -> int | None:
    if text(error, "type") == "ModelNotFoundError" or "was not found" in words:
        return 404
    if count(error, "code") >= 400:
        return count(error, "code")
    return _HTTP_STATUS_OF_EXIT.get(exit_status or 0)


def _settings(request: Request, model: str) -> dict[str, Any]:
    overrides = []
    for name in dict.fromkeys((full_name(model), _FALLBACK)):
        config = {"generateContentConfig": _generation(request, name)}
        overrides.append({"match": {"model": name}, "modelConfig": config})
    return {**_SETTINGS, "modelConfigs": {"customOverrides": overrides}}


def _generation(request: Request, model: str) -> dict[str, Any]:
    generation: dict[str, Any] = {"maxOutputTokens": request.max_output_tokens}
    effort = effort_for(model)
    if effort:
        generation["thinkingConfig"] = {"thinkingLevel": effort.upper()}
        generation["responseMimeType"] = "application/json"
        generation["responseJsonSchema"] = request.schema
    else:  # an older model refuses JSON output beside a tool, so only the prompt has the schema
        generation["thinkingConfig"] = {"thinkingBudget": _LEAST_THINKING_TOKENS}
    return generation


def _last_object(output: str) -> Event:
    """The result spans many lines, and warnings may come before it."""
    starts = list(re.finditer(r"^\{", output, re.MULTILINE))
    for start in reversed(starts[-20:]):
        with suppress(ValueError, RecursionError):
            found: Event = json.JSONDecoder().raw_decode(output, start.start())[0]
            if found.keys() & {"response", "error"}:
                return found
    return {}


def _spend(result: Event) -> Reply:
    model = None
    prompt = cached = output = 0
    for name, stats in table(table(result, "stats"), "models").items():
        tokens = table(stats, "tokens")
        if count(tokens, "prompt") or count(tokens, "total"):
            model = one_line(name)  # after a fallback, the last one answered
            prompt += count(tokens, "prompt")
            cached += count(tokens, "cached")
            output += count(tokens, "candidates") + count(tokens, "thoughts")
    if model is None:
        return Reply()
    return Reply(usage=Usage(max(prompt - cached, 0), output, cached), model=model)
