"""What a guard would have stopped in past sessions."""

import os
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from culi_learn.cards.guards.matching import violated
from culi_learn.hosts import discovery
from culi_learn.hosts.transcript import Transcript
from culi_learn.privacy import exclusions
from culi_learn.privacy.excluding_builder import GuardedBuilder
from culi_learn.privacy.exclusions import Excluded
from culi_learn.redaction.redact import redact
from culi_learn.reports.scan.tally import cached_locate
from culi_learn.store.database import Database
from culi_learn.system.home import Home
from culi_learn.system.text import head, one_line
from culi_learn.transcripts import events
from culi_learn.transcripts.records import Unreadable, open_transcript

_LATEST_SESSIONS = 200


@dataclass
class History:
    sessions: int = 0
    commands: int = 0
    matched: Counter[str] = field(default_factory=Counter)


def past_matches(
    home: Home,
    db: Database,
    project: str,
    patterns: list[str],
    step: Callable[[str, int, int], None],
) -> History:
    """Over the latest sessions of the project, or of all projects if it is ""."""
    known = map(discovery.current_path, db.transcripts.stamps())
    paths = filter(os.path.isfile, {*discovery.kept_by_hosts(), *known})
    history, excluded = History(), exclusions.load(home, db)

    def feed(event: events.Event) -> None:
        if isinstance(event, events.Context):
            opens = project and event.cwd and not session.started_in
            session.on_context(event)
            if opens and db.projects.find(cached_locate(event.cwd, event.remote)) != project:
                raise Excluded
        elif isinstance(event, events.ToolCall) and event.tool == "shell":
            history.commands += 1
            if violated(patterns, event.target):
                history.matched[head(one_line(redact(event.target)), 200)] += 1

    for path in sorted(paths, key=os.path.getmtime, reverse=True):
        step("Reading", history.sessions, _LATEST_SESSIONS)
        with suppress(Excluded, Unreadable, OSError), open_transcript(path) as file:
            excluded.check_names(path)
            session = GuardedBuilder(excluded, cached_locate)
            Transcript(file, path).read(feed)
            history.sessions += 1
        if history.sessions == _LATEST_SESSIONS:
            break
    return history
