"""The `culi` command."""

import importlib
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from culi_learn import __version__
from culi_learn.cli.help_page import PlainHelp, drop_types

# These come first in --help, under a heading of their own.
EVERYDAY = ("scan", "install", "cards", "review", "status")
# command -> (module, heading in --help). The function has the command's name, or that plus "_".
COMMANDS = {
    "scan": ("scan", "Learn"),
    "learn": ("learn", "Learn"),
    "gen": ("gen", "Learn"),
    "patterns": ("patterns", "Learn"),
    "evolve": ("evolve", "Learn"),
    "cards": ("cards", "See and steer"),
    "why": ("why", "See and steer"),
    "preview": ("preview", "See and steer"),
    "review": ("review", "See and steer"),
    "tidy": ("tidy", "See and steer"),
    "remember": ("steer", "See and steer"),
    "approve": ("steer", "See and steer"),
    "reject": ("steer", "See and steer"),
    "edit": ("steer", "See and steer"),
    "forget": ("steer", "See and steer"),
    "guard": ("guard", "See and steer"),
    "audit": ("audit", "See and steer"),
    "projects": ("projects", "See and steer"),
    "report": ("report", "See and steer"),
    "share": ("team", "Share"),
    "sync": ("team", "Share"),
    "export": ("export", "Share"),
    "import": ("import_", "Share"),
    "backup": ("backup", "Share"),
    "restore": ("backup", "Share"),
    "mcp": ("mcp", "Share"),
    "install": ("install", "Set-up and health"),
    "uninstall": ("install", "Set-up and health"),
    "status": ("status", "Set-up and health"),
    "doctor": ("doctor", "Set-up and health"),
    "retry": ("status", "Set-up and health"),
    "pause": ("privacy", "Set-up and health"),
    "resume": ("privacy", "Set-up and health"),
    "ignore": ("privacy", "Set-up and health"),
}


def headings() -> dict[str, str]:
    """Each command's heading, in the order of --help."""
    found = dict.fromkeys(EVERYDAY, "Everyday")
    for name, (_, heading) in COMMANDS.items():
        found.setdefault(name, heading)
    return found


class _OnDemand(TyperGroup):
    """Imports a command only when it is used, so that none pays for the others' imports."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(headings())

    def format_help(self, ctx: Any, formatter: Any) -> None:
        drop_types(self.get_params(ctx))
        super().format_help(ctx, formatter)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        module_name, _ = COMMANDS[cmd_name]
        module = importlib.import_module(f"culi_learn.cli.{module_name}")
        function = getattr(module, f"{cmd_name}_", None) or getattr(module, cmd_name)
        single = typer.Typer(add_completion=False)
        single.command(cmd_name, cls=PlainHelp, rich_help_panel=headings()[cmd_name])(function)
        return typer.main.get_command(single)


app = typer.Typer(cls=_OnDemand, no_args_is_help=True, pretty_exceptions_enable=False)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"culi-learn {__version__}")
        raise typer.Exit


@app.callback()
def culi(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    """Correct your coding agent once, and it stays corrected.

    Example: culi status
    """
