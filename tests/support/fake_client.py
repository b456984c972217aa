"""A program that stands in for an agent's client, and prints what that would.

Each model call takes the first script entry that fits. As for the mock servers: match, repeat,
json, text, model, usage, status, message, delay, cache_writes.
And for what only a process can do:
  stdout, stderr, exit   print this in place of the usual, and exit so
  before, after          Python to run before or after the reply
"""

import json
import os
import subprocess  # noqa: F401 (for the entries' own code)
import sys
import time
from pathlib import Path

INTRODUCTIONS = {
    "copilot": "GitHub Copilot CLI 1.0.102.",
    "opencode": "1.19.5",
    "pi": "pi - AI coding assistant\n  --no-context-files",
}
# For the clients that have no command which says whether they are signed in.
LOGINS = {
    "gemini": (".gemini/oauth_creds.json", {}),
    "copilot": (
        ".copilot/config.json",
        {"lastLoggedInUser": {"host": "https://github.com", "login": "ada"}},
    ),
    "opencode": (".local/share/opencode/auth.json", {"anthropic": {"type": "api", "key": "k"}}),
    "pi": (".pi/agent/auth.json", {"anthropic": {"type": "api_key", "key": "k"}}),
}


class FakeClient:
    def __init__(self, world, name):
        from tests.support.systems import write_program  # the client itself runs without pytest

        self.name, self.folder = name, world.root / f"fake-{name}"
        self.folder.mkdir()
        run = f"import runpy; runpy.run_path({__file__!r})['main']({name!r}, {str(self.folder)!r})"
        self.program = write_program(world.bin, name, run)
        self.login = None
        if name in LOGINS:
            file, content = LOGINS[name]
            self.login = world.user_home / file
            self.login.parent.mkdir(parents=True, exist_ok=True)
            self.login.write_text(json.dumps(content))
        self.introduce_as(INTRODUCTIONS.get(name, ""))

    def introduce_as(self, words):
        _save(self.folder / "introduction", words)

    @property
    def imported_logins(self):
        return _load(self.folder / "imported")

    def will(self, *entries):
        _save(self.folder / "script", [*_load(self.folder / "script"), *entries])

    def forget(self):
        _save(self.folder / "script", [])

    def sign_out(self):
        (self.folder / "signed-out").touch()
        if self.login:
            self.login.unlink()

    @property
    def requests(self):
        """{argv, env, cwd, listing, files, stdin, pid, group, terminal} for each model call."""
        return _load(self.folder / "requests")

    @property
    def sent(self):
        return json.dumps(self.requests)

    @property
    def models(self):
        return [_model(request["argv"]) for request in self.requests]


def _load(file):
    return json.loads(file.read_text()) if file.exists() else []


def _save(file, value):
    draft = file.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps(value))
    draft.replace(file)


def _model(argv):
    if "--provider" in argv:
        return f"{_option(argv, '--provider')}/{_option(argv, '--model')}"
    return _option(argv, "--model" if "--model" in argv else "-m").partition("#")[0]


def _option(argv, name):
    return argv[argv.index(name) + 1]


def emit(*events):
    for event in events:
        print(json.dumps(event), flush=True)


def claude(entry, text, input_tokens, output_tokens):
    emit({"type": "system", "subtype": "init", "claude_code_version": "2.1.358"})
    result = {"type": "result", "subtype": "success", "is_error": False, "result": text}
    if status := entry.get("status"):
        kind = {401: "authentication_failed", 404: "model_not_found", 429: "rate_limit"}.get(status)
        emit({"type": "assistant", "message": {"model": "<synthetic>"}, "error": kind})
        emit(result | {"is_error": True, "api_error_status": status, "total_cost_usd": 0})
        return 1
    if "text" not in entry:
        result["structured_output"] = json.loads(text)
    result["usage"] = {"input_tokens": input_tokens, "output_tokens": output_tokens}
    result["usage"]["cache_creation_input_tokens"] = entry.get("cache_writes", 0)
    emit({"type": "assistant", "message": {"model": entry["model"]}}, result)
    return 0


def codex(entry, text, input_tokens, output_tokens):
    emit({"type": "thread.started"}, {"type": "turn.started"}, {"type": "error", "message": "x"})
    if status := entry.get("status"):
        emit({"type": "turn.failed", "error": {"message": f"unexpected status {status}: {text}"}})
        return 1
    if entry["model"] != (asked := _model(sys.argv)):
        moved = f"model rerouted: {asked} -> {entry['model']}"
        emit({"type": "item.completed", "item": {"type": "error", "message": moved}})
    usage = {"input_tokens": input_tokens, "output_tokens": output_tokens}
    usage["cache_write_input_tokens"] = entry.get("cache_writes", 0)
    usage["input_tokens"] += usage["cache_write_input_tokens"]
    emit({"type": "item.completed", "item": {"type": "agent_message", "text": text}})
    emit({"type": "turn.completed", "usage": usage})
    return 0


def gemini(entry, text, input_tokens, output_tokens):
    print("Warning: this terminal has few colours.", file=sys.stderr)
    if status := entry.get("status"):
        error = {"message": text, "code": 1 if status == 404 else status}
        print(json.dumps({"error": error}, indent=2), file=sys.stderr)
        return error["code"] % 256
    models = {_model(sys.argv): {"tokens": {"prompt": 0, "total": 0}}}
    models[entry["model"]] = {"tokens": {"prompt": input_tokens, "candidates": output_tokens}}
    print(json.dumps({"response": text, "stats": {"models": models}}, indent=2), flush=True)
    return 0


def copilot(entry, text, input_tokens, output_tokens):
    emit({"type": "model.call_start", "data": {}})
    if status := entry.get("status"):
        emit({"type": "model.call_failure", "data": {"statusCode": status, "errorMessage": text}})
        return 1
    written = entry.get("cache_writes", 0)
    usage = {"inputTokens": input_tokens + written, "outputTokens": output_tokens}
    report = {"modelMetrics": {entry["model"]: {"usage": usage | {"cacheWriteTokens": written}}}}
    _save(Path(_option(sys.argv, "--usage-output-file")), report | entry.get("billing", {}))
    emit({"type": "assistant.message", "data": {"model": entry["model"], "content": text}})
    emit({"type": "result", "exitCode": 0})
    return 0


def opencode(entry, text, input_tokens, output_tokens):
    if status := entry.get("status"):
        error = {"name": "APIError", "data": {"message": text, "statusCode": status}}
        emit({"type": "error", "error": error})
        return 1
    tokens = {"input": input_tokens, "output": output_tokens}
    tokens["cache"] = {"write": entry.get("cache_writes", 0)}
    finish = {"reason": "stop", "tokens": tokens, "cost": entry.get("cost", 0)}
    emit({"type": "text", "part": {"text": text}}, {"type": "step_finish", "part": finish})
    return 0


def pi(entry, text, input_tokens, output_tokens):
    message = {"role": "assistant", "responseModel": entry["model"]}
    if status := entry.get("status"):
        message |= {"stopReason": "error", "errorMessage": f"{status} {text}"}
    else:
        usage = {"input": input_tokens, "output": output_tokens}
        usage["cacheWrite"] = entry.get("cache_writes", 0)
        usage["cost"] = {"total": entry.get("cost", 0)}
        content = [{"type": "text", "text": text}]
        message |= {"stopReason": "stop", "content": content, "usage": usage}
    emit({"type": "message_end", "message": message}, {"type": "agent_settled"})
    return 0


def _files_given(name):
    endings = ("schema.json", "system.md") if name == "pi" else "schema.json"
    files = [Path(argument) for argument in sys.argv if argument.endswith(endings)]
    if name == "copilot":
        profile = Path(os.environ["COPILOT_HOME"])
        files += [*profile.glob("*.json"), *profile.glob("agents/*")]
    if name == "opencode":
        files.append(Path(os.environ["OPENCODE_CONFIG_DIR"], "opencode.json"))
    return [*files, *Path().glob(".gemini/*")]


def main(name, folder):
    folder = Path(folder)
    if sys.argv[-1] in ("--version", "--help"):
        print(_load(folder / "introduction"))
        return
    if sys.argv[1:3] == ["auth", "import"]:
        _save(folder / "imported", json.load(sys.stdin))
        return
    if sys.argv[2:] == ["status"]:
        signed_in = not (folder / "signed-out").exists()
        words = "Logged in" if signed_in else "Not logged in"
        print(json.dumps({"loggedIn": signed_in}) if name == "claude" else words)
        sys.exit(not signed_in)
    request = {
        "argv": sys.argv[1:],
        "env": dict(os.environ),
        "cwd": os.getcwd(),
        "listing": os.listdir(),
        "files": [file.read_text(encoding="utf-8") for file in _files_given(name)],
        "stdin": sys.stdin.read(),
        "pid": os.getpid(),
        "group": getattr(os, "getpgrp", os.getpid)(),
        "terminal": any(map(os.isatty, range(3))),
    }
    _save(folder / "requests", [*_load(folder / "requests"), request])
    script = _load(folder / "script")
    fitting = (e for e in script if e.get("repeat", 1) and e.get("match", "") in request["stdin"])
    entry = next(fitting, {})
    entry["repeat"] = entry.get("repeat", 1) - 1
    _save(folder / "script", script)
    exec(entry.get("before", ""), globals() | {"request": request})
    time.sleep(entry.get("delay", 0))
    status = 0
    if "stdout" in entry or "stderr" in entry:
        print(entry.get("stdout", ""), end="", flush=True)
        print(entry.get("stderr", ""), end="", file=sys.stderr)
    else:
        value = json.dumps(entry.get("json", {"lessons": [], "style": []}))
        text = entry.get("message", "Failed") if "status" in entry else entry.get("text", value)
        usage = entry.get("usage", {"input_tokens": 1000, "output_tokens": 100})
        status = globals()[name]({"model": _model(sys.argv), **entry}, text, **usage)
    exec(entry.get("after", ""), globals())
    sys.exit(entry.get("exit", status))
