"""`culi evolve`."""

from dataclasses import asdict
from functools import cache
from typing import Annotated

import typer

from culi_learn.cli import file_changes
from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import dollars, print_json, say
from culi_learn.cli.state import editable
from culi_learn.hosts import targets
from culi_learn.llm.choose import NoBackend, choose
from culi_learn.llm.metered import MeteredModel, Totals
from culi_learn.privacy.checkout import EVERYWHERE, checkout_at
from culi_learn.system import config
from culi_learn.system.home import Home
from culi_learn.system.text import count


def evolve(
    target: Annotated[str, typer.Option(help="The host: claude, codex or gemini.")] = "claude",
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
    from culi_learn.evolve.drafting import Evolution  # pydantic would slow --help

    host = targets.parse_host(target, "--target")
    home, usage = Home(), Totals()
    settings = config.load(home, backend=backend)

    @cache
    def model() -> MeteredModel:
        if not (chosen := choose(settings, automatic=False, home=home)):
            raise NoBackend("Drafting needs a model, but `backend` is `offline`. Choose another.")
        say(f"Drafting with {chosen.strong_model} ({chosen.account})…", "dim", stderr=True)
        return MeteredModel(chosen, db, settings, ignore_caps=ignore_caps, totals=usage)

    with editable(home) as db:
        checkout = EVERYWHERE if everywhere else checkout_at(home, db, ".")
        result = Evolution(db, checkout, host).run(model, limit=limit, redo=redo)
    changes = [change for _, change in result.drafts]
    for change in changes if apply else ():
        change.write()
    if as_json:
        drafts = [asdict(draft) | file_changes.described(change) for draft, change in result.drafts]
        outcome = {"notes": result.notes, "problems": result.problems, "capped": result.capped}
        print_json({"applied": apply, "drafts": drafts, "usage": asdict(usage), **outcome})
    elif changes:
        file_changes.show(changes, applied=apply)
    elif not (result.notes or result.problems):
        say("Nothing to draft yet: that takes three active cards on one subject.")
    for line in result.notes + result.problems:
        say(line, "yellow", stderr=True)
    if usage.calls:
        say(f"{count(usage.calls, 'call')}, {dollars(usage.cost_usd)}.", "dim", stderr=True)
    raise typer.Exit(1 if result.problems else 0)
