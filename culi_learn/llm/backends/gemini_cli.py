"""Gemini CLI, headless, by the route that the user's own takes."""

import json
import re
import shutil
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
_EXIT_SIGNED_OUT, _EXIT_TOOL_CALL = 41, 53
_HTTP_STATUS_OF_EXIT = {status % 256: status for status in (400, 401, 403, 404, 429, 500, 503)}


class GeminiCli(ClientBackend):
    """It prints one object at its end, so only the hard deadline applies."""

    name = "gemini-cli"
    sources = Sources("GOOGLE_CLOUD_PROJECT", "GOOGLE_GEMINI_BASE_URL", "GEMINI_CLI_HOME", "gemini")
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
        (space.cwd / ".gemini").mkdir()
        (space.cwd / ".gemini" / "settings.json").write_text(json.dumps(_settings(request, model)))
        env = {
            "GEMINI_CLI_TRUST_WORKSPACE": "true",  # or our settings are ignored, and hooks fire
            "NO_BROWSER": "true",
            "GEMINI_SYSTEM_MD": space.write("system.md", request.system_with_schema),
            # A failed call writes its prompt to the temporary folder.
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(space.files)),
        }
        session = str(uuid.uuid4())
        arguments = [
            *("-m", model, "-o", "json", "-e", "none"),
            *("--allowed-mcp-server-names", "culi-none", "--session-id", session),
        ]
        try:
            return self._run(model, arguments, request.inert_text, watch, space, env)
        finally:
            self._delete_transcripts(space.cwd, session)

    def _delete_transcripts(self, cwd: Path, session: str) -> None:
        """This call's, and any that a killed worker left. The client always writes one."""
        for file in self._folder.glob(f"tmp/*/chats/session-*-{session[:8]}.json*"):
            file.unlink(missing_ok=True)
        for marker in self._folder.glob("tmp/*/.project_root"):
            with suppress(OSError, ValueError):
                if Path(marker.read_text(encoding="utf-8").strip()) == cwd:
                    shutil.rmtree(marker.with_name("chats"))

    def _interpret(self, events: list[Event], outcome: Outcome) -> Reply | None:
        printed = _last_object(outcome.stdout)
        result, status = printed or _last_object(outcome.stderr), outcome.status
        error, reply = result.get("error"), _spend(result)
        words = text(error, "message") or text(result, "error")
        words = words or tail(redact(outcome.stderr), 300)
        if "response" in printed and error is None:
            return replace(reply, text=text(printed, "response"))
        if status == _EXIT_SIGNED_OUT:
            return Reply(failure=self.advice.signed_out(words))
        if status == _EXIT_TOOL_CALL or (error and status == 0):
            failure = Failure(Fault.INVALID, f"the model gave no answer: {words}")
            return replace(reply, failure=failure)
        if not error:
            return None
        code = count(error, "code")
        http = code if code >= 400 else _HTTP_STATUS_OF_EXIT.get(status or 0)
        if text(error, "type") == "ModelNotFoundError" or "was not found" in words:
            http = 404
        return Reply(failure=self.advice.explain(words, http) or self.advice.unexplained(words))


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
    for start in reversed([*re.finditer(r"^\{", output, re.MULTILINE)][-20:]):
        with suppress(ValueError, RecursionError):
            found: Event = json.JSONDecoder().raw_decode(output, start.start())[0]
            if found.keys() & {"response", "error"}:
                return found
    return {}


def _spend(result: Event) -> Reply:
    models = table(table(result, "stats"), "models")
    tokens = {name: table(stats, "tokens") for name, stats in models.items()}
    used = {name: t for name, t in tokens.items() if count(t, "prompt") or count(t, "total")}
    if not used:
        return Reply()

    def total(*keys: str) -> int:
        return sum(count(each, key) for each in used.values() for key in keys)

    cached = total("cached")
    usage = Usage(max(total("prompt") - cached, 0), total("candidates", "thoughts"), cached)
    return Reply(usage=usage, model=one_line([*used][-1]))
