"""Printing. Stored text is always printed as text: never as markup, never with control codes."""

import json
import sys
import textwrap
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from culi_learn.system.errors import CuliError, UsageError
from culi_learn.system.terminal import is_terminal
from culi_learn.system.text import one_line

if TYPE_CHECKING:
    from rich.console import Console

_WIDTH_IN_A_PIPE = 160
_LEAST_TEXT_WIDTH = 30


@cache
def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console  # slow, and --json does without it

    stream = sys.stdout
    if stderr:
        stream = sys.stderr
    width = None
    is_old_console = None  # for rich to find out
    if not is_terminal(stream):
        width = _WIDTH_IN_A_PIPE
        is_old_console = False  # as which it would take any pipe on Windows
    return Console(
        stderr=stderr,
        markup=False,
        highlight=False,
        emoji=False,
        width=width,
        legacy_windows=is_old_console,
    )


def say(text: str = "", style: str = "", *, stderr: bool = False) -> None:
    lines = [_plain(line) for line in text.split("\n")]
    out = console(stderr=stderr)  # a terminal gets whole words, a pipe whole lines
    out.print("\n".join(lines), style=style, soft_wrap=not out.is_terminal)


def _plain(line: str) -> str:
    """The line with its indent, and without control codes."""
    indent = line.removesuffix(line.lstrip(" "))
    if line.isprintable():
        return indent + line.strip(" ")
    return indent + one_line(line)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def say_fields(fields: dict[str, str], *, stderr: bool = False) -> None:
    width = max(map(len, fields)) + 1
    for label, text in fields.items():
        say_labelled(f"{label:<{width}} ", text, stderr=stderr)


def say_labelled(label: str, text: str, style: str = "", *, stderr: bool = False) -> None:
    out = console(stderr=stderr)
    if out.is_terminal:
        room = max(_LEAST_TEXT_WIDTH, out.width - len(label))
    else:
        room = len(text) + 1  # a pipe gets whole lines
    for line in textwrap.wrap(one_line(text), room, break_long_words=False, break_on_hyphens=False):
        say(label + line, style, stderr=stderr)
        label = " " * len(label)


def answer(value: object, text: str, as_json: bool) -> None:
    """A command's result, as JSON or in words."""
    if as_json:
        print_json(value)
    else:
        say(text)


def print_table(
    headings: Iterable[str],
    rows: Iterable[Iterable[object]],
    title: str = "",
    *,
    stderr: bool = False,
) -> None:
    """A heading that starts with ">" marks a column of numbers."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, header_style="dim", pad_edge=False, show_edge=False)
    for heading in headings:
        if heading.startswith(">"):
            table.add_column(heading.lstrip(">"), justify="right", overflow="fold")
        else:
            table.add_column(heading, justify="left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    if title:
        say("\n" + title, "bold cyan", stderr=stderr)
    console(stderr=stderr).print(table)


def _cell(value: object) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    return one_line(str(value))


def dollars(amount: float) -> str:
    if amount >= 0.1 or amount == 0:
        return f"${amount:.2f}"
    return f"${amount:.4f}"


def compact(number: int) -> str:
    for size, suffix in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if number >= size:
            return f"{number / size:.1f}{suffix}"
    return str(number)


def interactive() -> bool:
    return is_terminal(sys.stdin) and is_terminal(sys.stderr)


def confirm(question: str, yes: bool, *, default: bool = True) -> None:
    import typer

    if yes:
        return
    if not interactive():
        raise UsageError("Nothing was changed. With no terminal to ask in, add --yes to agree.")
    if not typer.confirm(question, default, err=True):
        raise CuliError("Nothing was changed.")


def fail(message: str, *, as_json: bool) -> None:
    say(f"culi: {message}", "red", stderr=True)
    if as_json:
        print_json({"error": message})
