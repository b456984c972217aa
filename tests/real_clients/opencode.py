"""The real OpenCode, in either version, against a loopback mock."""

import io
import json
import os
import re
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pexpect

_PROGRAMS = {1: "opencode-ai/bin/opencode.exe", 2: "@opencode/cli/bin/opencode.exe"}
_TITLE_REQUESTS = ("You are a title generator", "You name conversations")
_OFFLINE = {
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
    "npm_config_offline": "true",  # or version 1 waits 70 s for npm when there is a plugin
}
_ESCAPES = re.compile(r"\x1b(?:\[[0-9;?<>=$ ]*[a-zA-Z]|[\]P_].*?(?:\x07|\x1b\\))")


class OpenCode:
    def __init__(self, world, mock, version):
        self.world = world
        self.mock = mock
        self.version = version
        self.program = str(
            Path(os.environ["CULI_TEST_CLIENTS"], "node_modules", _PROGRAMS[version])
        )
        self.profile = world.user_home / ".config" / "opencode"
        self.plugin = self.profile / "plugins" / "culi.js"
        self.shell = {1: "bash", 2: "shell"}[version]
        self.path_key = {1: "filePath", 2: "path"}[version]
        self._flags = {1: [], 2: ["--standalone"]}[version]
        provider = {
            "npm": "@ai-sdk/anthropic",
            "options": {"baseURL": f"{mock.url}/v1", "apiKey": "made-up"},
            "models": {"m1": {"limit": {"context": 200_000, "output": 8000}}},
        }
        settings = {"model": "mock/m1", "share": "disabled", "enabled_providers": ["mock"]}
        settings |= {"provider": {"mock": provider}, "permission": {"bash": {"rm *": "ask"}}}
        self.profile.mkdir(parents=True)
        (self.profile / "opencode.json").write_text(json.dumps(settings))
        mock.will(*({"match": words, "text": "Title", "repeat": -1} for words in _TITLE_REQUESTS))

    def will_call(self, tool, **arguments):
        self.mock.will({"tool_use": {"name": tool, "input": arguments}})

    def will_run(self, line):
        self.will_call(self.shell, command=line)

    def will_read(self, path):
        self.will_call("read", **{self.path_key: path})

    def will_write(self, path):
        self.will_call("write", content="x = 1\n", **{self.path_key: path})

    def will_delegate(self, prompt, agent):
        if self.version == 1:
            self.will_call("task", description="Look", prompt=prompt, subagent_type=agent)
        else:
            self.will_call("subagent", description="Look", prompt=prompt, agent=agent)

    @property
    def requests(self):
        """Each as text, without those for a title."""
        texts = [json.dumps(request["body"], ensure_ascii=False) for request in self.mock.requests]
        return [text for text in texts if not any(words in text for words in _TITLE_REQUESTS)]

    def run(self, *arguments, input="", env=None):
        """One scripted turn. Returns the last request, which holds all of it."""
        self.mock.requests.clear()
        done = self._command("run", *self._flags, *arguments, input=input, env=env)
        assert done.returncode == 0, done.stdout + done.stderr
        return self.requests[-1]

    @contextmanager
    def background_service(self):
        """As people use version 2: the first client starts a service that later ones share."""
        flags = self._flags
        self._flags = []
        try:
            yield
        finally:
            self._flags = flags
            if self.version == 2:
                assert self._command("service", "stop").returncode == 0

    @contextmanager
    def terminal(self, *arguments, env=None):
        """A person's session, which they leave with /exit."""
        env = os.environ | _OFFLINE | {"TERM": "xterm-256color"} | (env or {})
        client = pexpect.spawn(
            self.program,
            [*self._flags, *arguments],
            env=env,
            encoding="utf-8",
            codec_errors="replace",
            dimensions=(50, 160),
            timeout=60,
        )
        try:
            terminal = Terminal(client)
            terminal.wait_for("m1")
            yield terminal
            terminal.type("/exit")
            client.expect(pexpect.EOF)
        finally:
            client.close(force=True)

    def _command(self, *arguments, input="", env=None):
        return subprocess.run(
            [self.program, *arguments],
            input=input,
            env=os.environ | _OFFLINE | (env or {}),
            capture_output=True,
            text=True,
            timeout=90,
        )


class Terminal:
    def __init__(self, client):
        self._client = client
        self._client.logfile_read = self._drawn = io.StringIO()

    def type(self, words, reply=""):
        self._pause(1)
        self._drawn.truncate(0)
        self._drawn.seek(0)
        self._client.send(words)
        self._pause(0.7)  # or Enter is taken as part of a paste
        self._client.send("\r")
        self.wait_for(reply)

    def clear_input(self):
        self._pause(0.5)
        self._client.send("\x15")

    def wait_for(self, words):
        """Only what has changed is drawn, so spaces are no part of the comparison."""
        self.wait_until(lambda: words.replace(" ", "") in self.text())

    def wait_until(self, condition):
        """The client stalls unless its output is read."""
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, self.text()[-2000:]
            self._pause(0.1)

    def text(self):
        return "".join(_ESCAPES.sub("", self._drawn.getvalue()).split())

    def _pause(self, seconds):
        self._client.expect([pexpect.TIMEOUT, pexpect.EOF], timeout=seconds)
