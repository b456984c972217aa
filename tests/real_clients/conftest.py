import json
import os
import socket
import subprocess
from pathlib import Path

import pexpect
import pytest

from tests.real_clients.agents import Agents
from tests.support.mock_servers import MockCodex, MockGemini
from tests.support.world import BIN


@pytest.fixture(autouse=True)
def clients(world, monkeypatch):
    """Put our own copies of the clients, and our commands, on the scratch PATH."""
    assert [
        name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))
    ] == [], "run these through `make test-hosts`, which cuts off the network"
    installed = Path(os.environ["CULI_TEST_CLIENTS"], "node_modules", ".bin")
    for name in ("claude", "codex", "gemini"):
        (world.bin / name).symlink_to((installed / name).resolve())
    for name in ("culi", "culi-hook"):
        (world.bin / name).symlink_to(BIN / name)
    (world.root / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(world.root / "tmp"))
    monkeypatch.setenv("DISABLE_AUTOUPDATER", "1")
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("METADATA_SERVER_DETECTION", "none")


class ClaudeCode:
    def __init__(self, world):
        self.world = world
        first_run_answers = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [os.environ["ANTHROPIC_API_KEY"][-20:]]},
            "projects": {str(world.project): {"hasTrustDialogAccepted": True}},
        }
        (world.user_home / ".claude.json").write_text(json.dumps(first_run_answers))

    def headless(self, prompt, *arguments):
        """One scripted turn. Returns the client's events."""
        command = ["claude", "-p", "--output-format", "stream-json", "--verbose", *arguments]
        done = subprocess.run(command, input=prompt, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stdout + done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def typed(self, turns, *arguments):
        """A person's session at a terminal: (what they type, a word of the reply) "
        "pairs, then /exit."""
        env = os.environ | {"TERM": "xterm-256color"}
        client = pexpect.spawn("claude", list(arguments), env=env, encoding="utf-8", timeout=90)
        try:
            client.expect("❯")
            for words, reply in [*turns, ("/exit", pexpect.EOF)]:
                client.expect(pexpect.TIMEOUT, timeout=1.5)
                client.send(words)
                client.expect(pexpect.TIMEOUT, timeout=1)  # or Enter is taken as part of a paste
                client.send("\r")
                client.expect(reply)
        finally:
            client.close(force=True)


@pytest.fixture
def claude(world, model, clients):
    return ClaudeCode(world)


@pytest.fixture
def agents(world, model, claude):
    world.repo()
    with MockCodex() as codex, MockGemini() as gemini:
        codex.sign_in(world.user_home / ".codex")
        gemini.sign_in(world.user_home / ".gemini")
        assert len(world.json("install", "--yes")["hosts"]) == 3
        yield Agents(world, claude, {"claude": model, "codex": codex, "gemini": gemini})
