"""Add the transcripts' tallies up."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from culi_learn.llm.estimate import estimate_usd
from culi_learn.privacy import exclusions
from culi_learn.redaction.redact import redact
from culi_learn.reports.scan.parallel import tallies
from culi_learn.reports.scan.repeats import repeated_instructions
from culi_learn.reports.scan.tally import Tally, cached_locate
from culi_learn.signals import excerpt
from culi_learn.signals.excerpt import CALL_BYTES, FIXED_BYTES
from culi_learn.signals.window import Window
from culi_learn.store.database import Database
from culi_learn.system.config import Settings
from culi_learn.system.home import Home

_LISTED = 50
_USUAL_MODEL = "claude-haiku-5-5"


def scan(
    home: Home,
    db: Database,
    settings: Settings,
    paths: list[str],
    step: Callable[[str, int, int], None],
) -> dict[str, Any]:
    """`db` must be a scratch copy: the projects that are found are registered in it."""
    found = []
    for tally in tallies(paths, exclusions.load(home, db)):
        found.append(tally)
        cached_locate(tally.started_in, tally.remote)  # while the other processes still read
        step("Reading", len(found), len(paths))
    found.sort(key=lambda tally: tally.path)
    read = [tally for tally in found if tally.host]
    by_project = _by_project(db, read)
    windows = {project: _distinct(group) for project, group in by_project.items()}
    names = {project: db.projects.name_of(project) for project in by_project}
    everything = [(names[project], w) for project, group in windows.items() for w in group]
    failures = sum((Counter(tally.failures) for tally in read), Counter[str]())
    return {
        "sessions": len(read),
        "turns": sum(tally.turns for tally in read),
        "windows": len(everything),
        "tool_calls": sum(tally.tool_calls for tally in read),
        "failures": failures.total(),
        "failure_classes": dict(failures.most_common()),
        "tokens": {
            "input": sum(tally.input_tokens for tally in read),
            "output": sum(tally.output_tokens for tally in read),
        },
        "hosts": dict(Counter(tally.host for tally in read).most_common()),
        "projects": sorted(
            (_project(names[project], group) for project, group in by_project.items()),
            key=lambda project: -project["sessions"],
        ),
        "repeated": [
            r._replace(text=redact(r.text))._asdict()
            for r in repeated_instructions(w for _, w in everything)[:_LISTED]
        ],
        "fixes": [_finding(name, [w]) for name, w in everything if w.worked],
        "wasteful": _most_wasteful(everything)[:_LISTED],
        "mining": _mining(windows.values(), settings),
        "unreadable": [{"path": t.path, "cause": t.problem} for t in found if t.problem],
    }


def _by_project(db: Database, read: list[Tally]) -> dict[str, list[Tally]]:
    places = [cached_locate(t.started_in or os.path.dirname(t.path), t.remote) for t in read]
    with db.transaction():
        for place in sorted(dict.fromkeys(places), key=lambda place: len(place.root)):
            db.projects.register(place)
    # Looked up afterwards, since a later place can show two projects to be one.
    project_of = {place: db.projects.find(place) or "" for place in set(places)}
    grouped = defaultdict(list)
    for tally, place in zip(read, places, strict=True):
        grouped[project_of[place]].append(tally)
    return grouped


def _distinct(group: list[Tally]) -> list[Window]:
    seen: set[str] = set()
    kept = []
    for window in (window for tally in group for window in tally.windows):
        if seen.isdisjoint(window.hashes):
            kept.append(window)
        seen.update(window.hashes)
    return kept


def _project(name: str, group: list[Tally]) -> dict[str, Any]:
    return {
        "name": name,
        "sessions": len(group),
        "hosts": dict(Counter(tally.host for tally in group)),
        "turns": sum(tally.turns for tally in group),
        "tokens": sum(tally.input_tokens + tally.output_tokens for tally in group),
    }


def _finding(project: str, same: list[Window]) -> dict[str, Any]:
    return {
        "failed": redact(same[0].failed),
        "worked": next((redact(window.worked) for window in same if window.worked), None),
        "failure": same[0].failure,
        "loop": any(window.kind == "loop" for window in same),
        "times": sum(window.repeats for window in same),
        "wasted_tokens": sum(window.wasted_tokens for window in same),
        "project": project,
    }


def _most_wasteful(everything: list[tuple[str, Window]]) -> list[dict[str, Any]]:
    """Loops rank above one-off fixes."""
    groups = defaultdict(list)
    for project, window in everything:
        if window.kind != "turn":
            groups[project, window.failed].append(window)
    findings = [_finding(project, same) for (project, _), same in groups.items()]
    return sorted(findings, key=lambda found: (not found["loop"], -found["wasted_tokens"]))


def _mining(by_project: Iterable[list[Window]], settings: Settings) -> dict[str, Any]:
    sizes = [sum(map(excerpt.size_bytes, windows)) for windows in by_project]
    calls = sum(-(-size // CALL_BYTES) for size in sizes)
    size_bytes = sum(sizes) + calls * FIXED_BYTES
    model = settings.cheap_model or _USUAL_MODEL
    usd = estimate_usd(size_bytes, calls, model, settings)
    return {"calls": calls, "size_bytes": size_bytes, "model": model, "estimated_usd": usd}
