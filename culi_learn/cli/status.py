"""`culi status` and `culi retry`."""

import os
from typing import Annotated, Any

import typer

from culi_learn.cards.selection import BUDGET_TOKENS
from culi_learn.cli.calls import latest_calls, show_calls
from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import dollars, print_json, print_table, say, say_fields
from culi_learn.cli.state import snapshot
from culi_learn.queue import attempts
from culi_learn.reports.status import status as gather
from culi_learn.store.database import open_database
from culi_learn.system import config
from culi_learn.system.home import Home
from culi_learn.system.text import count


def status(
    calls: Annotated[bool, typer.Option("--calls", help="List the latest calls too.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show the queue, the last run, today's spend and who pays.

    Example: culi status
    """
    home = Home()
    with snapshot(home) as db:
        state = gather(home, db, config.load(home), os.getcwd())
        if calls:
            state["calls"] = latest_calls(db)
    if as_json:
        print_json(state)
    else:
        _show(state)
        if calls:
            show_calls(state["calls"])


def _show(state: dict[str, Any]) -> None:
    today, caps, last = state["today"], state["caps"], state["last_run"]
    spend = f"{dollars(today['usd'])} of {dollars(caps['usd'])}"
    windows = count(state["pending_windows"], "window")
    lines = {
        "Home": state["home"],
        "Backend": state["backend"] or "none",
        "Who pays": state["payer"] or "nobody",
        "Today": f"{spend}, {today['calls']} of {caps['calls']} calls",
        "Queue": f"{count(state['queued'], 'job')}, {windows} not yet seen by a model",
        "Cards": ", ".join(f"{n} {name}" for name, n in state["cards"].items()) or "none",
        "Last run": _last_run(last) if last else "never",
    }
    if over := state["did_not_fit"]:
        title = f"Over the {BUDGET_TOKENS:,}-token budget here, so given only to matching prompts"
        print_table(("id", "card"), (card.values() for card in over), title)
        say()
    say_fields(lines | ({"Ignored": ", ".join(state["ignored"])} if state["ignored"] else {}))
    if state["paused"]:
        say("Learning is paused. Run `culi resume`.", "yellow")
    problem = state["backend_problem"] or state["stopped"]
    if down := state["outage"]:
        say(f"Down since {down['since']}; automatic runs wait until {down['retry_at']}.", "red")
    if problem := (down and down["message"]) or problem:
        say(problem, "red")
    for parked in state["parked"]:
        say(f"Parked: {parked['job']} ({parked['cause']})", "yellow")
    if state["parked"]:
        say("`culi retry` queues them again.")


def _last_run(last: dict[str, Any]) -> str:
    done = f"{count(last['jobs'], 'job')}, {count(last['created'], 'new card')}"
    return f"{last['at']}: {done}" + (", stopped at the cap" if last["capped"] else "")


def retry(as_json: JsonFlag = False) -> None:
    """Queue the parked jobs again.

    Example: culi retry && culi learn
    """
    home = Home()
    with open_database(home) as db:
        parked = attempts.retry(home, db)
    if as_json:
        print_json({"retried": len(parked.jobs), "corrupt": parked.corrupt})
    else:
        say(
            f"{count(len(parked.jobs), 'job')} queued again."
            + " `culi learn` runs the queue now." * bool(parked.jobs)
        )
    for name in parked.corrupt:
        say(f"{home.parked}/{name} is not a valid job. Mend or delete it.", "yellow", stderr=True)
