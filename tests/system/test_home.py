import importlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

import culi_learn
from culi_learn.system.home import Home, usual_root
from culi_learn.system.markers import PROBE_EVENT
from tests.support.systems import with_posix_paths

PLATFORMS = {"linux": ("unix", "Unix"), "darwin": ("macos", "MacOS")}


@pytest.fixture(autouse=True)
def no_named_home(world, monkeypatch):
    monkeypatch.delenv("CULI_HOME")


@pytest.mark.parametrize(
    ("platform", "variables"),
    [
        ("linux", {}),
        ("linux", {"HOME": "/users/ann lee/"}),
        ("linux", {"HOME": "/"}),
        ("linux", {"XDG_DATA_HOME": ""}),
        ("linux", {"XDG_DATA_HOME": "/data/"}),
        ("darwin", {}),
    ],
)
@with_posix_paths
def test_the_hooks_home_is_the_one_that_platformdirs_names(monkeypatch, platform, variables):
    module, name = PLATFORMS[platform]
    folders = getattr(importlib.import_module(f"platformdirs.{module}"), name)
    for variable, value in variables.items():
        monkeypatch.setenv(variable, value)
    monkeypatch.setattr(sys, "platform", platform)
    assert usual_root() == folders("culi-learn", appauthor=False).user_data_dir


@pytest.mark.parametrize(
    ("platform", "variables"),
    [
        ("win32", {}),
        ("freebsd14", {}),
        ("darwin", {"XDG_DATA_HOME": "/data"}),
        ("linux", {"XDG_DATA_HOME": "data"}),
        ("linux", {"XDG_DATA_HOME": "/data "}),
        ("linux", {"HOME": ""}),
        ("linux", {"ANDROID_DATA": "/data"}),
    ],
)
@with_posix_paths
def test_an_unusual_machine_is_left_to_platformdirs(monkeypatch, platform, variables):
    for variable, value in variables.items():
        monkeypatch.setenv(variable, value)
    monkeypatch.setattr(sys, "platform", platform)
    assert usual_root() is None


@pytest.mark.parametrize("data_home", ["", "data"])
def test_hooks_and_commands_share_the_default_home(world, monkeypatch, data_home):
    monkeypatch.setenv("XDG_DATA_HOME", data_home)
    done = world.hook({"hook_event_name": PROBE_EVENT}, "--host", "claude", "--plugin")
    assert json.loads(done.stdout) == {"home": Home().root}


def test_the_plugins_hook_imports_neither_platformdirs_nor_pathlib(world, monkeypatch):
    # Without `site`, which imports what other packages' .pth files name.
    monkeypatch.setenv("PYTHONPATH", str(Path(culi_learn.__file__).parents[1]))
    program = "import sys; from culi_learn.hook.main import main; main(); print(*sys.modules)"
    payload = {"hook_event_name": "SessionStart", "session_id": "s1", "cwd": str(world.project)}
    command = [sys.executable, "-S", "-c", program, "--host", "claude", "--plugin"]
    loaded = subprocess.check_output(command, input=json.dumps(payload), text=True).split()
    assert "culi_learn.hook.delivery" in loaded
    assert "platformdirs" not in loaded
    assert "pathlib" not in loaded


def test_only_this_folder_asks_which_system_it_is_on():
    package = Path(culi_learn.__file__).parent
    asking = [file for file in package.rglob("*.py") if b"sys.platform" in file.read_bytes()]
    assert {file.parent.name for file in asking} == {"system"}
