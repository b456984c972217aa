"""`culi tidy`."""

from dataclasses import asdict
from typing import Annotated

import typer

from culi_learn.cards import settling, steering
from culi_learn.cards.view import describe
from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import answer, dollars, print_json, say
from culi_learn.cli.proposals import described, show_proposal
from culi_learn.cli.state import refuse_agents, steerable
from culi_learn.hosts.registry import in_agents_shell
from culi_learn.llm.choose import NoBackend, choose
from culi_learn.llm.ledger import CapReached
from culi_learn.llm.metered import CallFailed, MeteredModel, Withdrawn
from culi_learn.llm.outage import BackendDown
from culi_learn.run import Run
from culi_learn.store.database import Database
from culi_learn.store.proposals import FoundBy, Proposal
from culi_learn.system import config
from culi_learn.system.errors import UsageError
from culi_learn.system.home import Home
from culi_learn.system.text import count
from culi_learn.upkeep.tidy import step


def tidy(
    apply: Annotated[bool, typer.Option("--apply", help="Settle what was found.")] = False,
    undo: Annotated[
        str | None, typer.Option(metavar="ID", help="Take back what tidying did to a card.")
    ] = None,
    ignore_caps: Annotated[bool, typer.Option("--ignore-caps", help="Pass today's caps.")] = False,
    backend: Annotated[str | None, typer.Option(help="The backend for this run.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Find duplicate and contradictory cards, and those whose files are gone. Previews first.

    Example: culi tidy --apply
    """
    home = Home()
    if undo is not None:
        if apply:
            raise UsageError("Give either --apply or --undo.")
        _undo(home, undo, as_json)
        return

    settings = config.load(home, backend=backend)
    with steerable(home) as db:
        run = Run(home, db, settings, ignore_caps=ignore_caps)
        step.search(run)
        _ask_a_model(run)
        proposals = settling.waiting(db)
        settled: set[Proposal] = set()
        if apply:
            proposals, settled = _settle_all(run)
        if as_json:
            _print_json(run, proposals, settled, applied=apply)
        else:
            _show(db, proposals, settled, applied=apply)

    for note in run.summary.notes:
        say(note, "yellow", stderr=True)
    usage = run.summary.usage
    if usage.calls:
        say(f"{count(usage.calls, 'call')}, {dollars(usage.cost_usd)}.", "dim", stderr=True)


def _undo(home: Home, given: str, as_json: bool) -> None:
    refuse_agents("bring a card back")
    with steerable(home) as db:
        card = settling.undo(db, steering.find(db, given))
        answer(describe(db, card), f"{card.id} is as it was: {card.text}", as_json)


def _ask_a_model(run: Run) -> None:
    """Without one, what code has found still stands."""
    try:
        backend = choose(run.settings, automatic=False, home=run.home)
        if backend is None:
            run.summary.note("With no model, only cards that share their words were compared.")
            return
        usage = run.summary.usage
        model = MeteredModel(
            backend, run.db, run.settings, ignore_caps=run.ignore_caps, totals=usage
        )
        step.ask(run, model)
    except Withdrawn:
        run.summary.note("Not every card was shown to a model. Run this again.")
    except (NoBackend, BackendDown, CapReached, CallFailed) as error:
        run.summary.note(f"Not every card was shown to a model: {error}")


def _settle_all(run: Run) -> tuple[list[Proposal], set[Proposal]]:
    """Returns all that were settled or still wait, and the settled ones."""
    db = run.db
    is_an_agent = in_agents_shell()
    settled: set[Proposal] = set()
    while True:  # a merge can leave the kept card with a further twin
        settled_before = len(settled)
        with db.transaction():
            for proposal in settling.waiting(db):
                if proposal.found_by == FoundBy.GUESS:
                    continue
                if is_an_agent and settling.lifts_a_guard(db, proposal):
                    run.summary.note("An agent cannot lift a guard. Run this in your own terminal.")
                elif settling.settle(db, proposal):
                    settled.add(proposal)
        if len(settled) == settled_before:
            break
        step.search(run)
    in_order = sorted(settled, key=lambda proposal: proposal.number)
    return in_order + settling.waiting(db), settled


def _print_json(
    run: Run, proposals: list[Proposal], settled: set[Proposal], *, applied: bool
) -> None:
    found = []
    for proposal in proposals:
        found.append(described(run.db, proposal) | {"settled": proposal in settled})
    usage = asdict(run.summary.usage)
    print_json({"applied": applied, "proposals": found, "usage": usage, "notes": run.summary.notes})


def _show(
    db: Database, proposals: list[Proposal], settled: set[Proposal], *, applied: bool
) -> None:
    if not proposals:
        say("Nothing to tidy.")
        return
    for proposal in proposals:
        show_proposal(db, proposal)
        if proposal in settled:
            say(f"  Done. `culi tidy --undo {proposal.card}` takes it back.", "green")
        elif applied or proposal.found_by == FoundBy.GUESS:
            say("  This one is left to `culi review`.", "dim")
    if not applied:
        say(
            "\nNo card was changed. `culi tidy --apply` settles these, or `culi review` one by one."
        )
