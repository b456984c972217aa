"""`culi learn`."""

import json
import signal
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from culi_learn import worker
from culi_learn.cli.options import JsonFlag, YesFlag
from culi_learn.cli.output import dollars, interactive, print_json, print_table, say
from culi_learn.cli.progress import ProgressDisplay
from culi_learn.run import Preview, Progress, Summary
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
        paths or (), from_start, ignore_caps, force_style, dry_run, backend, model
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
        say(note, "red" if note == summary.problem else "yellow", stderr=True)
    raise typer.Exit(1 if summary.problem else 0)


def _run(options: worker.Options) -> Summary:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with ProgressDisplay() as display:
            return worker.learn(options, Progress(display.step, display.heartbeat))
    except KeyboardInterrupt:
        say("Stopped. Nothing is lost: the same command carries on from here.", stderr=True)
        raise typer.Exit(130) from None


def _confirm(options: worker.Options, *, ask: bool, stderr: bool) -> None:
    planned = _run(replace(options, dry_run=True))
    if planned.preview and planned.preview.calls and planned.backend not in (None, "offline"):
        _show_price(planned.preview, stderr=stderr)
        if ask:
            typer.confirm("Send this, without the daily caps?", abort=True, err=True)


def _show_requests(preview: Preview) -> None:
    for project in preview.projects:
        for number, request in enumerate(project.requests, 1):
            say(f"\n{project.name}, call {number} of {project.calls}", "bold cyan")
            data = json.loads(request.partition("\n")[2])
            say(json.dumps(data, indent=1, ensure_ascii=False))


def _show_price(preview: Preview, *, stderr: bool) -> None:
    rows = (
        (p.name, p.sessions, p.calls, -(-p.size_bytes // 1000), dollars(p.estimated_usd))
        for p in preview.projects
    )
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
    jobs = _counts(summary, "mined", "clean", "failed", "parked", "waiting")
    say(f"{count(summary.jobs, 'job')}{jobs and ': '}{jobs}.")
    changes = ("created", "reinforced", "confirmed", "retired", "style", "patterns", "promoted")
    cards = _counts(summary, *changes)
    if cards:
        say(f"Cards: {cards}. See them with `culi cards`.", "green")
    if summary.dropped:
        say(f"{count(summary.dropped, 'lesson')} dropped: no such quote, or low confidence.")
    if summary.usage.calls:
        calls = count(summary.usage.calls, "call")
        say(f"{calls} on {summary.backend}, {dollars(summary.usage.cost_usd)}.")


def _counts(summary: Summary, *names: str) -> str:
    return ", ".join(f"{getattr(summary, name)} {name}" for name in names if getattr(summary, name))
