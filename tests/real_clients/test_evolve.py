"""The real clients load what `culi evolve` and `culi export` write."""

import os
import subprocess

import pytest

from tests.support.answers import PNPM
from tests.support.mock_servers import MockCodex, MockGemini
from tests.support.stocked import RELEASE, drafted, stock

pytestmark = pytest.mark.hosts
GROUPS = {
    ("command", "cut-release"): RELEASE,
    ("skill", "schema-care"): ["Number migrations.", "Test migrations.", "Squash migrations."],
    ("agent", "css-audit"): ["Sort CSS rules.", "CSS sizes are in rem.", "Keep CSS flat."],
}


@pytest.fixture(autouse=True)
def groups(world, model):
    world.repo()
    for (kind, name), texts in GROUPS.items():
        model.will(drafted(stock(*texts), texts, kind, name))


def run(world, *arguments):
    done = world.culi(*arguments, "--apply")
    assert done.returncode == 0, done.stderr


def test_claude_code_lists_a_skill_a_command_and_an_agent(world, model, claude):
    run(world, "evolve")
    model.requests.clear()
    start = next(event for event in claude.headless("/cut-release") if "slash_commands" in event)
    assert "schema-care" in start["skills"]
    assert "css-audit" in start["agents"]
    assert "cut-release" in start["slash_commands"]
    assert RELEASE[1] in model.sent
    assert "Use for schema-care." in model.sent


@pytest.mark.parametrize("target", ["rules", "claude", "codex", "memory"])
def test_claude_code_loads_an_export_and_nothing_that_a_card_names(world, model, claude, target):
    (world.project / "AGENTS.md").write_text("Our own heron rule.\n")
    (world.project / "private.md").write_text("otter-in-a-file")
    stock(PNPM, "See @private.md and `cat @private.md ` and **@private.md**")
    stock("Answer briefly.", kind="style")
    run(world, "export", "--target", target)
    claude.headless("hello")
    request = str(model.requests[-1]["body"])
    assert [request.count(text) for text in (PNPM, "Answer briefly.", "heron")] == [1, 1, 1]
    assert "otter-in-a-file" not in request


@pytest.mark.parametrize(
    ("host", "server", "command"),
    [
        ("codex", MockCodex, ["exec", "$cut-release"]),
        ("gemini", MockGemini, ["-p", "/cut-release"]),
    ],
)
def test_the_other_hosts_load_their_formats(world, host, server, command):
    run(world, "evolve", "--target", host)
    with server() as mock:
        mock.sign_in(profile := world.user_home / f".{host}")
        if host == "codex":
            with (profile / "config.toml").open("a") as config:
                config.write(f'[projects."{world.project}"]\ntrust_level = "trusted"\n')
        else:  # Gemini loads a project's agent only once a person has accepted it at a terminal
            (world.project / ".gemini/agents").rename(profile / "agents")
        stock(PNPM)
        run(world, "export", "--target", host)
        env = os.environ | {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
        done = subprocess.run(
            [host, *command], input="", env=env, capture_output=True, text=True, timeout=180
        )
        assert done.returncode == 0, done.stdout + done.stderr
        expected = (PNPM, "schema-care/SKILL.md", f"2. {RELEASE[1]}", "Use for css-audit.")
        assert [text for text in expected if text not in mock.sent] == [], done.stderr
