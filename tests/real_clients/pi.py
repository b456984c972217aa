"""The real pi, against the mock of Anthropic's API."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pexpect

from culi_learn.hosts import registry
from culi_learn.system.markers import REQUEST_OPENER
from tests.support.world import wait_until

MODEL = "heron-1"
QUIET = {"PI_OFFLINE": "1", "PI_TELEMETRY": "0", "TERM": "xterm-256color"}
ENTER = "\r"
ESCAPE = "\x1b"


class Pi:
    def __init__(self, mock):
        self.mock = mock
        self.host = registry.get("pi")
        self.profile = Path(self.host.config_folder)
        clients = Path(os.environ["CULI_TEST_CLIENTS"])
        self.program = [str(clients / "node/bin/node"), str(clients / "node_modules/.bin/pi")]
        provider = {"baseUrl": mock.url, "api": "anthropic-messages", "apiKey": "made-up"}
        providers = {"mock": provider | {"models": [{"id": MODEL}]}}
        self.write("models.json", json.dumps({"providers": providers}))
        self.configure()

    def write(self, name, text):
        file = self.profile / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")

    def configure(self, **settings):
        settings |= {"defaultProvider": "mock", "defaultModel": MODEL}
        self.write("settings.json", json.dumps(settings))

    def will_call(self, tool, usage=None, **arguments):
        self.will({"tool_use": {"name": tool, "input": arguments}, "usage": usage or {}})

    def will(self, *entries):
        """Our worker calls the same mock, under another model's name."""
        self.mock.will(*({"match": MODEL} | entry for entry in entries))

    def run(self, *arguments, input=""):
        """One scripted session. Returns what it printed."""
        self.mock.requests.clear()
        done = subprocess.run(
            [*self.program, *arguments],
            input=input,
            env=os.environ | QUIET,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert (done.returncode, done.stderr) == (0, ""), done.stdout + done.stderr
        return done.stdout

    @contextmanager
    def at_terminal(self, *arguments):
        self.mock.requests.clear()
        program, *words = [*self.program, *arguments]
        client = pexpect.spawn(
            program, words, env=os.environ | QUIET, encoding="utf-8", dimensions=(50, 200)
        )
        client.timeout = 60
        try:
            terminal = Terminal(client)
            yield terminal
            terminal.enter("/quit", pexpect.EOF)
        finally:
            client.close(force=True)

    @property
    def conversation(self):
        """The messages of each request of the last session, without those of our own worker."""
        bodies = [request["body"] for request in self.mock.requests]
        texts = [json.dumps(body["messages"]) for body in bodies if body.get("model") == MODEL]
        return [text for text in texts if REQUEST_OPENER not in text]

    @property
    def sessions(self):
        return sorted(self.profile.glob("sessions/*/*.jsonl"))


class Terminal:
    def __init__(self, client):
        self.client = client
        self.shows("culi.js")  # in the list of what it has loaded

    def shows(self, words):
        self.client.expect(words)

    def press(self, keys):
        self.client.expect(pexpect.TIMEOUT, timeout=0.4)  # or it is taken as part of the last
        self.client.send(keys)

    def enter(self, words, reply=None):
        self.press(words)
        self.press(ENTER)
        if reply:
            self.shows(reply)

    def wait_until(self, condition):
        """It stands still once its output is not read."""
        wait_until(lambda: self.client.expect(pexpect.TIMEOUT, timeout=0.05) or condition())
