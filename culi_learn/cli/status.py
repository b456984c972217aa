"""`culi status` and `culi retry`."""

import os
from collections.abc import Sized
from typing import Annotated

import typer

from culi_learn.cli.calls import show_calls
from culi_learn.cli.options import JsonFlag
from culi_learn.cli.output import answer, dollars, print_json, say, say_fields
from culi_learn.cli.state import snapshot_with_teams
from culi_learn.queue import attempts
from culi_learn.reports.calls import latest_calls
from culi_learn.reports.status import HookProblem, LastRun, StatusReport
from culi_learn.reports.status import status as gather
from culi_learn.setup import hook_health
from culi_learn.store.database import open_database
from culi_learn.system import config
from culi_learn.system.home import Home
from culi_learn.system.text import count

_MOST_LISTED = 3


def status(
    calls: Annotated[bool, typer.Option("--calls", help="List the latest calls too.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show the queue, the last run, today's spend and who pays.

    Example: culi status
    """
    home = Home()
    with snapshot_with_teams(home) as db:
        state = gather(home, db, config.load(home), os.getcwd())
        state["hook_problems"] = [
            HookProblem(host=problem.name, cause=problem.detail, fix=problem.fix)
            for problem in hook_health.problems(home, db)
        ]
        if calls:
            state["calls"] = latest_calls(db)
    if as_json:
        print_json(state)
    else:
        _show(state)
        if calls:
            show_calls(state["calls"])


def _show(state: StatusReport) -> None:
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
        "Added": _added(state["tokens_per_session"]),
        "Queue": f"{count(state['queued'], 'job')}, {windows} not yet seen by a model",
        "Cards": cards or "none",
        "Last run": _last_run(state["last_run"]),
    }
    if state["did_not_fit"]:
        fields["Here"] = (
            f"over the {state['budget_tokens']:,}-token budget, so a start leaves "
            f"{count(len(state['did_not_fit']), 'card')} to their triggers (`culi preview`)"
        )
    if state["ignored"]:
        listed = ", ".join(state["ignored"][:_MOST_LISTED])
        fields["Ignored"] = listed + _more(state["ignored"][_MOST_LISTED:])
    return fields


def _added(tokens: int | None) -> str:
    if tokens is None:
        return "no session has had cards in the last 30 days"
    return f"cards add about {count(tokens, 'token')} to a session"


def _more(unlisted: Sized) -> str:
    if not unlisted:
        return ""
    return f", and {len(unlisted):,} more (`--json` has all)"


def _last_run(last: LastRun | None) -> str:
    if last is None:
        return "never"
    text = f"{last['at']}: {count(last['jobs'], 'job')}, {count(last['created'], 'new card')}"
    if last["capped"]:
        text += ", stopped at the cap"
    return text


def _show_troubles(state: StatusReport) -> None:
    if state["hook_problems"]:
        hook, *rest = state["hook_problems"]
        say(f"{hook['host']}: {hook['cause']}{_more(rest)}. {hook['fix']}", "red")

    if state["paused"]:
        say("Learning is paused. Run `culi resume`.", "yellow")

    problem = state["backend_problem"] or state["stopped"]
    down = state["outage"]
    if down:
        say(f"Down since {down['since']}; automatic runs wait until {down['retry_at']}.", "red")
        problem = down["message"] or problem
    if problem:
        say(problem, "red")

    if state["parked"]:
        first, *others = state["parked"]
        say(f"Parked: {first['job']} ({first['cause']}){_more(others)}", "yellow")
        say("`culi retry` queues what is parked again.")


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
