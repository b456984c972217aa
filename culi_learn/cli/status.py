"""`culi status` and `culi retry`."""

import os
from typing import Annotated

import typer

from culi_learn.cards.selection import BUDGET_TOKENS
from culi_learn.cli.calls import show_calls
from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import answer, dollars, print_json, print_table, say, say_fields
from culi_learn.cli.state import snapshot
from culi_learn.queue import attempts
from culi_learn.reports.calls import latest_calls
from culi_learn.reports.status import LastRun, StatusReport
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


def _show(state: StatusReport) -> None:
    if state["did_not_fit"]:
        title = f"Over the {BUDGET_TOKENS:,}-token budget here, so given only to matching prompts"
        rows = [(card["id"], card["text"]) for card in state["did_not_fit"]]
        print_table(("id", "card"), rows, title)
        say()
    say_fields(_fields(state))
    _show_troubles(state)


def _fields(state: StatusReport) -> dict[str, str]:
    today = state["today"]
    caps = state["caps"]
    spend = f"{dollars(today['usd'])} of {dollars(caps['usd'])}"
    windows = count(state["pending_windows"], "window")
    cards = ", ".join(f"{number} {name}" for name, number in state["cards"].items())
    fields = {
        "Home": state["home"],
        "Backend": state["backend"] or "none",
        "Who pays": state["payer"] or "nobody",
        "Today": f"{spend}, {today['calls']} of {caps['calls']} calls",
        "Queue": f"{count(state['queued'], 'job')}, {windows} not yet seen by a model",
        "Cards": cards or "none",
        "Last run": _last_run(state["last_run"]),
    }
    if state["ignored"]:
        fields["Ignored"] = ", ".join(state["ignored"])
    return fields


def _last_run(last: LastRun | None) -> str:
    if last is None:
        return "never"
    text = f"{last['at']}: {count(last['jobs'], 'job')}, {count(last['created'], 'new card')}"
    if last["capped"]:
        text += ", stopped at the cap"
    return text


def _show_troubles(state: StatusReport) -> None:
    if state["paused"]:
        say("Learning is paused. Run `culi resume`.", "yellow")

    problem = state["backend_problem"] or state["stopped"]
    down = state["outage"]
    if down:
        say(f"Down since {down['since']}; automatic runs wait until {down['retry_at']}.", "red")
        problem = down["message"] or problem
    if problem:
        say(problem, "red")

    for parked in state["parked"]:
        say(f"Parked: {parked['job']} ({parked['cause']})", "yellow")
    if state["parked"]:
        say("`culi retry` queues them again.")


def retry(as_json: JsonFlag = False) -> None:
    """Queue the parked jobs again.

    Example: culi retry && culi learn
    """
    home = Home()
    with open_database(home) as db:
        parked = attempts.retry(home, db)
    text = f"{count(len(parked.jobs), 'job')} queued again."
    if parked.jobs:
        text += " `culi learn` runs the queue now."
    answer({"retried": len(parked.jobs), "corrupt": parked.corrupt}, text, as_json)
    for name in parked.corrupt:
        say(f"{home.parked}/{name} is not a valid job. Mend or delete it.", "yellow", stderr=True)
