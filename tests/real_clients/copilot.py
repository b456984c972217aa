"""The real Copilot CLI, offline, against a mock of Anthropic's API."""

import json
import os
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pexpect
import psutil

from tests.support.world import wait_until

ESCAPE = "\x1b"
DOWN = "\x1b[B"
CLEAR_LINE = "\x15"


class CopilotCli:
    def __init__(self, world, mock, cache):
        self.world = world
        self.mock = mock
        self.profile = world.user_home / ".copilot"
        self.profile.mkdir()
        trusted = {"trustedFolders": [str(world.project)]}
        (self.profile / "config.json").write_text(json.dumps(trusted))
        # It takes the PATH for the agent's commands from a login shell.
        (world.user_home / ".bash_profile").write_text(f"PATH='{world.bin}'\n")
        installed = Path(os.environ["CULI_TEST_CLIENTS"], "node_modules", ".bin", "copilot")
        (world.bin / "copilot").symlink_to(installed.resolve())
        self.variables = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_MODEL": "claude-sonnet-4.5",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": mock.url,
            "COPILOT_PROVIDER_API_KEY": "made-up-login",
            "XDG_CACHE_HOME": str(cache),  # where it unpacks itself
            "TERM": "xterm-256color",
        }

    def run(self, prompt, piped=False, status=0):
        """One scripted session. Returns the last request to the model."""
        self.mock.requests.clear()
        command = ["copilot", "--allow-all-tools"]
        if not piped:
            command += ["-p", prompt]
            prompt = ""
        env = os.environ | self.variables
        done = subprocess.run(
            command, input=prompt, env=env, capture_output=True, text=True, timeout=90
        )
        assert done.returncode == status, done.stdout + done.stderr
        return self.last_request

    @property
    def last_request(self):
        if not self.mock.requests:
            return ""
        return json.dumps(self.mock.requests[-1]["body"], ensure_ascii=False)

    @property
    def transcripts(self):
        return sorted(self.profile.glob("session-state/*/events.jsonl"))

    def count(self, text):
        """How often the transcripts have it."""
        return sum(file.read_bytes().count(text.encode()) for file in self.transcripts)

    def will_call(self, tool, /, **arguments):
        self.mock.script.append({"tool_use": {"name": tool, "input": arguments}})

    def will_run(self, line):
        self.will_call("bash", command=line, description="Run it")

    @contextmanager
    def at_terminal(self, *arguments):
        env = os.environ | self.variables
        client = pexpect.spawn(
            "copilot", list(arguments), env=env, encoding="utf-8", timeout=60, dimensions=(50, 160)
        )
        try:
            client.expect("commands")  # in the footer
            yield Terminal(self, client)
        finally:
            with suppress(psutil.NoSuchProcess):
                launcher = psutil.Process(client.pid)
                for process in [*launcher.children(recursive=True), launcher]:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
            client.close(force=True)


class Terminal:
    def __init__(self, copilot, client):
        self.copilot = copilot
        self.client = client

    def press(self, keys, pause=0.5):
        self.client.send(keys)
        self.client.expect(pexpect.TIMEOUT, timeout=pause)

    def enter(self, words):
        self.press(words)  # or Enter is taken as part of a paste
        self.client.send("\r")

    def shows(self, word):
        self.client.expect(word)

    def until(self, condition):
        """The client stalls unless its screen is read meanwhile."""

        def reading():
            self.client.expect(pexpect.TIMEOUT, timeout=0.1)
            return condition()

        wait_until(reading)

    @contextmanager
    def writing(self, text):
        """Afterwards, wait until a transcript has gained this text."""
        before = self.copilot.count(text)
        yield
        self.until(lambda: self.copilot.count(text) > before)

    def say(self, words):
        """One whole turn. Returns the last request to the model."""
        with self.writing('"hookType":"agentStop","success"'):
            self.enter(words)
        return self.copilot.last_request

    def leave(self):
        self.enter("/exit")
        self.client.expect(pexpect.EOF)
