"""`culi doctor`."""

from dataclasses import asdict

import typer

from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import print_json, say_labelled
from culi_learn.setup.doctor import checks
from culi_learn.system.home import Home


def doctor(as_json: JsonFlag = False) -> None:
    """Check the hooks, the backend, the queue and the database. It makes no paid call.

    Example: culi doctor
    """
    found = checks(Home())
    healthy = not any(check.fix for check in found)
    if as_json:
        print_json({"ok": healthy, "checks": [{**asdict(c), "ok": not c.fix} for c in found]})
    for check in () if as_json else found:
        mark, style = ("✗", "red") if check.fix else ("✓", "")
        say_labelled(f"{mark} {check.name:<13} ", check.detail, style)
        say_labelled(" " * 16, check.fix)
    raise typer.Exit(0 if healthy else 1)
