"""`culi status --calls`: the receipts of the latest model calls."""

from typing import Any

from culi_learn.cards.view import iso
from culi_learn.cli.output import dollars, print_table, say
from culi_learn.llm import ledger
from culi_learn.store.database import Database

_LISTED = 100  # a day's calls, at the default cap
_PROMPT_COUNTS = ("input_tokens", "cached_tokens", "cache_write_tokens")


def latest_calls(db: Database) -> list[dict[str, Any]]:
    return [
        call | {key: call[key] and iso(call[key]) for key in ("started_at", "ended_at")}
        for call in ledger.receipts(db, _LISTED)
    ]


def show_calls(calls: list[dict[str, Any]]) -> None:
    if not calls:
        say("\nNo model has been called yet.")
        return
    headings = (">call", "started", "purpose", "backend", "model", "state", ">in", ">out", ">cost")
    print_table(headings, map(_row, calls), "Calls, newest first")
    for call in calls:
        if call["cause"]:
            say(f"Call {call['id']}, attempt {call['attempt']}: {call['cause']}", "yellow")
    say("With --json, each receipt is shown whole.", "dim")


def _row(call: dict[str, Any]) -> tuple[object, ...]:
    model, cost = call["requested_model"], dollars(call["charged_usd"])
    if call["model_swapped"]:
        model = f"{call['actual_model']} (swapped)"
    unknown = call["input_tokens"] is None
    sent = sum(call.get(key) or 0 for key in _PROMPT_COUNTS)  # older receipts lack the last
    return (
        *(call[key] for key in ("id", "started_at", "purpose", "backend")),
        model,
        (call["state"] or "unfinished").replace("_", " "),
        "?" if unknown else sent,
        "?" if unknown else call["output_tokens"],
        f"{cost} reserved" if call["cost_usd"] is None else cost,
    )
