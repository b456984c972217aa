"""`culi evolve`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from culi_learn.cli import file_changes
from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import dollars, print_json, say
from culi_learn.cli.state import editable
from culi_learn.hosts import registry, targets
from culi_learn.system import config
from culi_learn.system.home import Home
from culi_learn.system.text import count

if TYPE_CHECKING:
    from culi_learn.evolve.evolving import Evolved
    from culi_learn.llm.backend import Backend

_DEFAULT_TARGET = registry.default().name


def evolve(
    target: Annotated[str, typer.Option(help=f"The host: {targets.choices()}.")] = _DEFAULT_TARGET,
    apply: Annotated[bool, typer.Option("--apply", help="Write the drafts.")] = False,
    everywhere: Annotated[
        bool, typer.Option("--global", help="Draft from global cards, for your own profile.")
    ] = False,
    limit: Annotated[int, typer.Option(min=0, help="The most new drafts, at a call each.")] = 3,
    redo: Annotated[bool, typer.Option("--redo", help="Ask again for stored drafts.")] = False,
    ignore_caps: Annotated[bool, typer.Option("--ignore-caps", help="Pass today's caps.")] = False,
    backend: Annotated[str | None, typer.Option(help="The backend for this run.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Draft a skill, slash command or subagent from three or more related cards. Previews first.

    Example: culi evolve --target claude --apply
    """
    from culi_learn.evolve import evolving  # pydantic would slow --help

    options = evolving.Options(
        host=targets.parse_host(target, "--target"),
        everywhere=everywhere,
        limit=limit,
        redo=redo,
        ignore_caps=ignore_caps,
        apply=apply,
    )
    home = Home()
    settings = config.load(home, backend=backend)
    with editable(home) as db:
        result = evolving.evolve(home, db, settings, options, on_backend=_announce)

    if as_json:
        print_json(_described(result, applied=apply))
    elif result.drafts:
        file_changes.show([draft.change for draft in result.drafts], applied=apply)
    elif not result.notes and not result.problems:
        say("Nothing to draft yet: that takes three active cards on one subject.")
    for line in result.notes + result.problems:
        say(line, "yellow", stderr=True)
    usage = result.usage
    if usage.calls:
        say(f"{count(usage.calls, 'call')}, {dollars(usage.cost_usd)}.", "dim", stderr=True)
    if result.problems:
        raise typer.Exit(1)


def _announce(backend: "Backend") -> None:
    say(f"Drafting with {backend.strong_model} ({backend.account})…", "dim", stderr=True)


def _described(result: "Evolved", *, applied: bool) -> dict[str, object]:
    drafts = []
    for draft in result.drafts:
        drafts.append(asdict(draft.extension) | file_changes.described(draft.change))
    return {
        "applied": applied,
        "drafts": drafts,
        "usage": asdict(result.usage),
        "notes": result.notes,
        "problems": result.problems,
        "capped": result.capped,
    }
