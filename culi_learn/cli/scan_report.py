"""Run a scan and print its report."""

from importlib import import_module
from typing import Any

from culi_learn.cli.output import compact, dollars, print_json, print_table, say
from culi_learn.cli.progress import ProgressDisplay
from culi_learn.cli.state import snapshot
from culi_learn.hosts import discovery, registry
from culi_learn.reports.scan import report
from culi_learn.system import config
from culi_learn.system.home import Home
from culi_learn.system.text import count, head, one_line

_SHOWN = 6


def run_scan(paths: list[str], as_json: bool) -> None:
    home = Home()
    settings = config.load(home)
    files = discovery.expand(paths) if paths else discovery.kept_by_hosts()
    with snapshot(home) as db, ProgressDisplay() as display:

        def step(stage: str, done: int, total: int) -> None:
            display.step(stage, done, total)
            if done == 1 and not as_json:
                for module in ("rich.console", "rich.table"):
                    import_module(module)  # while the other processes still read

        found = report.scan(home, db, settings, files, step)
    if as_json:
        print_json(found)
    elif found["sessions"]:
        _show(found)
    else:
        say(
            "No sessions found. If they are kept somewhere unusual, give the folder: culi scan PATH"
        )
    for file in found["unreadable"]:
        say(f"Unreadable: {file['path']} ({file['cause']})", "yellow", stderr=True)


def _show(found: dict[str, Any]) -> None:
    hosts = ", ".join(f"{n:,} {registry.get(host).title}" for host, n in found["hosts"].items())
    tokens, mining = found["tokens"], found["mining"]
    say(
        f"{count(found['sessions'], 'session')} in "
        f"{count(len(found['projects']), 'project')} ({hosts})",
        "bold",
    )
    say(
        f"{count(found['turns'], 'turn')} typed · {count(found['tool_calls'], 'tool call')}, "
        f"{found['failures']:,} failed · {compact(tokens['input'])} tokens in, "
        f"{compact(tokens['output'])} out"
    )
    most = found["projects"][0]["sessions"]
    rows = (
        (
            p["name"],
            p["sessions"],
            "▇" * -(-14 * p["sessions"] // most),
            p["turns"],
            compact(p["tokens"]),
        )
        for p in found["projects"][:_SHOWN]
    )
    print_table(("project", ">sessions", "", ">turns", ">tokens"), rows, "Where you work")
    if found["repeated"]:
        said = ((r["sessions"], f"“{head(r['text'], 110)}”") for r in found["repeated"][:_SHOWN])
        print_table((">sessions", "you said"), said, "What you keep repeating")
    _show_waste("Loops", [w for w in found["wasteful"] if w["loop"]][:3])
    _show_waste(
        "Failures, and what fixed them", [w for w in found["wasteful"] if not w["loop"]][:4]
    )
    price = f"{count(mining['calls'], 'call')}, about {dollars(mining['estimated_usd'])}"
    say(f"\nMining all of it: {price} on {mining['model']}.", "bold")
    say("  culi learn --from-start --ignore-caps   learn from this history", "dim")
    say("  culi install                            learn from each new session", "dim")


def _show_waste(title: str, findings: list[dict[str, Any]]) -> None:
    if findings:
        say("\n" + title, "bold cyan")
    for found in findings:
        cost = f"{found['times']}× {found['failure']}, {compact(found['wasted_tokens'])} tokens"
        say(f"  {cost}, in {found['project']}", "dim")
        say(f"    ✗ {head(one_line(found['failed']), 110)}", "red")
        if found["worked"]:
            say(f"    ✓ {head(found['worked'], 110)}", "green")
