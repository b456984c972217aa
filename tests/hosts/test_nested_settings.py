import json

import pytest

from culi_learn.hosts import registry
from culi_learn.hosts.nested_settings import NestedSettings, On
from culi_learn.system.home import Home

OURS = {"type": "command", "command": "/old/culi-hook"}
THEIRS = {"type": "command", "command": "lint"}


class TwoMatchers(NestedSettings):
    hooks = (On("Before", "Edit"), On("Before", "Read"))
    guard_hooks = (On("Before", "Bash"),)
    timeout = 1


@pytest.fixture
def file(world):
    return world.root / "settings.json"


def install(file, guards=False):
    settings = TwoMatchers(registry.default(), str(file))
    settings.install(Home(), guards=guards)
    settings.save()
    return settings


def matchers(file):
    return [group.get("matcher") for group in json.loads(file.read_text())["hooks"]["Before"]]


def test_an_event_gets_a_group_for_each_matcher(file):
    assert not install(file).is_guarding
    assert matchers(file) == ["Edit", "Read"]
    assert install(file, guards=True).is_guarding
    assert matchers(file) == ["Edit", "Read", "Bash"]
    install(file)
    assert matchers(file) == ["Edit", "Read"]


def test_an_entry_of_ours_stays_where_it_stands_and_its_doubles_go(file):
    groups = [
        {"matcher": "Read", "hooks": [THEIRS, OURS]},
        {"matcher": "Read", "hooks": [OURS]},
        {"matcher": "Grep", "hooks": [OURS, THEIRS]},
    ]
    file.write_text(json.dumps({"hooks": {"Before": groups}}))
    entries = install(file).entries("Before")
    assert matchers(file) == ["Read", "Grep", "Edit"]
    assert [entry.position for entry in entries] == [(0, 1), (2, 0)]
    assert "/old/" not in file.read_text()


def test_an_entry_on_every_tool_stands_for_all_matchers(file):
    groups = [{"matcher": "Edit", "hooks": [OURS]}, {"matcher": "*", "hooks": [OURS]}]
    file.write_text(json.dumps({"hooks": {"Before": groups}}))
    assert not install(file).missing_events(guards=True)
    assert matchers(file) == ["*"]
