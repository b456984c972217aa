"""Gemini CLI, headless, on the user's own login."""

import json
import re
import shutil
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from culi_learn.base.text import one_line
from culi_learn.llm.backend import Failure, Fault, Reply, Request, Usage
from culi_learn.llm.backends.client import EFFORT, ClientBackend, Event
from culi_learn.llm.backends.client_errors import Advice
from culi_learn.llm.backends.wire import count, table, text
from culi_learn.llm.prices import full_name
from culi_learn.llm.route import Sources
from culi_learn.llm.runner import Outcome
from culi_learn.llm.watch import Watch
from culi_learn.llm.workspace import Workspace

_FALLBACK = "gemini-3.8-flash"  # where the client goes by itself on a 429 or 503
_ATTEMPTS = 2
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
    account = "the Google subscription or login that `gemini` is signed in to"
    # A Code Assist licence is billed to a Cloud project, so that is pinned as a key would be.
    sources = Sources("GOOGLE_CLOUD_PROJECT", "GOOGLE_GEMINI_BASE_URL", "GEMINI_CLI_HOME", "gemini")
    models = ("gemini-3.5-flash-lite", _FALLBACK)
    package = "@google/gemini-cli"
    advice = Advice(
        "gemini",
        "Run `gemini` and sign in, then run `culi learn`. A key in the environment is not passed "
        "on: to pay with one, put GEMINI_API_KEY in ~/.gemini/.env.",
    )

    def worst_case_usd(self, model: str, one_request_usd: Callable[[str], float]) -> float:
        return _ATTEMPTS * max(one_request_usd(model), one_request_usd(_FALLBACK))

    @property
    def _folder(self) -> Path:
        return Path(self.pin.profile or Path.home(), ".gemini")

    def _is_signed_out(self) -> bool:
        """The client has no command for this, and may keep its secret in the OS's keychain."""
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
            return self._run(arguments, request.inert_text, watch, space, env)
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
        words = text(error, "message") or text(result, "error") or outcome.stderr[-300:]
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
    generation = {
        "responseMimeType": "application/json",
        "responseJsonSchema": request.schema,
        "maxOutputTokens": request.max_output_tokens,
        "thinkingConfig": {"thinkingLevel": EFFORT.upper()},
    }
    overrides = [
        {"match": {"model": name}, "modelConfig": {"generateContentConfig": generation}}
        for name in dict.fromkeys((full_name(model), _FALLBACK))
    ]
    return {**_SETTINGS, "modelConfigs": {"customOverrides": overrides}}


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
