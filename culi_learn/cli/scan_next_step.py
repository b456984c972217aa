"""The one thing to do after a scan."""

import os
import shlex
from typing import NamedTuple

from culi_learn.hosts import registry
from culi_learn.reports.scan.figures import Report
from culi_learn.store.database import Database
from culi_learn.system.home import Home
from culi_learn.system.text import count


class NextStep(NamedTuple):
    command: str
    reason: str


def next_step(home: Home, db: Database, report: Report, paths: list[str]) -> NextStep:
    """`paths` are those that the scan was given."""
    if not _is_installed(home):
        return NextStep("culi install", "learn from each new session")
    if os.path.exists(home.paused):
        return NextStep("culi resume", "learning is paused")
    if report.unlearned_sessions:
        command = shlex.join(["culi", "learn", "--from-start", "--ignore-caps", *paths])
        return NextStep(command, f"learn from {count(report.unlearned_sessions, 'past session')}")
    cards = db.cards.count_by_status()
    if cards.get("candidate"):
        return NextStep("culi review", f"settle {count(cards['candidate'], 'waiting card')}")
    if db.windows.count_pending():
        return NextStep("culi learn", "finish what is waiting to be mined")
    if cards.get("active"):
        return NextStep("culi cards", "see what has been learned")
    return NextStep("culi doctor", "nothing is learned yet, so check that it all works")


def _is_installed(home: Home) -> bool:
    if not os.path.isdir(home.root):
        return False
    from culi_learn.setup import wiring  # a first scan does without it

    return bool(wiring.known_paths(home, registry.hosts()))
