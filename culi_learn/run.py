"""What the steps of one run share, and what the run reports."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field

from culi_learn.cards.lifecycle import Changes
from culi_learn.llm.metered import Totals
from culi_learn.llm.watch import Heartbeat
from culi_learn.redaction.redact import redact
from culi_learn.store.database import Database
from culi_learn.system.config import Settings
from culi_learn.system.home import Home

_MAX_NOTES = 200
_PAUSED = "Learning is paused, and the queue is kept. Run `culi resume`."


@dataclass
class ProjectShare:
    name: str
    sessions: int = 0
    calls: int = 0
    size_bytes: int = 0
    estimated_usd: float = 0.0
    requests: list[str] = field(default_factory=list)  # the redacted text of each call


@dataclass(frozen=True)
class Preview:
    payer: str
    projects: list[ProjectShare]
    calls: int
    estimated_usd: float


@dataclass
class Summary(Changes):
    backend: str | None = None
    jobs: int = 0
    mined: int = 0  # transcripts whose windows were all mined
    clean: int = 0  # transcripts with nothing that needs a call
    failed: int = 0
    parked: int = 0
    waiting: int = 0  # jobs that are still queued
    dropped: int = 0  # lessons with no quote, or too little confidence
    style_obs: int = 0
    style: int = 0
    patterns: int = 0
    promoted: int = 0  # cards proposed as global
    usage: Totals = field(default_factory=Totals)
    notes: list[str] = field(default_factory=list)
    capped: bool = False
    backend_down: bool = False
    locked: bool = False
    paused: bool = False
    problem: str | None = None  # why the run could not do its work, with the fix
    preview: Preview | None = None  # of a dry run
    placed: int = 0  # cards that a placing call gave their triggers

    def note(self, text: str) -> None:
        text = redact(text)
        if len(self.notes) < _MAX_NOTES and text not in self.notes:
            self.notes.append(text)

    def forget_pause(self) -> None:
        self.paused = False
        self.notes = [note for note in self.notes if note != _PAUSED]


@dataclass(frozen=True)
class Progress:
    step: Callable[[str, int, int], None] = lambda stage, done, total: None
    heartbeat: Callable[[Heartbeat], None] = lambda beat: None


@dataclass(frozen=True)
class Run:
    home: Home
    db: Database
    settings: Settings
    summary: Summary = field(default_factory=Summary)
    progress: Progress = field(default_factory=Progress)
    automatic: bool = False
    ignore_caps: bool = False

    def is_paused(self) -> bool:
        if os.path.exists(self.home.paused):
            self.summary.paused = True
            self.summary.note(_PAUSED)
        return self.summary.paused
