"""A scan ends with the one step that fits the machine."""

import pytest


@pytest.fixture
def history(world):
    return world.session(folder=world.user_home / ".claude/projects/p").corrected()


@pytest.fixture
def installed(world, model, history):
    assert world.culi("install", "--host", "claude", "--yes").returncode == 0


def advised(world):
    return world.json("scan")["next_step"]["command"]


def test_at_first_it_is_to_install(world, history):
    last_line = world.culi("scan").stdout.splitlines()[-1]
    assert last_line.startswith("Next: culi install")


def test_once_installed_it_is_to_learn_the_history(world, installed):
    assert advised(world) == "culi learn --from-start --ignore-caps"


def test_a_pause_comes_before_learning(world, installed):
    world.culi("pause")
    assert advised(world) == "culi resume"


def test_with_all_learned_it_is_to_see_the_cards(world, installed):
    world.culi("learn", "--from-start", "--ignore-caps")
    world.culi("remember", "Keep replies short.")
    assert advised(world) == "culi cards"


def test_waiting_candidates_are_to_be_reviewed(world, installed, monkeypatch):
    monkeypatch.setenv("CULI_BACKEND", "offline")
    world.culi("learn", "--from-start", "--ignore-caps")
    assert advised(world) == "culi review"
