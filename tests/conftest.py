import json
import os
import shutil
import time
from contextlib import contextmanager

import psutil
import pytest

from tests.support.mock_anthropic import MockAnthropic
from tests.support.world import World

# Looked up before any test clears the environment.
SYSTEM_TOOLS = {
    name: shutil.which(name) for name in ("git", "sh", "bash", "sleep", "cat", "ls", "env", "node")
}
TEST_SETTINGS = {name: value for name, value in os.environ.items() if name.startswith("CULI_TEST_")}


@pytest.fixture(autouse=True)
def world(tmp_path, monkeypatch):
    """No test sees the real home, environment or agent clients."""
    world = World(tmp_path.resolve())
    for name, path in SYSTEM_TOOLS.items():
        if path:
            (world.bin / name).symlink_to(path)
    for name in [name for name in os.environ if not name.startswith("PYTEST_")]:
        monkeypatch.delenv(name)
    settings = {"HOME": world.user_home, "CULI_HOME": world.home, "PATH": world.bin}
    for name, value in {**settings, "LANG": "C.UTF-8", **TEST_SETTINGS}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(world.project)
    yield world
    for worker in detached_workers(world):
        worker.kill()


def detached_workers(world):
    """The workers that this test's hooks started, known by their working directory."""
    processes = psutil.process_iter(["cwd", "cmdline"])
    return [
        process
        for process in processes
        if process.info["cwd"] == str(world.home)
        and "culi_learn.cli.detached_worker" in (process.info["cmdline"] or ())
    ]


class Model(MockAnthropic):
    def will(self, *entries):
        self.script += [dict(entry) for entry in entries]

    @contextmanager
    def meanwhile(self, action):
        """Do something after the next request has come, and before it is answered."""

        def take_once(record, raw):
            del self.take
            action()
            return self.take(record, raw)

        self.take = take_once
        yield
        assert "take" not in vars(self), "no request came"

    @property
    def sent(self):
        return json.dumps([request["body"] for request in self.requests], ensure_ascii=False)

    def data(self, index=-1):
        """The JSON part of a request's user message."""
        return json.loads(self.requests[index]["body"]["messages"][0]["content"].partition("\n")[2])

    @property
    def models(self):
        return [request["body"]["model"] for request in self.requests]


@pytest.fixture
def model(world, monkeypatch):
    """The Anthropic backend, with the real SDK, against a scripted loopback server."""
    with Model() as mock:
        monkeypatch.setenv("CULI_BACKEND", "anthropic")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", mock.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-key")
        yield mock


@pytest.fixture
def travel(monkeypatch):
    """Move this process's wall clock forward."""

    def forward(*, days=0, minutes=0):
        now = time.time
        monkeypatch.setattr(time, "time", lambda: now() + days * 86_400 + minutes * 60)

    return forward
