"""What a guard would have stopped in past sessions."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from culi_learn.cards.guards.matching import violated
from culi_learn.hosts import discovery
from culi_learn.hosts.transcript import current_name, open_session, stamp_of
from culi_learn.privacy import exclusions
from culi_learn.privacy.excluding_builder import ExcludingBuilder
from culi_learn.privacy.exclusions import Excluded
from culi_learn.redaction.redact import redact
from culi_learn.reports.scan.tally import cached_locate
from culi_learn.store.database import Database
from culi_learn.system.home import Home
from culi_learn.system.text import head, one_line
from culi_learn.transcripts import events
from culi_learn.transcripts.source import Unreadable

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
    history = History()
    excluded = exclusions.load(home, db)

    def feed(event: events.Event) -> None:
        if isinstance(event, events.Context):
            is_first_folder = event.cwd and not session.started_in
            session.on_context(event)
            if project and is_first_folder:
                place = cached_locate(event.cwd, event.remote)
                if db.projects.find(place) != project:
                    raise Excluded
        elif isinstance(event, events.ToolCall) and event.tool == "shell":
            history.commands += 1
            if violated(patterns, event.target):
                history.matched[head(one_line(redact(event.target)), 200)] += 1

    for key in _latest_first(db):
        step("Reading", history.sessions, _LATEST_SESSIONS)
        with suppress(Excluded, Unreadable, OSError):
            excluded.check_names(key)
            session = ExcludingBuilder(excluded, cached_locate)
            with open_session(key) as reading:
                reading.read(feed)
            history.sessions += 1
        if history.sessions == _LATEST_SESSIONS:
            break
    return history


def _latest_first(db: Database) -> list[str]:
    modified_ns = {}
    for key in (*discovery.kept_by_hosts(), *map(current_name, db.transcripts.stamps())):
        stamp = stamp_of(key)
        if stamp is not None:
            modified_ns[key] = stamp.modified_ns
    return sorted(modified_ns, key=lambda key: modified_ns[key], reverse=True)
