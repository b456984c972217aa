"""`culi preview`."""

import os
from typing import Annotated

import typer

from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import print_json, print_table, say
from culi_learn.cli.state import snapshot_with_teams
from culi_learn.hosts import registry, targets
from culi_learn.reports.new_session import NewSession, new_session
from culi_learn.store.check import Strength
from culi_learn.system import config
from culi_learn.system.home import Home
from culi_learn.system.text import count

_EFFECTS = {
    Strength.BLOCK: "is denied",
    Strength.ONCE: "is denied once",
    Strength.TELL: "runs, and the agent is told",
}


def preview(
    prompt: Annotated[
        list[str] | None, typer.Argument(metavar="[PROMPT]", help="What you would type first.")
    ] = None,
    command: Annotated[
        list[str] | None, typer.Option(help="A command that the agent runs; may be repeated.")
    ] = None,
    path: Annotated[
        list[str] | None, typer.Option(help="A file that it edits; may be repeated.")
    ] = None,
    host: Annotated[str, typer.Option(help="Whose instruction files count.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Show the cards that a new session here would get, and why. Nothing is changed.

    Example: culi preview "commit this" --command "git status" --path src/app.py
    """
    home = Home()
    budget = config.load(home).budget_tokens
    agent = registry.default()
    if host:
        agent = targets.parse_host(host, "--host")
    with snapshot_with_teams(home) as db:
        found = new_session(
            db,
            os.getcwd(),
            agent.name,
            budget,
            prompt=" ".join(prompt or ()),
            commands=command or [],
            paths=path or [],
        )
    if as_json:
        print_json(found)
    else:
        _show(found, agent.title)


def _show(found: NewSession, agent: str) -> None:
    if found["cards"]:
        rows = [(card["moment"], card["id"], card["text"], card["why"]) for card in found["cards"]]
        print_table(("at", "id", "card", "why"), rows)
        budget = f"A start may take {found['budget_tokens']:,} (`budget_tokens`)."
        say(f"That is about {count(found['tokens'], 'token')}. {budget}")
    else:
        say("No card would come.")
    for fired in found["checks"]:
        effect = _EFFECTS[fired["strength"]]
        say(f"The call {effect}: {fired['id']} has a check on {fired['why']}.", "yellow")
    if found["in_files"]:
        say(f"{agent} reads {count(found['in_files'], 'card')} from its instruction files.")
    if found["waiting"]:
        say(f"Waiting for other moments: {count(found['waiting'], 'card')} (`culi why ID`).")
