"""Copilot CLI, both OpenCodes and pi, each signed in to a loopback mock as a person would be."""

import json
import os
import subprocess
from pathlib import Path

from tests.conftest import Model
from tests.support.mock_anthropic import _Handler

LOGIN = "gho_madeup_heronheron_ogin"  # the mock keeps the last four letters
PROGRAMS = {
    "copilot": ".bin/copilot",
    "opencode1": "opencode-ai/bin/opencode.exe",
    "opencode2": "@opencode/cli/bin/opencode.exe",
    "pi": ".bin/pi",
}


class _GitHub(_Handler):
    """What Copilot CLI asks GitHub before it calls a model."""

    def do_GET(self):
        account = {"login": "ada", "copilot_plan": "individual", "chat_enabled": True}
        pages = {
            "/copilot_internal/user": account | {"endpoints": {"api": self.server.url}},
            "/models": {"data": [_offer("claude-haiku-5.5", 0.33), _offer("claude-sonnet-5.5", 1)]},
        }
        page = pages.get(self.path.partition("?")[0])
        self._send(200 if page else 404, "application/json", [json.dumps(page or {})], {})


def _offer(model, multiplier):
    limits = {"max_prompt_tokens": 128_000, "max_output_tokens": 32_000}
    supports = {"streaming": True, "tool_calls": True, "reasoning_effort": ["low", "medium"]}
    return {
        "id": model,
        "name": model,
        "vendor": "Anthropic",
        "model_picker_enabled": True,
        "billing": {"is_premium": True, "multiplier": multiplier},
        "supported_endpoints": ["/v1/messages"],
        "capabilities": {"family": model, "type": "chat", "limits": limits, "supports": supports},
    }


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content if isinstance(content, str) else json.dumps(content))


def run(*command, input=""):
    done = subprocess.run(command, input=input, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


class Provider(Model):
    """The model's end of the wire. `folder` is the client's profile."""

    def __init__(self, name, world, monkeypatch):
        super().__init__()
        self.name = name
        self.program = name.rstrip("12")
        self.home = world.user_home
        self._monkeypatch = monkeypatch
        folders = {"copilot": ".copilot", "opencode": ".config/opencode", "pi": ".pi/agent"}
        self.folder = self.home / folders[self.program]
        clients = Path(os.environ["CULI_TEST_CLIENTS"])
        for program, target in (
            (self.program, clients / "node_modules" / PROGRAMS[name]),
            ("node", clients / "node" / "bin" / "node"),
        ):
            (world.bin / program).unlink(missing_ok=True)
            (world.bin / program).symlink_to(target.resolve())
        monkeypatch.setenv("CULI_BACKEND", f"{self.program}-cli")
        monkeypatch.setenv("COPILOT_AUTO_UPDATE", "false")
        monkeypatch.setenv("OPENCODE_DISABLE_AUTOUPDATE", "1")
        monkeypatch.setenv("OPENCODE_DISABLE_MODELS_FETCH", "1")

    def sign_in(self):
        if self.name == "copilot":
            self.sign_in_to_github(in_a_file=True)
        elif self.name == "pi":
            self.configure()
            write(self.folder / "auth.json", {"anthropic": {"type": "api_key", "key": LOGIN}})
        elif self.name == "opencode1":
            self.configure()
            login = {"anthropic": {"type": "api", "key": LOGIN}}
            write(self.home / ".local/share/opencode/auth.json", login)
        else:
            self.configure()
            self.import_login("anthropic", {"type": "key", "key": LOGIN})

    def sign_in_to_github(self, in_a_file):
        self.RequestHandlerClass = _GitHub
        self._monkeypatch.setenv("COPILOT_DEBUG_GITHUB_API_URL", self.url)
        write(self.folder / "settings.json", {"storeTokenPlaintext": in_a_file})
        run("copilot", "login", "--with-token", input=LOGIN)

    def import_login(self, provider, value):
        entry = {"id": "cred_1", "integrationID": provider, "label": "Mine", "active": True}
        logins = json.dumps([entry | {"value": value}])
        run("opencode", "auth", "import", "--standalone", input=logins)

    def configure(self, **more):
        """A dear model of Anthropic's is the default, and that provider is at this mock."""
        if self.name == "pi":
            default = {"defaultProvider": "anthropic", "defaultModel": "claude-opus-5-5"}
            write(self.folder / "settings.json", default | more)
            write(self.folder / "models.json", {"providers": {"anthropic": {"baseUrl": self.url}}})
        else:
            provider = {"anthropic": {"options": {"baseURL": f"{self.url}/v1"}}}
            config = {"model": "anthropic/claude-opus-5-5", "provider": provider}
            write(self.folder / "opencode.json", config | more)

    @property
    def keys(self):
        """The end of the credential of each request."""
        headers = [request["headers"] for request in self.requests]
        return [(sent.get("x-api-key") or sent["authorization"])[-4:] for sent in headers]
