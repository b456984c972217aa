"""Add the sessions' tallies up."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from culi_learn.privacy import exclusions
from culi_learn.reports.scan.figures import (
    Mining,
    Project,
    Report,
    Tokens,
    UnreadableSession,
    Waste,
)
from culi_learn.reports.scan.found import Found
from culi_learn.reports.scan.parallel import tallying
from culi_learn.reports.scan.repeats import repeated_instructions
from culi_learn.reports.scan.tally import Tally, cached_locate
from culi_learn.signals.excerpt import CALL_BYTES, FIXED_BYTES
from culi_learn.store.database import Database
from culi_learn.system import paths
from culi_learn.system.config import Settings
from culi_learn.system.home import Home
from culi_learn.system.place import Place

_LISTED = 50
_USUAL_MODEL = "claude-haiku-5-5"


class _InProject(NamedTuple):
    project: str  # its name
    found: Found


def scan(
    home: Home,
    db: Database,
    settings: Settings,
    keys: list[str],
    step: Callable[[str, int, int], None],
    *,
    shows_all: bool = False,
) -> Report:
    """`db` must be a scratch copy: the projects that are found are registered in it.

    `shows_all` says that every fix and loop will be quoted, so that this can begin early.
    """
    read = []
    unreadable = []
    with tallying(keys, exclusions.load(home, db)) as results:
        # Slow to import, so it is done while the other processes read.
        from culi_learn.llm.estimate import estimate_usd

        for done, result in enumerate(results, start=1):
            if isinstance(result, Tally):
                read.append(result)
                _work_ahead(result, shows_all)
            elif result.problem:
                unreadable.append(UnreadableSession(result.key, result.problem))
            step("Reading", done, len(keys))
    read.sort(key=lambda tally: tally.key)

    projects = []
    everything: list[_InProject] = []
    calls = 0
    size_bytes = 0
    for project, group in _by_project(db, read).items():
        name = db.projects.name_of(project)
        projects.append(_project(name, group))
        distinct = _distinct_windows(group)
        everything += [_InProject(name, found) for found in distinct]
        excerpt_bytes = sum(found.excerpt_bytes for found in distinct)
        calls += math.ceil(excerpt_bytes / CALL_BYTES)
        size_bytes += excerpt_bytes
    size_bytes += calls * FIXED_BYTES
    model = settings.cheap_model or _USUAL_MODEL
    failures: Counter[str] = Counter()
    for tally in read:
        failures.update(tally.failures)

    return Report(
        sessions=len(read),
        turns=sum(tally.turns for tally in read),
        windows=len(everything),
        tool_calls=sum(tally.tool_calls for tally in read),
        failures=failures.total(),
        failure_classes=dict(failures.most_common()),
        tokens=Tokens(
            input=sum(tally.input_tokens for tally in read),
            output=sum(tally.output_tokens for tally in read),
        ),
        hosts=dict(Counter(tally.host for tally in read).most_common()),
        projects=sorted(projects, key=lambda project: project.sessions, reverse=True),
        repeated=repeated_instructions(found for _, found in everything)[:_LISTED],
        fixes=[_waste(name, [found]) for name, found in everything if found.window.worked],
        wasteful=_most_wasteful(everything)[:_LISTED],
        mining=Mining(calls, size_bytes, model, estimate_usd(size_bytes, calls, model, settings)),
        unreadable=sorted(unreadable),
        unlearned_sessions=_count_unlearned(db, read),
    )


def _count_unlearned(db: Database, read: list[Tally]) -> int:
    """A copy of a session that was learned is not new, though its path is."""
    known = set(map(paths.key, db.transcripts.stamps()))
    unlearned = 0
    for tally in read:
        if not tally.found or paths.key(tally.key) in known:
            continue
        if db.windows.known_by(tally.found[-1].window.hashes) is None:
            unlearned += 1
    return unlearned


def _work_ahead(tally: Tally, shows_all: bool) -> None:
    """Fill the caches now, while the other processes still read."""
    cached_locate(tally.started_in, tally.remote)
    if shows_all:
        for found in tally.found:
            if found.window.failed:
                found.quote(found.window.failed).redacted()


def _by_project(db: Database, read: list[Tally]) -> dict[str, list[Tally]]:
    @cache
    def place_of(folder: str, remote: str, shown: tuple[str, ...]) -> Place:
        place = cached_locate(folder, remote)
        if shown and place.is_gone:
            return place.showing(shown)
        return place

    places = []
    for tally in read:
        folder = tally.started_in or os.path.dirname(tally.key)
        places.append(place_of(folder, tally.remote, tally.shown))
    with db.transaction():
        for place in sorted(dict.fromkeys(places), key=lambda place: len(place.root)):
            db.projects.register(place)
    # Looked up afterwards, since a later place can show two projects to be one.
    project_of = {place: db.projects.find(place) or "" for place in set(places)}
    grouped = defaultdict(list)
    for tally, place in zip(read, places, strict=True):
        grouped[project_of[place]].append(tally)
    return grouped


def _distinct_windows(group: list[Tally]) -> list[Found]:
    seen: set[str] = set()
    kept = []
    for tally in group:
        for found in tally.found:
            if seen.isdisjoint(found.window.hashes):
                kept.append(found)
            seen.update(found.window.hashes)
    return kept


def _project(name: str, group: list[Tally]) -> Project:
    return Project(
        name=name,
        sessions=len(group),
        hosts=dict(Counter(tally.host for tally in group)),
        turns=sum(tally.turns for tally in group),
        tokens=sum(tally.input_tokens + tally.output_tokens for tally in group),
    )


def _most_wasteful(everything: list[_InProject]) -> list[Waste]:
    """Loops rank above one-off fixes."""
    groups = defaultdict(list)
    for project, found in everything:
        if found.window.kind != "turn":
            groups[project, found.window.failed].append(found)
    wastes = [_waste(project, same) for (project, _), same in groups.items()]
    return sorted(wastes, key=lambda waste: (waste.loop, waste.wasted_tokens), reverse=True)


def _waste(project: str, same: list[Found]) -> Waste:
    """Of windows about the same call in the same project."""
    first = same[0]
    worked = None
    for found in same:
        if found.window.worked:
            worked = found.quote(found.window.worked)
            break
    return Waste(
        failed=first.quote(first.window.failed),
        worked=worked,
        failure=first.window.failure,
        loop=any(found.window.kind == "loop" for found in same),
        times=sum(found.window.repeats for found in same),
        wasted_tokens=sum(found.window.wasted_tokens for found in same),
        project=project,
    )
