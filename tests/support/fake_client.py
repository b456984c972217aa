"""A program that stands in for `claude`, `codex` or `gemini`, and prints what they would.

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


class FakeClient:
    def __init__(self, world, name):
        self.name, self.folder = name, world.root / f"fake-{name}"
        self.folder.mkdir()
        self.program = world.bin / name
        run = f"import runpy; runpy.run_path({__file__!r})['main']({name!r}, {str(self.folder)!r})"
        self.program.write_text(f"#!{sys.executable} -S\n{run}\n")
        self.program.chmod(0o755)
        self._gemini_login = world.user_home / ".gemini" / "oauth_creds.json"
        if name == "gemini":  # which has no command that says whether it is signed in
            self._gemini_login.parent.mkdir(exist_ok=True)
            self._gemini_login.touch()

    def will(self, *entries):
        _save(self.folder / "script", [*_load(self.folder / "script"), *entries])

    def forget(self):
        _save(self.folder / "script", [])

    def sign_out(self):
        (self.folder / "signed-out").touch()
        if self.name == "gemini":
            self._gemini_login.unlink()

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
    return argv[argv.index("--model" if "--model" in argv else "-m") + 1]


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


def main(name, folder):
    folder = Path(folder)
    if sys.argv[2:] == ["status"]:
        signed_in = not (folder / "signed-out").exists()
        words = "Logged in" if signed_in else "Not logged in"
        print(json.dumps({"loggedIn": signed_in}) if name == "claude" else words)
        sys.exit(not signed_in)
    given = [Path(argument) for argument in sys.argv if argument.endswith("schema.json")]
    request = {
        "argv": sys.argv[1:],
        "env": dict(os.environ),
        "cwd": os.getcwd(),
        "listing": os.listdir(),
        "files": [file.read_text() for file in (*given, *Path().glob(".gemini/*"))],
        "stdin": sys.stdin.read(),
        "pid": os.getpid(),
        "group": os.getpgrp(),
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
