import subprocess
from pathlib import Path

import pytest

from tests.support.answers import PNPM, answer, lesson
from tests.support.world import wait_until

pytestmark = pytest.mark.hosts
PLUGIN = str(Path(__file__).parents[2])


def test_the_plugin_is_valid():
    command = ["claude", "plugin", "validate", "--strict", PLUGIN]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stdout + done.stderr


def test_ending_a_session_makes_a_card_with_no_further_command(world, model, claude):
    world.repo()
    model.will(
        answer(lesson(), match="culi-learn request", repeat=-1),
        {"match": "we use pnpm here", "text": "Understood", "repeat": -1},
        {"text": "Installing with npm", "repeat": -1},
    )
    turns = [("add a date library", "Installing"), ("no, we use pnpm here", "Understood")]
    claude.typed(turns, "--plugin-dir", PLUGIN)
    (card,) = wait_until(world.cards)
    assert (card["text"], card["status"], card["project"]) == (PNPM, "active", "shop")


def test_a_scripted_prompt_is_not_a_persons_lesson(world, model, claude):
    claude.headless("no, we use pnpm here", "--plugin-dir", PLUGIN)
    wait_until(lambda: "run:" in world.log())
    assert "culi-learn request" not in model.sent
