"""The state of the queue, the ledger and the backend."""

import os
from dataclasses import asdict
from typing import Any

from culi_learn.cards.selection import Selection, fitting
from culi_learn.cards.view import iso
from culi_learn.hosts import registry
from culi_learn.llm import ledger, outage
from culi_learn.llm.choose import OFFLINE, NoBackend, choose, payer_of
from culi_learn.privacy import exclusions
from culi_learn.queue import inbox, stop_notice
from culi_learn.store.database import Database
from culi_learn.system.config import Settings
from culi_learn.system.home import Home, json_names


def status(home: Home, db: Database, settings: Settings, folder: str) -> dict[str, Any]:
    spend, down = db.calls.spent(ledger.today()), outage.current(db)
    errors = db.transcripts.last_errors()
    parked = inbox.read(home, home.parked)
    last_run, last_success = db.runs.last.get() or None, outage.last_success(db)
    return {
        "home": home.root,
        **_payer(home, settings),
        "paused": os.path.exists(home.paused),
        "stopped": stop_notice.read(home) or None,
        "ignored": exclusions.load(home, db).ignored.folders,
        "did_not_fit": _did_not_fit(db, folder),
        "queued": len(json_names(home.inbox)),
        "pending_windows": db.windows.count_pending(),
        "parked": [
            *({"job": job.key, "cause": errors.get(job.key, "")} for job in parked.jobs),
            *({"job": name, "cause": "not a valid job file"} for name in parked.corrupt),
        ],
        "today": asdict(spend),
        "caps": {"usd": settings.daily_usd, "calls": settings.daily_calls},
        "cards": db.cards.count_by_status(),
        "last_run": last_run and {**last_run, "at": iso(last_run["at"])},
        "last_success": last_success and iso(last_success),
        "outage": down
        and {"message": down.message, "since": iso(down.since), "retry_at": iso(down.retry_at)},
    }


def _did_not_fit(db: Database, folder: str) -> list[dict[str, str]]:
    """The cards that a session started in `folder` does not get at its start, on some host."""
    over: dict[str, str] = {}
    for host in registry.names():
        selection = Selection(db.lookup, folder, host)
        texts = selection.not_in_files(selection.cards.standing())
        fit = fitting(texts)
        over |= {card: text for card, text in texts.items() if card not in fit}
    return [{"id": card, "text": text} for card, text in over.items()]


def _payer(home: Home, settings: Settings) -> dict[str, Any]:
    try:
        backend = choose(settings, automatic=False, home=home)
    except NoBackend as error:
        return {"backend": settings.backend or None, "payer": None, "backend_problem": str(error)}
    detected = "This backend was detected. Automatic runs wait until `culi install` pins it."
    return {
        "backend": backend.name if backend else OFFLINE,
        "payer": payer_of(backend),
        "backend_problem": None if settings.backend else detected,
    }
