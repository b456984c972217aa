"""Write docs/commands.md from the commands themselves."""

import inspect
from itertools import groupby
from pathlib import Path

import typer

from culi_learn.cli.app import app, headings

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
INTRODUCTION = """\
# Commands

Written by `scripts/write_commands.py` from the commands' own help.

Every command but `review` works without a terminal. With `--json`, a command prints one JSON value
on stdout and the rest on stderr. The exit status is 0 when done (also when capped, locked or
paused), 1 when the work could not be done, and 2 for bad usage or config.
`culi --install-completion` sets up shell completion.
"""


def section(name: str) -> str:
    command = typer.main.get_command(app).get_command(None, name)
    about, _, example = inspect.cleandoc(command.help).rpartition("Example: ")
    lines = [f"### `culi {name}`\n", about.strip() + "\n", f"    {example}\n"]
    for option in command.params:
        if not option.hidden and option.opts != ["--json"]:
            is_flag = option.opts[0].startswith("-")
            spelling = (
                ", ".join(option.opts) if is_flag else (option.metavar or option.name).upper()
            )
            lines.append(f"- `{spelling}`: {option.help}")
    return "\n".join(lines).rstrip() + "\n"


def content() -> str:
    parts = [INTRODUCTION]
    heading_of = headings()
    for heading, names in groupby(heading_of, key=heading_of.get):
        parts += [f"## {heading}\n", *map(section, names)]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(content(), encoding="utf-8")
