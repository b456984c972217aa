"""Read a past session's tool calls, less all that is excluded."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from culi_learn.hosts.transcript import open_session, source_of
from culi_learn.privacy import forks
from culi_learn.privacy.excluding_builder import ExcludingBuilder
from culi_learn.privacy.exclusions import Excluded, Exclusions
from culi_learn.privacy.permit import Permit, read_what_was_seen
from culi_learn.queue.inbox import Job
from culi_learn.reports.replay.finding import Recorded
from culi_learn.signals.builder import seconds_of
from culi_learn.store.card import is_future
from culi_learn.store.database import Database
from culi_learn.system.home import Home
from culi_learn.transcripts.events import Attempt, Context, ToolCall
from culi_learn.transcripts.source import Redact, Unreadable
from culi_learn.transcripts.work import Work

_UNIQUE_ID_CHARS = 16


class PastCall(NamedTuple):
    """Its text is not redacted."""

    identity: tuple[str, str, int]  # the same for its copies in other transcripts
    at: float
    context: Context  # as it was before the call
    work: Work
    has_run: bool  # it was not rejected
    failed: bool
    is_copy: bool = False  # a fork or a resumed session inherited it


@dataclass
class PastSession:
    recorded: Recorded
    calls: list[PastCall] = field(default_factory=list)  # its subagents' too, in order of time
    names: set[str] = field(default_factory=set)  # the session ids that its records give
    redactors: list[Redact] = field(default_factory=list)  # each knows one transcript's secrets
    has_left_out: bool = False
    _knows_named_secrets: bool = False

    @property
    def is_a_witness(self) -> bool:
        """Whether it shows anything of its own. If nothing was left out, so does doing nothing."""
        if self.calls:
            return not all(call.is_copy for call in self.calls)
        return not self.has_left_out

    def redact(self, text: str) -> str:
        if not self._knows_named_secrets:  # most sessions are never quoted
            self._knows_named_secrets = True
            for call in self.calls:
                for line in call.work.lines:
                    self.redactors[0](line.text)
        for redact in self.redactors:
            text = redact(text)
        return text


def read_all(
    home: Home, db: Database, excluded: Exclusions, sessions: Iterable[Recorded]
) -> Iterator[PastSession]:
    """Give the oldest first: of a call's copies, only the first that is met counts."""
    met: set[tuple[str, str, int]] = set()
    for recorded in sessions:
        session = PastSession(recorded, names={recorded.id})
        try:
            for job in recorded.jobs:
                _add_transcript(home, db, excluded, job, session)
        except Excluded:
            continue
        distinct = {call.identity: call for call in reversed(session.calls)}
        calls = [call for call in session.calls if distinct[call.identity] is call]
        if len(session.redactors) > 1:
            calls.sort(key=lambda call: call.at)
        session.calls = [call._replace(is_copy=call.identity in met) for call in calls]
        met.update(distinct)
        if session.redactors and session.is_a_witness:
            yield session


def _add_transcript(
    home: Home, db: Database, excluded: Exclusions, job: Job, session: PastSession
) -> None:
    permit = Permit(home, job)
    excluded.check_names(job.key, job.session_id, session.recorded.project)
    permit.check_start(excluded)
    collector = _Collector(excluded, permit)
    collector.trusts_sight = permit.marks_what_was_inherited
    try:
        if permit.may_be_a_fork:
            collector.disabled_hashes = forks.disabled_hashes(excluded, job.key)
        stamp = source_of(job.key).stamp(job.key)
        permit.note_last_write(stamp.modified_at)
        if job.automatic:
            for transcript in db.transcripts.spellings_of(job.key):
                collector.withheld.update(db.transcripts.withheld(transcript).get())
        with open_session(job.key) as reading:
            read_what_was_seen(reading, collector, permit, stamp, from_start=True)
    except (Unreadable, OSError):
        return
    for call in collector.found:
        if not call.at or is_future(call.at):
            call = call._replace(at=stamp.modified_at)
        session.calls.append(call)
    session.names |= collector.names
    session.redactors.append(collector.redact)
    session.has_left_out |= collector.has_left_out


class _Collector(ExcludingBuilder):
    """It follows the turns only for what they exclude, and for the secrets in them."""

    def __init__(self, excluded: Exclusions, permit: Permit) -> None:
        super().__init__(excluded, permit.locate)
        self.found: list[PastCall] = []
        self.names: set[str] = set()

    def on_context(self, context: Context) -> None:
        super().on_context(context)
        self.names.add(context.session)

    def on_call(self, call: ToolCall) -> None:
        if self.listener:
            self.listener.agent_called(call)
        self._collect(call, has_run=True)

    def on_attempt(self, event: Attempt) -> None:
        self._collect(event.call, has_run=event.has_started)

    def _collect(self, call: ToolCall, *, has_run: bool) -> None:
        if not self.allows_call(call):
            return
        work = call.work
        if not (work.lines or work.edits):
            return
        # Some hosts number their calls, so a short id is unique only with its time.
        scope = ""
        if len(call.id) < _UNIQUE_ID_CHARS:
            scope = call.at or self.session
        context = call.began_in or Context(self.session, self.folder)
        folders = [context.cwd, *(line.folder for line in work.lines)]
        if any("\0" in folder for folder in folders):  # no such call can have run
            return
        found = PastCall(
            identity=(call.id, scope, call.signature),
            at=seconds_of(call.at),
            context=context,
            work=work,
            has_run=has_run,
            failed=call.failed,
        )
        self.found.append(found)
