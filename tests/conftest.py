import json
import os
import time
from contextlib import contextmanager

import pytest
from hypothesis.internal.conjecture import providers

from tests.support import systems
from tests.support.mock_anthropic import MockAnthropic
from tests.support.world import World

TEST_SETTINGS = {name: value for name, value in os.environ.items() if name.startswith("CULI_TEST_")}


def pytest_addoption(parser):
    parser.addoption("--part", default="0/1", help="I/N runs every Nth test, from number I on")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    first, step = map(int, config.getoption("--part").split("/"))
    items[:] = items[first::step]


@pytest.fixture(autouse=True, scope="session")
def seeds_alone_choose_examples():
    """Hypothesis also draws on the constants in whichever modules earlier tests have loaded."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(providers, "_get_local_constants", lambda: providers._local_constants)
        yield


@pytest.fixture(autouse=True)
def world(tmp_path, tmp_path_factory, monkeypatch):
    """No test sees the real home, environment or agent clients."""
    world = World(tmp_path.resolve())
    temporary = tmp_path_factory.mktemp("temporary")
    settings = {"HOME": world.user_home, "CULI_HOME": world.home, "LANG": "C.UTF-8"}
    if systems.IS_WINDOWS:
        settings |= windows_settings(world, temporary)
    else:
        settings |= posix_settings(world, temporary)
    systems.skip_at_missing_calls(monkeypatch)
    for name in [name for name in os.environ if not name.startswith("PYTEST_")]:
        monkeypatch.delenv(name)
    for name, value in (settings | TEST_SETTINGS).items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(world.project)
    yield world
    for worker in world.detached_workers():
        worker.kill()


def posix_settings(world, temporary):
    for name, path in systems.TOOLS.items():
        if path:
            (world.bin / name).symlink_to(path)
    return {"PATH": world.bin, "TMPDIR": temporary}


def windows_settings(world, temporary):
    """A program there needs the libraries beside it, so its own folder goes on the PATH."""
    folders = [world.bin, os.path.join(os.environ["SYSTEMROOT"], "System32")]
    folders += map(os.path.dirname, filter(None, [systems.TOOLS["git"], systems.PWSH]))
    return systems.WINDOWS_VARIABLES | {
        "PATH": os.pathsep.join(map(str, folders)),
        "USERPROFILE": world.user_home,
        "APPDATA": world.user_home / "AppData" / "Roaming",
        "LOCALAPPDATA": world.user_home / "AppData" / "Local",
        "TEMP": temporary,
        "TMP": temporary,
    }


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
