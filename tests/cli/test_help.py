import re

import pytest
from typer.testing import CliRunner

from culi_learn.cli.app import COMMANDS, app

PYTHON_TYPE = re.compile(r"<(bool|str|int|float|path|list|tuple)\b|<\w+\|", re.IGNORECASE)


def help_of(*command):
    done = CliRunner().invoke(app, [*command, "--help"], prog_name="culi", env={"COLUMNS": "200"})
    assert done.exit_code == 0, done.output
    return re.sub(" +", " ", done.output)


def listed_commands(text):
    return re.findall(r"(?m)^│ ([a-z]+) ", text)


def test_the_everyday_commands_come_first_under_their_own_heading():
    _, _options, first, *_ = re.split("[╭┌]─ ", help_of())  # square on old consoles
    assert first.startswith("Everyday")
    assert listed_commands(first) == ["scan", "install", "cards", "review", "status"]


def test_every_command_is_listed_once():
    assert sorted(listed_commands(help_of())) == sorted(COMMANDS)


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_no_help_shows_a_python_type(command):
    text = help_of(*command.split())
    assert not PYTHON_TYPE.search(text)
    assert "--help Show this message" in text


@pytest.mark.parametrize("command", COMMANDS)
def test_no_usage_line_doubles_its_marks(command):
    usage = re.search("Usage: .*", help_of(command))[0]
    assert not re.search(r"\[\[|[{}]|\.\.\.\]?\.\.\.", usage)


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("learn", "--backend BACKEND "),
        ("learn", "culi learn [OPTIONS] [PATHS...]"),
        ("guard", "--path GLOB "),
        ("gen", "--target claude|codex|gemini"),
        ("patterns", "culi patterns [OPTIONS] [on|off] [PATH]"),
        ("edit", "culi edit [OPTIONS] ID [TEXT]"),
    ],
)
def test_help_still_says_what_takes_a_value(command, shown):
    assert shown in help_of(command)
