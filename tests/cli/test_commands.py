import json
import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from culi_learn import __version__
from culi_learn.cli.app import COMMANDS, app
from scripts import write_commands
from tests.support.answers import PNPM, answer, lesson

SUMMARY_KEYS = set(
    "backend jobs mined clean created reinforced confirmed retired style_obs style patterns usage "
    "notes capped backend_down locked".split()
)


def test_learn_cards_and_status(world, model):
    model.will(answer(lesson()))
    summary = world.json("learn", world.session().corrected().path)
    assert summary.keys() >= SUMMARY_KEYS
    assert (summary["mined"], summary["created"]) == (1, 1)
    assert PNPM in world.culi("cards").stdout
    status = world.culi("status").stdout
    assert "1 of 100 calls" in status
    assert "Anthropic API account" in status


def test_no_backend_lists_the_options_and_keeps_the_queue(world):
    done = world.culi("learn", world.session().corrected().path, "--json")
    assert done.returncode == 1
    assert "offline" in done.stderr
    assert "ANTHROPIC_API_KEY" in done.stderr
    assert json.loads(done.stdout)["backend"] is None
    assert world.jobs()


def test_a_dry_run_shows_the_redacted_text_and_changes_nothing(world, model):
    session = world.session().corrected("no, use API_TOKEN=hunter2-xyz")
    shown = world.culi("learn", session.path, "--dry-run").stdout
    assert "API_TOKEN=[REDACTED]" in shown
    assert "1 call, about $0.000" in shown
    assert not world.home.exists()
    assert not model.requests


@pytest.mark.parametrize(
    ("config", "arguments", "named"),
    [
        ("dayly_usd = 1", [], "daily_usd"),
        ("daily_usd = -1", [], "daily_usd"),
        ("daily_usd = nan", [], "daily_usd"),
        ("daily_calls = 1.5", [], "daily_calls"),
        ("review_first = 'no'", [], "review_first"),
        ("backend = offline", [], "line 1"),
        ('[pinned]\nexecutable = "C:\\Users\\jo\\claude.exe"', [], "backslashes in single"),
        ("[prices.m]\ninput = 1", [], "output"),
        ("", ["--backend", "gpt"], "--backend"),
        ("", ["/no/such/folder"], os.path.join("no", "such", "folder")),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(world, config, arguments, named):
    world.configure(config)
    done = world.culi("learn", *arguments)
    assert done.returncode == 2
    assert named in done.stderr
    assert "Traceback" not in done.stderr


def test_config_as_windows_saves_it(world):
    world.configure('\ufeffBackend = "Offline"\r\nDAILY_USD = 2\r\n')
    status = world.json("status")
    assert (status["backend"], status["caps"]["usd"]) == ("offline", 2)


def test_an_idle_run_imports_no_sdk(world, model):
    program = "import sys, culi_learn; culi_learn.learn(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True
    ).stdout.split()
    assert "culi_learn.worker" in loaded
    assert not {"anthropic", "openai", "pydantic"} & set(loaded)


def test_every_help_has_an_example_and_the_manual_is_current(world):
    for arguments in ([], *([name] for name in COMMANDS)):
        assert "Example: culi" in CliRunner().invoke(app, [*arguments, "--help"]).output, arguments
    assert write_commands.PAGE.read_text(encoding="utf-8") == write_commands.content()


def test_version_and_shell_completion(world):
    assert world.culi("--version").stdout == f"culi-learn {__version__}\n"
    for typed, offered in (("culi re", "remember"), ("culi learn --fr", "--from-start")):
        words = {"COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
        assert (
            offered in world.culi(env={"_CULI_COMPLETE": "complete_bash", **words}).stdout.split()
        )
