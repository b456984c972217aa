"""Run a scan and print its report."""

import math
from importlib import import_module

from culi_learn.cli.output import compact, dollars, print_json, print_table, say
from culi_learn.cli.progress import ProgressDisplay
from culi_learn.cli.scan_next_step import next_step
from culi_learn.cli.state import snapshot
from culi_learn.hosts import discovery, registry
from culi_learn.reports.scan.figures import Project, Repeat, Report, Waste
from culi_learn.reports.scan.report import scan
from culi_learn.system import config
from culi_learn.system.home import Home
from culi_learn.system.text import count, head, one_line

_SHOWN = 6
_SHOWN_REPEATS = 10
_SHOWN_LOOPS = 3
_SHOWN_FIXES = 4
_LINE_CHARS = 110
_BAR_CHARS = 14


def run_scan(paths: list[str], as_json: bool) -> None:
    home = Home()
    settings = config.load(home)
    if paths:
        keys = discovery.expand(paths)
    else:
        keys = discovery.kept_by_hosts()
    with snapshot(home) as db, ProgressDisplay() as display:

        def step(stage: str, done: int, total: int) -> None:
            display.step(stage, done, total)
            if done == 1 and not as_json:
                for module in ("rich.console", "rich.table"):
                    import_module(module)  # while the other processes still read

        report = scan(home, db, settings, keys, step, shows_all=as_json)
        advice = next_step(home, db, report, paths)
    if as_json:
        print_json({**report.as_json(), "next_step": advice._asdict()})
    elif report.sessions:
        _show(report)
        say(f"Next: {advice.command}  ({advice.reason})", "bold")
    else:
        say(
            "No sessions found. If they are kept somewhere unusual, give the folder: culi scan PATH"
        )
    for session in report.unreadable:
        say(f"Unreadable: {session.path} ({session.cause})", "yellow", stderr=True)


def _show(report: Report) -> None:
    _show_totals(report)
    _show_projects(report.projects[:_SHOWN])
    _show_repeats(report.repeated[:_SHOWN_REPEATS])
    loops = [waste for waste in report.wasteful if waste.loop]
    fixes = [waste for waste in report.wasteful if not waste.loop]
    _show_waste("Loops", loops[:_SHOWN_LOOPS])
    _show_waste("Failures, and what fixed them", fixes[:_SHOWN_FIXES])
    mining = report.mining
    price = f"{count(mining.calls, 'call')}, about {dollars(mining.estimated_usd)}"
    say(f"\nMining all of it: {price} on {mining.model}.")


def _show_totals(report: Report) -> None:
    hosts = ", ".join(f"{n:,} {registry.get(host).title}" for host, n in report.hosts.items())
    projects = count(len(report.projects), "project")
    say(f"{count(report.sessions, 'session')} in {projects} ({hosts})", "bold")
    say(
        f"{count(report.turns, 'turn')} typed · {count(report.tool_calls, 'tool call')}, "
        f"{report.failures:,} failed · {compact(report.tokens.input)} tokens in, "
        f"{compact(report.tokens.output)} out"
    )


def _show_projects(projects: list[Project]) -> None:
    most = projects[0].sessions
    rows = []
    for project in projects:
        bar = "▇" * math.ceil(_BAR_CHARS * project.sessions / most)
        rows.append((project.name, project.sessions, bar, project.turns, compact(project.tokens)))
    print_table(("project", ">sessions", "", ">turns", ">tokens"), rows, "Where you work")


def _show_repeats(repeats: list[Repeat]) -> None:
    rows = []
    for repeat in repeats:
        rows.append((repeat.sessions, f"“{head(repeat.text.redacted(), _LINE_CHARS)}”"))
    if rows:
        print_table((">sessions", "you said"), rows, "What you keep repeating")


def _show_waste(title: str, wastes: list[Waste]) -> None:
    if wastes:
        say("\n" + title, "bold cyan")
    for waste in wastes:
        cost = f"{waste.times}× {waste.failure}, {compact(waste.wasted_tokens)} tokens"
        say(f"  {cost}, in {waste.project}", "dim")
        say(f"    ✗ {head(one_line(waste.failed.redacted()), _LINE_CHARS)}", "red")
        if waste.worked:
            say(f"    ✓ {head(waste.worked.redacted(), _LINE_CHARS)}", "green")
