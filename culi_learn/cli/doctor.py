"""`culi doctor`."""

from dataclasses import asdict

import typer

from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import print_json, say_labelled
from culi_learn.setup.check import Check
from culi_learn.setup.doctor import checks
from culi_learn.system.home import Home


def doctor(as_json: JsonFlag = False) -> None:
    """Check the hooks, the backend, the queue and the database. It makes no paid call.

    Example: culi doctor
    """
    found = checks(Home())
    is_healthy = not any(check.fix for check in found)
    if as_json:
        described = [{**asdict(check), "ok": not check.fix} for check in found]
        print_json({"ok": is_healthy, "checks": described})
    else:
        for check in found:
            _show(check)
    if not is_healthy:
        raise typer.Exit(1)


def _show(check: Check) -> None:
    if check.fix:
        say_labelled(f"✗ {check.name:<13} ", check.detail, "red")
        say_labelled(" " * 16, check.fix)
    else:
        say_labelled(f"✓ {check.name:<13} ", check.detail)
