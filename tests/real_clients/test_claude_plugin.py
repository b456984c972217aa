import os
import shutil
import subprocess
from pathlib import Path

import pexpect
import pytest

from culi_learn import __version__
from culi_learn.store.check import Check, Strength
from culi_learn.store.database import open_database
from culi_learn.system.home import Home
from scripts import write_manifests
from tests.support.answers import PNPM, answer, lesson
from tests.support.world import wait_until

pytestmark = pytest.mark.hosts
PLUGIN = str(Path(__file__).parents[2])


def claude_plugin(*arguments):
    command = ["claude", "plugin", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def installed(world, claude):
    """From a clone that has been worked in."""
    clone = world.root / "my clone"
    for folder in (".claude-plugin", "hooks"):
        shutil.copytree(Path(PLUGIN, folder), clone / folder)
    (clone / ".venv").mkdir()
    (clone / ".venv" / "pyvenv.cfg").touch()
    claude_plugin("marketplace", "add", clone)
    claude_plugin("install", "culi-learn@culi-learn")


@pytest.mark.parametrize("manifest", write_manifests.manifests(), ids=["market", "clone", "hooks"])
def test_the_manifests_are_valid(manifest):
    assert "Validation passed" in claude_plugin("validate", "--strict", manifest)


def test_installed_from_a_clone_it_gives_the_model_a_card(world, model, claude, installed):
    world.repo()
    world.add(PNPM)
    events = claude.headless("add a date library")
    assert PNPM in model.sent
    assert "cannot run culi-hook" not in str(events)
    assert f"Version: {__version__}" in claude_plugin("list")


def test_installing_copies_the_hooks_and_not_the_clone(world, installed):
    copied = {file.name for file in (world.user_home / ".claude" / "plugins").rglob("*")}
    assert "hooks.json" in copied
    assert "pyvenv.cfg" not in copied


def test_without_its_program_the_agent_works_and_is_told_nothing(world, model, claude, installed):
    (world.bin / "culi-hook").unlink()
    call = {"file_path": str(world.project / "notes.txt"), "content": "x"}
    model.will({"tool_use": {"name": "Write", "input": call}})
    claude.headless("hello", "--allowedTools", "Write")
    assert (world.project / "notes.txt").exists()
    assert "culi-hook" not in model.sent


def test_without_its_program_the_person_sees_how_to_install_it(world, installed):
    (world.bin / "culi-hook").unlink()
    env = os.environ | {"TERM": "xterm-256color"}
    client = pexpect.spawn("claude", env=env, encoding="utf-8", dimensions=(40, 250))
    try:
        client.expect(r"culi-hook.*uv.*tool.*install", timeout=60)
    finally:
        client.close(force=True)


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


def test_the_plugin_alone_stops_a_write(world, model, claude):
    world.repo()
    card = world.add("Never edit the lock file.")
    with open_database(Home()) as db, db.transaction():
        db.checks.set(card, Check(path=["uv.lock"]), Strength.BLOCK)
    for name in ("uv.lock", "notes.txt"):
        call = {"file_path": str(world.project / name), "content": "x"}
        model.will({"tool_use": {"name": "Write", "input": call}})
    claude.headless("hello", "--plugin-dir", PLUGIN, "--allowedTools", "Write")
    assert (world.project / "notes.txt").exists()
    assert not (world.project / "uv.lock").exists()


def test_a_scripted_prompt_is_not_a_persons_lesson(world, model, claude):
    claude.headless("no, we use pnpm here", "--plugin-dir", PLUGIN)
    wait_until(lambda: "run:" in world.log())
    assert "culi-learn request" not in model.sent
