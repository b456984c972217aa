"""The whole loop: a correction in one agent reaches the next session of every agent."""

import json

import pytest

from culi_learn.hosts.codex.install import approval_hash
from tests.real_clients.agents import every_host, fake_programs
from tests.support.answers import PNPM, answer, lesson
from tests.support.world import wait_until

pytestmark = pytest.mark.hosts
NOT_FOUND = {"failure": "command not found", "failed": "pytest", "worked": "uv run pytest"}


def test_a_correction_in_claude_code_reaches_the_next_session_of_all_three(world, model, agents):
    model.will(
        answer(lesson(), match="culi-learn request", repeat=-1),
        {"match": "we use pnpm here", "text": "Understood", "repeat": -1},
        {"text": "Installing with npm", "repeat": -1},
    )
    turns = [("add a date library", "Installing"), ("no, we use pnpm here", "Understood")]
    agents.claude.typed(turns)
    wait_until(lambda: world.cards("active"))
    for host in agents.mocks:
        assert PNPM in agents.run(host, "add a chart library"), host
    world.wait_until_drained()
    (card,) = world.cards()
    assert (card["evidence_count"], card["repeats"]) == (1, 0)
    assert card["deliveries"] >= 3
    assert "Traceback" not in world.log()


@every_host
def test_a_guard_stops_the_command(world, agents, host):
    ran = fake_programs(world, "npm", "pnpm")
    world.culi("guard", world.add(PNPM))
    agents.will_run(host, f"cd . && {world.bin}/npm install")
    agents.will_run(host, f"{world.bin}/pnpm install 'not npm'")
    assert "stops `npm`" in agents.run(host, "add a chart library")
    assert ran.read_text() == "pnpm\n"


@every_host
def test_a_failure_gets_its_fix(world, agents, host):
    world.add("Go through uv.", kind="fix", **NOT_FOUND)
    agents.will_run(host, "pytest -x")
    assert "Go through uv." in agents.run(host, "hello")


@every_host
def test_what_a_script_or_the_agent_remembers_waits_for_approval(world, agents, host):
    world.add(PNPM)
    agents.will_run(host, f"{world.bin}/culi remember 'Use spaces.'")
    agents.run(host, "remember: Be brief.")
    assert {card["text"] for card in world.cards("candidate")} == {"Be brief.", "Use spaces."}


def test_a_subagent_gets_the_cards(world, model, agents):
    world.add(PNPM)
    task = {"description": "Look", "prompt": "count the herons", "subagent_type": "Explore"}
    model.will({"tool_use": {"name": "Agent", "input": task}})
    agents.run("claude", "hello")
    firsts = [json.dumps(r["body"]["messages"]) for r in model.requests if r["body"]]
    assert any(
        PNPM in sent and "count the herons" in sent and "hello" not in sent for sent in firsts
    )


def test_a_card_that_names_a_file_does_not_make_gemini_send_it(world, agents):
    (world.project / "private.txt").write_text("heron-in-a-file")
    world.add("Never open @private.txt at all.")
    sent = agents.run("gemini", "hello")
    assert "private.txt at all" in sent
    assert "heron" not in sent


def test_doctor_and_codex_agree_on_which_hooks_are_approved(world, agents):
    def unapproved():
        (check,) = (c for c in world.json("doctor")["checks"] if c["name"] == "Codex")
        return check["detail"]

    world.add(PNPM)
    assert "7 hooks of ours" in unapproved()
    assert PNPM not in agents.run("codex", "hi", bypass=False)
    file = world.user_home / ".codex" / "hooks.json"
    hook = json.loads(file.read_text())["hooks"]["SessionStart"][0]["hooks"][0]
    with file.with_name("config.toml").open("a") as config:
        config.write(f'[hooks.state."{file}:session_start:0:0"]\n')
        config.write(f'trusted_hash = "{approval_hash("session_start", hook)}"\n')
    assert "6 hooks of ours" in unapproved()
    assert PNPM in agents.run("codex", "hi", bypass=False)
