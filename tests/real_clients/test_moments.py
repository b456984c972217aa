"""A card comes when the agent acts, and a guard stops a write, in each real client."""

import json

import pytest

from culi_learn.store.check import Check, Strength
from culi_learn.store.database import open_database
from culi_learn.store.triggers import PlacedBy, Triggers
from culi_learn.system.home import Home
from tests.real_clients.agents import every_host
from tests.support.crowd import placed

pytestmark = pytest.mark.hosts
MIGRATIONS = "Give every migration a way back."
COMMITS = "Put the ticket's number first in a commit message."
GENERATED = "Never edit files under generated/."
PATCH = "*** Begin Patch\n*** Add File: generated/api.py\n+x = 1\n*** End Patch\n"


@pytest.fixture(autouse=True)
def crowd(world, agents):
    """So many cards that only those for every moment come at the start."""
    texts = [
        f"Keep widget {number} apart from gadget {number} at all times." for number in range(200)
    ]
    world.add(*texts, triggers=Triggers(always=True), placed_by=PlacedBy.MODEL)


def guard_generated(world):
    card = placed(world, GENERATED, words=("codegen",))
    with open_database(Home()) as db, db.transaction():
        db.checks.set(card, Check(path=["generated/**"]), Strength.BLOCK)
    assert world.culi("install", "--yes").returncode == 0


def seen_by_step(agents, host, text):
    """Whether the model had the text, at the start and after each tool call."""
    agents.run(host, "hello")
    requests = agents.conversation(host)
    assert "Keep widget" in requests[0]
    return [text in request for request in requests]


@every_host
def test_a_card_comes_at_a_file_edit(world, agents, host):
    placed(world, MIGRATIONS, paths=("migrations/*.sql",))
    agents.will_write(host, "notes.txt")
    agents.will_write(host, "migrations/001.sql")
    assert seen_by_step(agents, host, MIGRATIONS) == [False, False, True]
    assert (world.project / "migrations/001.sql").exists()


@every_host
def test_a_card_comes_before_a_commit(world, agents, host):
    placed(world, COMMITS, commands=("git commit",))
    agents.will_run(host, "ls")
    agents.will_run(host, "git status")
    assert seen_by_step(agents, host, COMMITS) == [False, False, True]


@every_host
def test_a_file_guard_stops_a_write(world, agents, host):
    guard_generated(world)
    agents.will_write(host, "src/api.py")
    agents.will_write(host, "generated/api.py")
    assert seen_by_step(agents, host, GENERATED) == [False, False, True]
    assert (world.project / "src/api.py").exists()
    assert not (world.project / "generated/api.py").exists()


def test_a_file_guard_stops_a_patch_however_codex_applies_it(world, agents):
    guard_generated(world)
    agents.will_call("codex", "apply_patch", PATCH)
    agents.will_run("codex", f"apply_patch <<'EOF'\n{PATCH}EOF\n")
    agents.will_run("codex", f"echo > ran; apply_patch <<'EOF'\n{PATCH}EOF\n")
    agents.run("codex", "hello")
    assert agents.conversation("codex")[-1].count(GENERATED) >= 3
    assert not (world.project / "generated").exists()
    assert not (world.project / "ran").exists()


def test_a_guard_holds_when_codex_runs_a_command_outside_the_project(world, agents):
    world.culi("guard", placed(world, "Never list folders."), "--pattern", "ls", "--yes")
    call = json.dumps({"cmd": "ls > listed", "workdir": str(world.root)})
    agents.will_call("codex", "exec", f"text(await tools.exec_command({call}))")
    assert "stops `ls`" in agents.run("codex", "hello")
    assert not (world.root / "listed").exists()


def test_a_claude_code_subagent_gets_a_card_at_its_tool_call(world, agents):
    placed(world, COMMITS, commands=("git commit",))
    task = {"description": "Look", "prompt": "count the herons", "run_in_background": False}
    agents.will_call("claude", "Agent", task | {"subagent_type": "general-purpose"})
    agents.will_run("claude", "git status")
    agents.run("claude", "greetings")
    requests = agents.conversation("claude")
    subagents = [request for request in requests if "greetings" not in request]
    assert [COMMITS in request for request in subagents] == [False, True]
    assert COMMITS not in requests[-1]
