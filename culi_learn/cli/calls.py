"""`culi status --calls`: the receipts of the latest model calls."""

from culi_learn.cli.output import dollars, print_table, say
from culi_learn.reports.calls import CallView


def show_calls(calls: list[CallView]) -> None:
    if not calls:
        say("\nNo model has been called yet.")
        return
    headings = (">call", "started", "purpose", "backend", "model", "state", ">in", ">out", ">cost")
    print_table(headings, map(_row, calls), "Calls, newest first")
    for call in calls:
        if call["cause"]:
            say(f"Call {call['id']}, attempt {call['attempt']}: {call['cause']}", "yellow")
    say("With --json, each receipt is shown whole.", "dim")


def _row(call: CallView) -> list[object]:
    model = call["requested_model"]
    if call["model_swapped"]:
        model = f"{call['actual_model']} (swapped)"
    state = call["state"] or "unfinished"

    tokens_in: object = "?"
    tokens_out: object = "?"
    if call["input_tokens"] is not None:
        cached = (call.get("cached_tokens") or 0) + (call.get("cache_write_tokens") or 0)
        tokens_in = call["input_tokens"] + cached
        tokens_out = call["output_tokens"]

    cost = dollars(call["charged_usd"])
    if call["cost_usd"] is None:
        cost += " reserved"
    return [
        call["id"],
        call["started_at"],
        call["purpose"],
        call["backend"],
        model,
        state.replace("_", " "),
        tokens_in,
        tokens_out,
        cost,
    ]
