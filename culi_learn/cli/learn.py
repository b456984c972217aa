"""`culi learn`."""

import json
import math
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from culi_learn import worker
from culi_learn.cli.options import JsonFlag, YesFlag
from culi_learn.cli.output import dollars, interactive, print_json, print_table, say
from culi_learn.cli.progress import ProgressDisplay
from culi_learn.run import Preview, Progress, Summary
from culi_learn.system.interrupts import raise_when_terminated
from culi_learn.system.text import count


def learn(
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Transcripts, or folders of them.")
    ] = None,
    from_start: Annotated[
        bool,
        typer.Option("--from-start", help="Mine again from the start; with no path, all history."),
    ] = False,
    ignore_caps: Annotated[
        bool, typer.Option("--ignore-caps", help="Pass the daily caps.")
    ] = False,
    force_style: Annotated[
        bool, typer.Option("--force-style", help="Synthesise style now.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the text, price and payer; change nothing.")
    ] = False,
    backend: Annotated[str | None, typer.Option(help="The backend for this run.")] = None,
    model: Annotated[str | None, typer.Option(help="The cheap tier's model.")] = None,
    yes: YesFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Queue the given transcripts, then mine everything that is queued.

    Example: culi learn --from-start --ignore-caps
    """
    options = worker.Options(
        paths=paths or (),
        from_start=from_start,
        ignore_caps=ignore_caps,
        force_style=force_style,
        dry_run=dry_run,
        backend=backend,
        model=model,
    )
    if from_start and ignore_caps and not dry_run:
        _confirm(options, ask=interactive() and not yes, stderr=as_json)
    summary = _run(options)
    if as_json:
        print_json(asdict(summary))
    elif summary.preview:
        _show_requests(summary.preview)
        _show_price(summary.preview, stderr=False)
    else:
        _show_summary(summary, backend)
    for note in summary.notes:
        if note == summary.problem:
            say(note, "red", stderr=True)
        else:
            say(note, "yellow", stderr=True)
    if summary.problem:
        raise typer.Exit(1)


def _run(options: worker.Options) -> Summary:
    raise_when_terminated()
    try:
        with ProgressDisplay() as display:
            return worker.learn(options, Progress(display.step, display.heartbeat))
    except KeyboardInterrupt:
        say("Stopped. Nothing is lost: the same command carries on from here.", stderr=True)
        raise typer.Exit(130) from None


def _confirm(options: worker.Options, *, ask: bool, stderr: bool) -> None:
    planned = _run(replace(options, dry_run=True))
    has_a_model = planned.backend not in (None, "offline")
    if not (has_a_model and planned.preview and planned.preview.calls):
        return
    _show_price(planned.preview, stderr=stderr)
    if ask:
        typer.confirm("Send this, without the daily caps?", abort=True, err=True)


def _show_requests(preview: Preview) -> None:
    for project in preview.projects:
        for number, request in enumerate(project.requests, 1):
            say(f"\n{project.name}, call {number} of {project.calls}", "bold cyan")
            _, _, after_opener = request.partition("\n")
            say(json.dumps(json.loads(after_opener), indent=1, ensure_ascii=False))


def _show_price(preview: Preview, *, stderr: bool) -> None:
    rows = []
    for project in preview.projects:
        kilobytes = math.ceil(project.size_bytes / 1000)
        estimate = dollars(project.estimated_usd)
        rows.append((project.name, project.sessions, project.calls, kilobytes, estimate))
    print_table(("project", ">sessions", ">calls", ">kB", ">estimate"), rows, stderr=stderr)
    price = f"{count(preview.calls, 'call')}, about {dollars(preview.estimated_usd)}"
    say(f"{price}. Who pays: {preview.payer}.", "bold", stderr=stderr)


def _show_summary(summary: Summary, backend: str | None) -> None:
    if summary.locked:
        if backend:
            say(f"Another worker is running. Once it ends, run `culi learn --backend {backend}`.")
        else:
            say("Another worker is running, and will take what is queued.")
        return
    if summary.paused and not summary.jobs:
        return

    jobs = count(summary.jobs, "job")
    outcomes = _counts(
        mined=summary.mined,
        clean=summary.clean,
        failed=summary.failed,
        parked=summary.parked,
        waiting=summary.waiting,
    )
    if outcomes:
        say(f"{jobs}: {outcomes}.")
    else:
        say(f"{jobs}.")

    cards = _counts(
        created=summary.created,
        reinforced=summary.reinforced,
        confirmed=summary.confirmed,
        retired=summary.retired,
        style=summary.style,
        patterns=summary.patterns,
        promoted=summary.promoted,
    )
    if cards:
        say(f"Cards: {cards}. See them with `culi cards`.", "green")
    if summary.dropped:
        say(f"{count(summary.dropped, 'lesson')} dropped: no such quote, or too doubtful.")
    if summary.usage.calls:
        calls = count(summary.usage.calls, "call")
        say(f"{calls} on {summary.backend}, {dollars(summary.usage.cost_usd)}.")


def _counts(**numbers: int) -> str:
    """Such as "2 mined, 1 failed". Zeros are left out."""
    return ", ".join(f"{number} {name}" for name, number in numbers.items() if number)
